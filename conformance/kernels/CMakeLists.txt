# The suites' kernels, as libexec/understudy/kernels/PROCESSOR.hsaco and nvidia.ptx. An install has
# them built, so nobody who uses one needs a GPU compiler.

set(folder ${PROJECT_BINARY_DIR}/libexec/understudy/kernels)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/kernels.hip)
set(common -std=c++17 -O2 -nogpulib -nogpuinc --cuda-device-only)
set(files "")
file(MAKE_DIRECTORY ${folder})

if(UNDERSTUDY_GPU_CLANG AND NOT UNDERSTUDY_SUITE_ONLY)
  execute_process(COMMAND ${UNDERSTUDY_GPU_CLANG} --target=amdgcn-amd-amdhsa -nogpulib --print-supported-cpus
                  OUTPUT_VARIABLE known ERROR_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
  # Those of the second line run on hardware only.
  foreach(processor gfx908 gfx90a gfx942 gfx950
          gfx906 gfx1030 gfx1100 gfx1101 gfx1102 gfx1151 gfx1200 gfx1201)
    if(known MATCHES "${processor}\n")
      list(APPEND files ${folder}/${processor}.hsaco)
      add_custom_command(OUTPUT ${folder}/${processor}.hsaco DEPENDS ${source} VERBATIM
        COMMAND ${UNDERSTUDY_GPU_CLANG} -x hip ${common} --offload-arch=${processor} --no-gpu-bundle-output
                -Xclang -mcode-object-version=5 -c ${source} -o ${folder}/${processor}.hsaco)
    endif()
  endforeach()
  list(APPEND files ${folder}/nvidia.ptx)
  add_custom_command(OUTPUT ${folder}/nvidia.ptx DEPENDS ${source} VERBATIM
    COMMAND ${UNDERSTUDY_GPU_CLANG} -x cuda ${common} --cuda-gpu-arch=sm_50 --cuda-path=/nonexistent
            -S ${source} -o ${folder}/nvidia.ptx)
elseif(NOT UNDERSTUDY_SUITE_ONLY)
  understudy_missing("No clang was found that compiles for GPUs, so the cases with kernels will skip. \
Run scripts/setup.")
endif()
add_custom_target(suite_kernels DEPENDS ${files})
