# Checks for devices and drivers other than this machine's. See docs/devices.md.

MICROMAMBA ?= micromamba
DRIVERS := $(abspath build/drivers)

.PHONY: device-tools oclgrind amd drivers debian-pocl conda-pocl conda-intel-opencl-rt

# With these, `make test` includes a quick share of the next two targets.
device-tools:
	@$(call install, \
	  $(foreach tool,oclgrind clang-19,$(call need,command -v $(tool),$(tool))) \
	  $(call need,ls /usr/lib/*/amdgcn/bitcode/opencl.bc,rocm-device-libs))

oclgrind: driver device-tools
	$(PYTEST) tests/test_oclgrind.py tests/sweep_oclgrind.py $(ARGS)

amd: driver device-tools
	$(PYTEST) tests/test_amd.py tests/sweep_amd.py $(ARGS)

# The suite on each CPU driver alone. Those from conda-forge are not registered with the system.
drivers: debian-pocl conda-pocl conda-intel-opencl-rt

debian-pocl: build c-tools
	@$(call install,$(call need,test -f /etc/OpenCL/vendors/pocl.icd,pocl-opencl-icd))
	OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd $(PYTEST) $(ARGS)

conda-pocl conda-intel-opencl-rt: conda-%: $(DRIVERS)/%/c++ build c-tools
	OCL_ICD_VENDORS=$(DRIVERS)/$*/etc/OpenCL/vendors LD_LIBRARY_PATH=$< $(PYTEST) $(ARGS)

# A driver needs its own C++ library, and NumPy would load the system's older one first.
$(DRIVERS)/%/c++:
	$(MICROMAMBA) create --yes --quiet --prefix $(@D) --override-channels --channel conda-forge $*
	mkdir $@
	ln -s ../lib/libstdc++.so.6 $@
