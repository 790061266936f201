understudy_test(gpu_decoder SOURCES decoder_test.cpp LINK understudy_gpu)

set(device_libraries ${UNDERSTUDY_DEPS}/device-libs/bitcode)
if(NOT UNDERSTUDY_HIP_CLANG OR NOT EXISTS ${device_libraries})
  understudy_missing("clang 19 or ROCm's device libraries were not found, so no test runs machine code. \
Run scripts/setup test.")
  return()
endif()

# compile_for_gpu(SOURCE PROCESSOR LEVEL) makes SOURCE.PROCESSOR_LEVEL, and adds it to `code_objects`.
function(compile_for_gpu source processor level)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${source}.${processor}_${level})
  cmake_path(GET UNDERSTUDY_HIP${UNDERSTUDY_HIP_ABI}_INCLUDE PARENT_PATH rocm)
  add_custom_command(OUTPUT ${output} DEPENDS ${source}.hip expressions.hpp VERBATIM
    COMMAND ${UNDERSTUDY_HIP_CLANG} -x hip -std=c++17 -${level} ${ARGN} -w -ffp-contract=off --cuda-device-only
            --offload-arch=${processor} --rocm-path=${rocm} --hip-version=6.4.0
            --rocm-device-lib-path=${device_libraries} -I ${PROJECT_SOURCE_DIR}
            -c ${CMAKE_CURRENT_SOURCE_DIR}/${source}.hip -o ${output})
  set(code_objects ${code_objects} ${output} PARENT_SCOPE)
endfunction()

compile_for_gpu(expressions gfx90a O0 -nogpuinc)
compile_for_gpu(expressions gfx90a O3 -nogpuinc)
compile_for_gpu(expressions gfx908 O1 -nogpuinc)
compile_for_gpu(expressions gfx942 O2 -nogpuinc)
compile_for_gpu(kernels gfx90a O2 -g)
compile_for_gpu(kernels gfx942 O0 -mprintf-kind=buffered)

understudy_test(gpu SOURCES expressions_test.cpp features_test.cpp findings_test.cpp launches_test.cpp ${code_objects}
                LINK ${simulator_test_libraries} ENVIRONMENT KERNELS=${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(gpu_test PRIVATE KERNELS_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/kernels.hip")
target_compile_options(gpu_test PRIVATE -ffp-contract=off)

if(NOT UNDERSTUDY_SANITIZE)
  add_executable(gpu_assembly assembly.cpp)
  target_compile_options(gpu_assembly PRIVATE ${UNDERSTUDY_LIGHT_OPTIMISATION})
  target_link_libraries(gpu_assembly PRIVATE understudy_gpu lib::fmt)
  set_target_properties(gpu_assembly PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  foreach(processor gfx908 gfx90a gfx942)
    understudy_python_test(gpu.decoder.${processor} decoder_oracle.py
                           ARGUMENTS $<TARGET_FILE:gpu_assembly> ${processor} ${code_objects})
  endforeach()
endif()
