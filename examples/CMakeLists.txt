# All the examples. Each folder with a CMakeLists.txt is also a project of its own.
cmake_minimum_required(VERSION 3.25)
project(UnderstudyExamples LANGUAGES CXX)
enable_testing()
find_package(Understudy REQUIRED COMPONENTS hip_mock ur_mock)
find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

foreach(seam hip ur)
  add_executable(${seam}_test ${seam}/device_enumeration.cpp ${seam}/peer_access.cpp
                              ${seam}/context_info.cpp ${seam}/pool_operations.cpp)
  target_link_libraries(${seam}_test PRIVATE Understudy::${seam}_mock GTest::gmock_main)
  gtest_discover_tests(${seam}_test)
endforeach()

if(TARGET Understudy::sycl_mock)
  add_executable(sycl_test sycl/peer_access.cpp)
  target_link_libraries(sycl_test PRIVATE Understudy::sycl_mock)
  gtest_discover_tests(sycl_test)
else()
  message(NOTICE "The SYCL example is left out: it needs a SYCL runtime, which UR_ROOT can name.")
endif()

set(ADAPTER Understudy::ur_adapter_hip CACHE STRING "The adapter that your_adapter/ and own_cases/ test")
add_subdirectory(own_cases)
add_subdirectory(your_adapter)
add_subdirectory(adapter)
