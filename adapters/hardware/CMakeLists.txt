# What Tensile knows of a GPU when it chooses a kernel.
add_library(hip_hardware SHARED architecture.cpp descriptor.cpp)
target_include_directories(hip_hardware PUBLIC include)
target_link_libraries(hip_hardware PUBLIC hip${UNDERSTUDY_HIP_ABI}_headers PRIVATE adapter_platform)
