# tests/package builds the same from an install, with their own CMake files.
set(examples ${PROJECT_SOURCE_DIR}/examples)
set(families device_enumeration.cpp peer_access.cpp context_info.cpp pool_operations.cpp)

if(TARGET Understudy::hip_mock)
  list(TRANSFORM families PREPEND ${examples}/hip/ OUTPUT_VARIABLE sources)
  understudy_test(example_hip SOURCES ${sources} LINK Understudy::hip_mock)
endif()
if(TARGET Understudy::ur_mock)
  list(TRANSFORM families PREPEND ${examples}/ur/ OUTPUT_VARIABLE sources)
  understudy_test(example_ur SOURCES ${sources} LINK Understudy::ur_mock LABELS ur)
endif()
if(TARGET Understudy::sycl_mock)
  understudy_test(example_sycl SOURCES ${examples}/sycl/peer_access.cpp LINK Understudy::sycl_mock
                  LABELS ur OWN_MAIN)
endif()
if(TARGET ur_adapter_hip)
  understudy_test(example_adapter SOURCES ${examples}/your_adapter/adapter_test.cpp
                  LINK Understudy::ur_mock Understudy::hip_mock DEPENDS ur_adapter_hip LABELS ur)
  target_compile_definitions(example_adapter_test PRIVATE
                             UNDERSTUDY_ADAPTER="$<TARGET_FILE:ur_adapter_hip>")
  add_test(NAME example_adapter.ShuffledAndRepeated
           COMMAND example_adapter_test --gtest_shuffle --gtest_repeat=5)
  set_tests_properties(example_adapter.ShuffledAndRepeated PROPERTIES LABELS "unit;ur")
  understudy_add_suite(regressions SOURCES ${examples}/own_cases/cases.cpp ADAPTER ur_adapter_hip)
  understudy_compile_quickly(regressions)
  set_target_properties(regressions PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
