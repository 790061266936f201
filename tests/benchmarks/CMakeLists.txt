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

if(UNDERSTUDY_HIP_CLANG AND NOT UNDERSTUDY_SANITIZE)
  set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels.hsaco)
  add_custom_command(OUTPUT ${kernels} DEPENDS kernels.hip algorithms.hpp VERBATIM
    COMMAND ${UNDERSTUDY_HIP_CLANG} -x hip -std=c++17 -O2 -ffp-contract=off -nogpulib -nogpuinc --cuda-device-only
            --offload-arch=gfx90a -I ${PROJECT_SOURCE_DIR} -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.hip -o ${kernels})
  understudy_benchmark(kernels hip${UNDERSTUDY_HIP_ABI}_headers hip${UNDERSTUDY_HIP_ABI}_mock)
  target_sources(kernels_benchmark PRIVATE ${kernels})
  target_include_directories(kernels_benchmark PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(kernels_benchmark PRIVATE KERNELS="${kernels}")
  target_compile_options(kernels_benchmark PRIVATE -fno-tree-vectorize -ffp-contract=off)
endif()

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
