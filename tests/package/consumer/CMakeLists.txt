# A stranger's project, which gets Understudy from an install or from a git URL.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)
enable_testing()

if(URL)
  include(FetchContent)
  FetchContent_Declare(Understudy GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(Understudy)
else()
  find_package(Understudy 0.1 REQUIRED COMPONENTS hip_mock ur_mock sycl_mock)
endif()
find_package(GTest CONFIG REQUIRED)

foreach(seam hip ur sycl)
  add_executable(${seam}_test ${EXAMPLES}/${seam}/peer_access.cpp)
  target_link_libraries(${seam}_test PRIVATE Understudy::${seam}_mock)
  add_test(NAME ${seam} COMMAND ${seam}_test)
endforeach()
target_link_libraries(hip_test PRIVATE GTest::gmock_main)
target_link_libraries(ur_test PRIVATE GTest::gmock_main)

add_subdirectory(${EXAMPLES}/adapter adapter)
