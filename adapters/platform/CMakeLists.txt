add_library(adapter_platform INTERFACE)
target_include_directories(adapter_platform INTERFACE ${PROJECT_SOURCE_DIR})
# The simulator stands in for the vendor's library at link time only.
target_link_libraries(adapter_platform INTERFACE
                      hip${UNDERSTUDY_HIP_ABI}_headers $<TARGET_NAME_IF_EXISTS:hip${UNDERSTUDY_HIP_ABI}_mock>)
