find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  understudy_missing("Google Benchmark was not found, so the benchmarks are left out. Run scripts/setup test.")
  return()
endif()

# understudy_benchmark(NAME LIBRARY...) builds NAME.cpp as build/tests/benchmarks/NAME_benchmark.
# CTest only sees that it runs: no test depends on a time.
function(understudy_benchmark name)
  add_executable(${name}_benchmark ${name}.cpp)
  set_target_properties(${name}_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name}_benchmark PRIVATE benchmark::benchmark ${ARGN})
  if(UNDERSTUDY_TESTS)
    add_test(NAME benchmarks.${name} COMMAND ${launcher} $<TARGET_FILE:${name}_benchmark> --benchmark_min_time=0.001)
    set_tests_properties(benchmarks.${name} PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")
  endif()
endfunction()

if(TARGET Understudy::ur_mock)
  understudy_benchmark(hooks Understudy::ur_mock lib::gmock ${CMAKE_DL_LIBS})
endif()

understudy_benchmark(simulator hip${UNDERSTUDY_HIP_ABI}_headers hip${UNDERSTUDY_HIP_ABI}_mock)

set(launcher understudy run --forwarded --)
understudy_benchmark(forwarding understudy_base hip${UNDERSTUDY_HIP_ABI}_headers hip${UNDERSTUDY_HIP_ABI}_mock ${CMAKE_DL_LIBS})
unset(launcher)

# Without optimisation, which would merge the calls that give its findings their stacks.
add_executable(scale_program scale.cpp)
understudy_compile_quickly(scale_program)
set_target_properties(scale_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(scale_program PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(scale_program PRIVATE hip${UNDERSTUDY_HIP_ABI}_headers hip${UNDERSTUDY_HIP_ABI}_mock Threads::Threads)

understudy_benchmark(isolation understudy_runner hip${UNDERSTUDY_HIP_ABI}_mock)
target_compile_definitions(isolation_benchmark PRIVATE UNDERSTUDY_PROGRAM="$<TARGET_FILE:understudy>")
# As a suite is linked.
target_link_options(isolation_benchmark PRIVATE LINKER:--no-as-needed LINKER:-z,now)
add_dependencies(isolation_benchmark understudy)
