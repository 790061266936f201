# The one program of the command line that loads HIP: for `capture` and the pre-flight check.
add_executable(device_probe probe/capture.cpp probe/main.cpp probe/platform.cpp)
understudy_compile_quickly(device_probe)
target_link_libraries(device_probe PRIVATE understudy_core understudy_results hip${UNDERSTUDY_HIP_ABI}_headers
                      hip${UNDERSTUDY_HIP_ABI}_mock ${CMAKE_DL_LIBS})
# A RUNPATH, so that the library path can put the real runtime before the simulator.
target_link_options(device_probe PRIVATE LINKER:--enable-new-dtags)
set_target_properties(device_probe PROPERTIES OUTPUT_NAME device-probe
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/understudy)
add_dependencies(understudy_check_parts device_probe)

# Plays the random sequences of `understudy calibrate`.
add_executable(hip_sequences sequences/main.cpp sequences/memory_steps.cpp sequences/player.cpp
               sequences/stream_steps.cpp sequences/transfer_steps.cpp)
understudy_compile_quickly(hip_sequences)
target_link_libraries(hip_sequences PRIVATE understudy_base hip_facts lib::fmt hip${UNDERSTUDY_HIP_ABI}_headers
                      hip${UNDERSTUDY_HIP_ABI}_mock)
target_link_options(hip_sequences PRIVATE LINKER:--enable-new-dtags)
set_target_properties(hip_sequences PROPERTIES OUTPUT_NAME hip-sequences
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/understudy)
add_dependencies(understudy_check_parts hip_sequences)

include(OtherAbis.cmake)
if(UNDERSTUDY_WITH_CUDA AND NOT UNDERSTUDY_SANITIZE AND NOT UNDERSTUDY_SUITE_ONLY)
  add_subdirectory(nvidia)
endif()
