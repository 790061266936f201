add_library(fuzz_targets OBJECT kernel.cpp targets.cpp ${PROJECT_SOURCE_DIR}/mocks/hip/simulated/devices/visibility.cpp)
understudy_compile_quickly(fuzz_targets)
target_link_libraries(fuzz_targets PUBLIC understudy_results understudy_workers understudy_gpu lib::fmt lib::pugixml)

understudy_test(fuzz SOURCES replay_test.cpp LINK fuzz_targets)
target_compile_definitions(fuzz_test PRIVATE CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")

# Only the fuzz preset can link it; every build compiles it.
add_library(fuzzer_entry OBJECT fuzzer.cpp)
target_link_libraries(fuzzer_entry PRIVATE understudy_core)
if(UNDERSTUDY_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
