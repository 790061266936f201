# A libamdhip64 for NVIDIA GPUs, with the default ABI: each call is that of HIP's NVIDIA headers.

understudy_root_setting(CUDA_ROOT cuda_root)
if(NOT cuda_root)
  set(cuda_root ${UNDERSTUDY_DEPS}/cuda)
endif()
set(headers ${UNDERSTUDY_DEPS}/hip-trixie/include ${cuda_root}/include)
file(GLOB cuda_runtime ${cuda_root}/lib/libcudart.so.12 ${cuda_root}/lib64/libcudart.so.12)
if(NOT cuda_runtime OR NOT EXISTS ${UNDERSTUDY_DEPS}/hip-trixie/include/hip/nvidia_detail)
  message(STATUS "Nothing is built for NVIDIA GPUs; `scripts/setup nvidia` fetches what that needs")
  return()
endif()
list(GET cuda_runtime 0 cuda_runtime)
cmake_path(GET cuda_runtime PARENT_PATH cuda_libraries)

set(abi ${UNDERSTUDY_HIP_ABI})
list(TRANSFORM headers PREPEND --nvidia-include= OUTPUT_VARIABLE header_options)
understudy_generate(nvidia nvidia
  ARGUMENTS --include=${UNDERSTUDY_HIP${abi}_INCLUDE} --library=${UNDERSTUDY_HIP${abi}_LIBRARY} ${header_options}
  INPUTS ${UNDERSTUDY_HIP${abi}_LIBRARY} amended.hpp hip_on_cuda.hpp
  OUTPUTS nvidia_exports.cpp)

add_library(hip_on_nvidia SHARED amended.cpp blocking.cpp context.cpp translated.cpp visibility.cpp)
understudy_add_generated_source(hip_on_nvidia ${UNDERSTUDY_GENERATED}/nvidia/nvidia_exports.cpp)
add_dependencies(hip_on_nvidia nvidia_generated hip${abi}_generated)
understudy_export_only(hip_on_nvidia ${UNDERSTUDY_GENERATED}/hip${abi}/hip_exports.map)
target_include_directories(hip_on_nvidia PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(hip_on_nvidia SYSTEM PRIVATE ${headers})
target_compile_definitions(hip_on_nvidia PRIVATE __HIP_PLATFORM_NVIDIA__)
# The stub is not named libcuda.so.1, so it is never loaded. CUDA's runtime is NVIDIA's to hand out,
# so it stays a library of its own, which no tarball holds.
target_link_libraries(hip_on_nvidia PRIVATE ${cuda_libraries}/stubs/libcuda.so ${cuda_runtime}
                      Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(hip_on_nvidia PROPERTIES CUDA_RUNTIME_FILE ${cuda_runtime})
# A RUNPATH, so that the library path can choose another CUDA than the one in /usr/local.
target_link_options(hip_on_nvidia PRIVATE LINKER:-z,nodelete LINKER:--enable-new-dtags)
set_target_properties(hip_on_nvidia PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.${abi}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/understudy/nvidia)
add_dependencies(understudy_device_parts hip_on_nvidia)
