find_library(sycl_library sycl PATHS ${ur_library_folders} NO_DEFAULT_PATH NO_CACHE)
if(NOT sycl_library OR NOT EXISTS ${UNDERSTUDY_UR_ROOT}/include/sycl/sycl.hpp)
  message(STATUS "${UNDERSTUDY_UR_ROOT} has no SYCL runtime, so Understudy::sycl_mock is left out")
  return()
endif()

add_library(sycl_mock STATIC fresh_processes.cpp main.cpp)
add_library(Understudy::sycl_mock ALIAS sycl_mock)
understudy_compile_quickly(sycl_mock)
target_include_directories(sycl_mock INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# Tests of the runtime need no kernel, so an ordinary compiler will do.
target_compile_definitions(sycl_mock INTERFACE SYCL_DISABLE_FSYCL_SYCLHPP_WARNING)
target_link_libraries(sycl_mock PUBLIC ur_mock GTest::gmock ${sycl_library} PRIVATE pugixml::pugixml)
