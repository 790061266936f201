# What a project that has added this one may use, beside the mocks' own targets.
# package/UnderstudyConfig.cmake.in gives an install the same names.

add_executable(Understudy::understudy ALIAS understudy)

add_library(understudy_hip INTERFACE)
add_library(Understudy::hip ALIAS understudy_hip)
target_link_libraries(understudy_hip INTERFACE hip${UNDERSTUDY_HIP_ABI}_headers hip${UNDERSTUDY_HIP_ABI}_mock)
if(NOT UNDERSTUDY_HAS_UR)
  return()
endif()

add_library(understudy_ur_tables STATIC)
understudy_add_generated_source(understudy_ur_tables ${UNDERSTUDY_GENERATED}/ur/ur_adapter_tables.cpp)
target_link_libraries(understudy_ur_tables PRIVATE ur_facts)

add_library(understudy_ur_adapter INTERFACE)
add_library(Understudy::ur_adapter ALIAS understudy_ur_adapter)
target_link_libraries(understudy_ur_adapter INTERFACE ur_facts
                      $<LINK_LIBRARY:WHOLE_ARCHIVE,understudy_ur_tables>)
target_link_options(understudy_ur_adapter INTERFACE
                    LINKER:--version-script=${UNDERSTUDY_GENERATED}/ur/ur_adapter.map)

add_library(understudy_conformance INTERFACE)
add_library(Understudy::conformance ALIAS understudy_conformance)
target_sources(understudy_conformance INTERFACE ${PROJECT_SOURCE_DIR}/conformance/ur/probe/hip_probe.cpp)
target_link_libraries(understudy_conformance INTERFACE ur_case_support understudy_hip)
target_link_options(understudy_conformance INTERFACE ${UNDERSTUDY_SUITE_LINK_OPTIONS})

list(TRANSFORM UNDERSTUDY_HIP_ABIS REPLACE ".+" "hip\\0_mock" OUTPUT_VARIABLE simulators)
add_custom_target(understudy_ur_check_parts)
add_dependencies(understudy_ur_check_parts understudy suite_ur ${simulators})
