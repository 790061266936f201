set(hip_api_sources contexts_test.cpp devices_test.cpp launches_test.cpp modules_test.cpp
    peers_test.cpp settings_test.cpp)
list(TRANSFORM hip_api_sources PREPEND simulated/)
set(code_object_sources code_object_test.cpp)

# Real compiler output, for the reader and as a whole program.
if(UNDERSTUDY_HIP_CLANG)
  set(images ${CMAKE_CURRENT_BINARY_DIR}/images)
  file(MAKE_DIRECTORY ${images})
  # compile_kernels(OUTPUT ABI FLAGS...)
  function(compile_kernels output abi)
    add_custom_command(
      OUTPUT ${images}/${output}
      COMMAND ${UNDERSTUDY_HIP_CLANG} -x hip -std=c++17 -O1 -fPIC -nogpulib -nogpuinc ${ARGN}
              -D__HIP_PLATFORM_AMD__ -isystem ${UNDERSTUDY_HIP${abi}_INCLUDE} -I ${PROJECT_SOURCE_DIR}
              -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.hip -o ${images}/${output}
      DEPENDS kernels.hip kernels.hpp
      VERBATIM)
  endfunction()
  set(one_target --cuda-device-only --offload-arch=gfx90a:xnack-)
  compile_kernels(bare ${UNDERSTUDY_HIP_ABI} ${one_target} --no-gpu-bundle-output)
  compile_kernels(bundle ${UNDERSTUDY_HIP_ABI} ${one_target} --offload-arch=gfx1100)
  compile_kernels(compressed ${UNDERSTUDY_HIP_ABI} ${one_target} --offload-compress)
  list(APPEND code_object_sources compiled_code_test.cpp ${images}/bare ${images}/bundle
       ${images}/compressed)
else()
  understudy_missing("clang 19 was not found, so no test runs compiled kernels. Run scripts/setup test.")
endif()

understudy_test(code_object SOURCES ${code_object_sources} LINK code_object_reader lib::zlib lib::zstd
                ENVIRONMENT KERNEL_IMAGES=${images})
understudy_test(visibility SOURCES simulated/visibility_test.cpp LINK understudy_hip_common)

if(simulator_test_libraries)
  understudy_test(hip_calls SOURCES seam/last_error_test.cpp simulated/bad_free_test.cpp
                  simulated/denied_features_test.cpp simulated/host_waits_test.cpp
                  simulated/releases_test.cpp simulated/unmodelled_test.cpp
                  simulated/wrong_device_test.cpp LINK ${simulator_test_libraries} lib::zlib)
  target_compile_options(hip_calls_test PRIVATE -Wno-deprecated-declarations)
endif()

# One test for each library of AMD's with this ABI. Debian's newer ones need a newer C library than
# the system's, so they run under the dynamic loader that came with ROCm 7's.
function(understudy_compare_with_amd abi)
  set(name libamdhip64.so.${abi})
  set(newer ${UNDERSTUDY_DEPS}/hip7-runtime/lib)
  file(GLOB native ${UNDERSTUDY_DEPS}/hip-runtime/lib/${name} /opt/rocm/lib/${name}
       /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/${name})
  set(foreign "")
  if(EXISTS ${newer}/ld-linux-x86-64.so.2)
    file(GLOB foreign ${newer}/${name} ${UNDERSTUDY_DEPS}/hip-trixie/lib/${name}
         ${UNDERSTUDY_DEPS}/hip-testing/lib/${name})
  endif()
  if(NOT native AND NOT foreign)
    understudy_missing("AMD's ${name} was not found, so no test compares the simulator with it. \
Run scripts/setup test.")
  endif()
  foreach(library IN LISTS native foreign)
    file(REAL_PATH ${library} file)
    string(REGEX REPLACE ".*\\.so\\.([0-9]+(\\.[0-9]+)?).*" "\\1" release ${file})
    set(environment SIMULATOR=$<TARGET_FILE:hip${abi}_mock> AMD_LIBRARY=${library})
    if(library IN_LIST foreign)
      list(APPEND environment AMD_LIBRARY_PATH=${newer}:${UNDERSTUDY_DEPS}/hip-runtime/lib)
    endif()
    if(NOT TEST hip${abi}_api.real_library.${release})
      understudy_python_test(hip${abi}_api.real_library.${release} test_real_library.py
                             LABELS uninstrumented ENVIRONMENT ${environment})
    endif()
  endforeach()
endfunction()

# With a journal, a finding's stack gets no names until it is taken, which halves the time.
set(arguments_environment UNDERSTUDY_JOURNAL=/dev/null)
if(NOT UNDERSTUDY_SANITIZE)
  list(APPEND arguments_environment ROCM_PATH=${UNDERSTUDY_DEPS}/hip-runtime)  # for AMD's libhiprtc
endif()

foreach(abi IN LISTS UNDERSTUDY_HIP_ABIS)
  set(simulator SIMULATOR=$<TARGET_FILE:hip${abi}_mock>)
  set(program_sources "")
  if(UNDERSTUDY_HIP_CLANG)
    compile_kernels(program${abi}.o ${abi} --offload-arch=gfx90a)
    set(program_sources simulated/program_test.cpp ${images}/program${abi}.o)
  endif()
  understudy_test(hip${abi}_api SOURCES ${hip_api_sources} ${program_sources}
                  LINK hip${abi}_mock simulator${abi}_fixture)
  target_compile_options(hip${abi}_api_test PRIVATE -Wno-deprecated-declarations)

  # It calls through the library's own table of signatures, so it is linked from the same objects.
  understudy_test(hip${abi}_arguments SOURCES seam/bad_arguments_test.cpp seam/samples.cpp
                  seam/world.cpp $<TARGET_OBJECTS:hip${abi}_mock>
                  LINK simulator${abi}_fixture understudy_hip_common
                  ENVIRONMENT ${arguments_environment})
  target_compile_options(hip${abi}_arguments_test PRIVATE -Wno-deprecated-declarations)

  understudy_python_test(hip${abi}_api.exports test_exports.py LABELS uninstrumented
                         ENVIRONMENT ${simulator} AMD_LIBRARY=${UNDERSTUDY_HIP${abi}_LIBRARY})
  understudy_python_test(hip${abi}_api.fidelity test_fidelity.py LABELS uninstrumented
                         ENVIRONMENT ${simulator})

  understudy_compare_with_amd(${abi})
endforeach()

if(UNDERSTUDY_HIP_CLANG)
  # Linked to AMD's library, with a path to it, as a stranger's program is.
  add_executable(kernel_launcher launcher.cpp ${images}/program${UNDERSTUDY_HIP_ABI}.o)
  target_include_directories(kernel_launcher PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(kernel_launcher PRIVATE hip${UNDERSTUDY_HIP_ABI}_headers
                        ${UNDERSTUDY_HIP${UNDERSTUDY_HIP_ABI}_LIBRARY})
  target_link_options(kernel_launcher PRIVATE LINKER:--allow-shlib-undefined)
  set_target_properties(kernel_launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  understudy_python_test(hip_api.compiled_program test_programs.py ARGUMENTS Launcher
                         LABELS uninstrumented)
endif()

find_file(UNDERSTUDY_ROCRAND librocrand.so.1 PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}
          NO_DEFAULT_PATH)
if(UNDERSTUDY_ROCRAND)
  understudy_python_test(hip_api.rocrand test_programs.py ARGUMENTS Rocrand LABELS uninstrumented)
else()
  understudy_missing("Debian's librocrand1 was not found, so no test runs it. Run scripts/setup test.")
endif()

add_subdirectory(forward)
