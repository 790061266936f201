add_subdirectory(shims)
if(NOT UNDERSTUDY_HAS_UR)
  return()
endif()

set(fakes_folder ${CMAKE_CURRENT_BINARY_DIR}/fakes)
add_custom_target(fake_adapters)

# Builds libfake_NAME.so, which depends on the libraries that follow whether it uses them or not.
function(add_fake name source)
  add_library(fake_${name} SHARED fake_adapters/${source})
  understudy_compile_quickly(fake_${name})
  set_target_properties(fake_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${fakes_folder})
  target_link_options(fake_${name} PRIVATE LINKER:--no-as-needed)
  target_link_libraries(fake_${name} PRIVATE ur_headers ${ARGN})
  target_compile_definitions(fake_${name} PRIVATE VARIANT="${name}")
  add_dependencies(fake_adapters fake_${name})
endfunction()

add_fake(complete complete.cpp)
understudy_add_ur_adapter_tables(fake_complete)
foreach(variant longer shifted shared_function other_version extra_table)
  add_fake(${variant} platform_table.cpp fake_complete)
endforeach()
target_compile_definitions(fake_extra_table PRIVATE EXTRA_TABLE)
add_fake(one_table platform_table.cpp)
add_fake(plain plain.cpp)
foreach(library absent amdhip64)
  # No file has the soname that this gives its dependant.
  add_fake(${library} plain.cpp)
  set_target_properties(fake_${library} PROPERTIES NO_SONAME ON)
  target_link_options(fake_${library} PRIVATE LINKER:-soname,lib${library}.so.1)
  add_fake(needs_${library} plain.cpp fake_${library})
endforeach()

understudy_test(ur_suite
  SOURCES subject_test.cpp sequence_test.cpp ${PROJECT_SOURCE_DIR}/conformance/ur/random/sequence.cpp
  LINK ur_case_calls
  DEPENDS fake_adapters
  ENVIRONMENT FAKE_ADAPTERS=${fakes_folder})

if(TARGET ur_adapter_hip)
  add_library(sabotages OBJECT sabotage/hip_calls.cpp sabotage/install.cpp sabotage/ur_calls.cpp)
  understudy_compile_quickly(sabotages)
  target_link_libraries(sabotages PUBLIC hip${UNDERSTUDY_HIP_ABI}_mock hip_bindings ur_bindings)
  foreach(subject adapter mock)
    add_library(sabotaged_${subject} SHARED)
    set_target_properties(sabotaged_${subject} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${fakes_folder})
    target_link_options(sabotaged_${subject} PRIVATE LINKER:--no-as-needed)
  endforeach()
  target_link_libraries(sabotaged_adapter PRIVATE sabotages ur_adapter_hip)
  target_link_libraries(sabotaged_mock PRIVATE sabotages ur_mock)
  understudy_test(sabotage
    SOURCES sabotage_test.cpp
    LINK sabotaged_adapter understudy_results
    DEPENDS understudy suite_ur sabotaged_mock
    ENVIRONMENT UNDERSTUDY=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/understudy
                SABOTAGED_ADAPTER=${fakes_folder}/libsabotaged_adapter.so
                SABOTAGED_MOCK=${fakes_folder}/libsabotaged_mock.so)
  understudy_add_suite(own SOURCES documented_cases.cpp forgetful_cases.cpp)
  understudy_compile_quickly(own)
  set_target_properties(own PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${fakes_folder})
  set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/harness/cli FAKE_ADAPTERS=${fakes_folder}
                  ADAPTER=$<TARGET_FILE:ur_adapter_hip> EXAMPLES=${PROJECT_SOURCE_DIR}/examples)
  understudy_python_test(conformance.verdicts test_verdicts.py ENVIRONMENT ${environment})
  understudy_python_test(conformance.own_cases test_own_cases.py ARGUMENTS OwnCases ENVIRONMENT ${environment})
  # Under a sanitizer, naming the stacks of a thousand leaks takes minutes.
  understudy_python_test(conformance.no_case_forgets test_own_cases.py ARGUMENTS WholeSuite
                         LABELS uninstrumented ENVIRONMENT ${environment})
endif()
