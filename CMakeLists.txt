cmake_minimum_required(VERSION 3.25)
project(Understudy VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A test harness and conformance suite for GPU runtime adapters")

option(UNDERSTUDY_TESTS "Build the project's own tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(UNDERSTUDY_WERROR "Treat warnings as errors" OFF)
option(UNDERSTUDY_REQUIRE_ALL "Fail where an optional dependency is missing" OFF)
option(UNDERSTUDY_NVIDIA "Build the device tier alone, on HIP's NVIDIA platform" OFF)
set(UNDERSTUDY_SANITIZE "" CACHE STRING "Sanitizers, as given to -fsanitize=")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Targets)
include(Coverage)
include(Libraries)
include(FindHipRoots)
if(UNDERSTUDY_NVIDIA)
  include(real-device/Nvidia.cmake)
endif()
include(FindUnifiedRuntime)
include(Bindings)
enable_testing()

# Everything that `understudy check` needs, and no more.
add_custom_target(understudy_check_parts)

add_subdirectory(harness)
if(NOT UNDERSTUDY_NVIDIA)
  add_subdirectory(mocks)
endif()
add_subdirectory(adapters)
add_subdirectory(conformance)
add_subdirectory(real-device)

if(UNDERSTUDY_TESTS)
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
endif()
