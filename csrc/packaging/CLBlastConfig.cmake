# find_package(CLBlast) gives the targets `clblast`, as CLBlast's own package does,
# `clblast_static` and `clblast_cblas`.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)

if(NOT TARGET clblast)
  get_filename_component(_clblast_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(clblast SHARED IMPORTED)
  add_library(clblast_static STATIC IMPORTED)
  add_library(clblast_cblas SHARED IMPORTED)
  set_target_properties(clblast clblast_static clblast_cblas PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_clblast_prefix}/include")
  set_target_properties(clblast PROPERTIES INTERFACE_LINK_LIBRARIES OpenCL::OpenCL)
  set_target_properties(clblast_static PROPERTIES
    IMPORTED_LOCATION "${_clblast_prefix}/lib/libclblast.a"
    INTERFACE_LINK_LIBRARIES "OpenCL::OpenCL;pthread;m;${CMAKE_DL_LIBS}")
  if(WIN32)
    foreach(_clblast_name clblast clblast_cblas)
      set_target_properties(${_clblast_name} PROPERTIES
        IMPORTED_LOCATION "${_clblast_prefix}/lib/${_clblast_name}.dll"
        IMPORTED_IMPLIB "${_clblast_prefix}/lib/lib${_clblast_name}.dll.a")
    endforeach()
  else()
    set_target_properties(clblast PROPERTIES
      IMPORTED_LOCATION "${_clblast_prefix}/lib/libclblast.so.1")
    set_target_properties(clblast_cblas PROPERTIES
      IMPORTED_LOCATION "${_clblast_prefix}/lib/libclblast_cblas.so")
    # CMake drops its own run path from a program that it installs, and the loader would then take
    # the system's CLBlast, which has the same name.
    set_target_properties(clblast clblast_cblas PROPERTIES
      INTERFACE_LINK_OPTIONS "LINKER:-rpath,${_clblast_prefix}/lib")
  endif()
  unset(_clblast_prefix)
endif()
