# In your own project, each of these is add_executable and target_link_libraries with the same
# target, plus GTest::gmock_main for the first two.
set(families device_enumeration.cpp peer_access.cpp context_info.cpp pool_operations.cpp)

if(TARGET Understudy::hip_mock)
  list(TRANSFORM families PREPEND hip/ OUTPUT_VARIABLE sources)
  understudy_test(example_hip SOURCES ${sources} LINK Understudy::hip_mock)
endif()
if(TARGET Understudy::ur_mock)
  list(TRANSFORM families PREPEND ur/ OUTPUT_VARIABLE sources)
  understudy_test(example_ur SOURCES ${sources} LINK Understudy::ur_mock LABELS ur)
endif()
if(TARGET Understudy::sycl_mock)
  understudy_test(example_sycl SOURCES sycl/peer_access.cpp LINK Understudy::sycl_mock LABELS ur OWN_MAIN)
endif()
