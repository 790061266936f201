# What the cases of every suite may use to reach HIP, in either tier and on either platform.
add_library(conformance_support STATIC
            devices.cpp memory.cpp overrides.cpp partner.cpp platform.cpp status.cpp streams.cpp)
understudy_compile_quickly(conformance_support)
target_link_libraries(conformance_support PUBLIC understudy_runner hip${UNDERSTUDY_HIP_ABI}_headers)
