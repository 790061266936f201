foreach(abi IN LISTS UNDERSTUDY_HIP_ABIS)
  # Its other functions refuse, and are there so that any suite and subject can be loaded.
  set(exports ${UNDERSTUDY_GENERATED}/hip${abi}/hip_exports.map)
  add_custom_command(
    OUTPUT refusals${abi}.c
    COMMAND sed -n "s/^    \\(.*hip.*\\);/__attribute__((weak)) int \\1(void) { return 801; }/p" ${exports}
            > refusals${abi}.c
    DEPENDS hip${abi}_generated ${exports}
    VERBATIM)
  add_library(bare_runtime${abi} SHARED bare_runtime.cpp refusals${abi}.c)
  understudy_compile_quickly(bare_runtime${abi})
  target_link_libraries(bare_runtime${abi} PRIVATE hip${abi}_headers)
  understudy_export_only(bare_runtime${abi} ${exports})
  set(rocm rocm${abi})
  if(abi EQUAL UNDERSTUDY_HIP_ABI)
    set(rocm rocm)
  else()
    # The device tier's builds for this ABI, with the simulator standing in for the GPU.
    set(suites "")
    foreach(suite hip ur mpl hardware)
      if(TARGET suite_${suite}_abi${abi})
        list(APPEND suites --suite $<TARGET_FILE:suite_${suite}_abi${abi}>)
      endif()
    endforeach()
    add_test(NAME real_device.suites_of_abi${abi} COMMAND understudy check ${suites})
    set_tests_properties(real_device.suites_of_abi${abi} PROPERTIES LABELS "mock;uninstrumented" PROCESSORS 2)
  endif()
  set_target_properties(bare_runtime${abi} PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.${abi}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${rocm}/lib)
endforeach()

understudy_add_built_in_suite(shared SOURCES shared_gpu_suite.cpp FOLDER ${CMAKE_CURRENT_BINARY_DIR})
understudy_add_built_in_suite(seam SOURCES seam_suite.cpp FOLDER ${CMAKE_CURRENT_BINARY_DIR})

set(nvidia ${PROJECT_SOURCE_DIR}/real-device/nvidia)
understudy_test(nvidia SOURCES nvidia_test.cpp ${nvidia}/translated.cpp ${nvidia}/visibility.cpp
                LINK understudy_base)

set(amd_rocm "")
if(EXISTS ${UNDERSTUDY_DEPS}/hip-runtime/lib/libamdhip64.so.${UNDERSTUDY_HIP_ABI})
  set(amd_rocm ${UNDERSTUDY_DEPS}/hip-runtime)
endif()
set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/harness/cli AMD_ROCM=${amd_rocm})
foreach(name calibrate capture record seam shared_gpu)
  understudy_python_test(real_device.${name} test_${name}.py ENVIRONMENT ${environment})
endforeach()
understudy_python_test(real_device.other_abis test_other_abis.py LABELS uninstrumented
                       ENVIRONMENT ${environment})
understudy_python_test(real_device.bundle test_bundle.py LABELS uninstrumented ENVIRONMENT ${environment})
understudy_python_test(real_device.preflight test_preflight.py
                       ARGUMENTS WithNoRuntime WithABrokenRuntime ENVIRONMENT ${environment})
understudy_python_test(real_device.amd_library test_preflight.py ARGUMENTS WithAmdsLibrary
                       LABELS uninstrumented ENVIRONMENT ${environment})
