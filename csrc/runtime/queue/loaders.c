#include "runtime/queue/loaders.h"

// How cl_khr_icd 2.0 has every object of a driver begin.
typedef struct {
  void *dispatch;
  void *dispatch_data;
} icd_object;

static void inherit(void *handle, const void *parent) {
  icd_object *object = handle;
  if (object && !object->dispatch_data) {
    object->dispatch_data = ((const icd_object *)parent)->dispatch_data;
  }
}

clb_status clb_share_with_other_loader(const clb_queue *queue, cl_mem buffer) {
  cl_device_id device = queue->device->id;
  cl_platform_id platform = NULL;
  CLB_TRY(clb_check(
      clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL),
      "find the device's platform"));
  if (clGetExtensionFunctionAddressForPlatform(platform, "clIcdSetPlatformDispatchDataKHR")) {
    inherit(queue->context, device);
    inherit(queue->handle, device);
    inherit(buffer, device);
  }
  return CLB_OK;
}
