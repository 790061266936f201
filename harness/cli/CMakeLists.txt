add_subdirectory(loader)

add_executable(understudy
  main.cpp
  calibrate.cpp
  check/call_instructions.cpp
  check/case_log.cpp
  check/check.cpp
  check/device_tier.cpp
  check/mutation.cpp
  check/plan.cpp
  check/shims/compiler.cpp
  check/shims/mpl_build.cpp
  check/shims/shim.cpp
  check/shims/tensile_source.cpp
  check/suites.cpp
  common/elf_file.cpp
  common/environment.cpp
  common/fault_names.cpp
  common/installation.cpp
  common/options.cpp
  common/recorder.cpp
  common/terminal.cpp
  common/trials.cpp
  common/verdict_text.cpp
  device/capture.cpp
  device/compare.cpp
  device/runtime.cpp
  device/sequence_player.cpp
  run/program.cpp
  run/program_results.cpp
  run/run.cpp
  sweep/sweep.cpp)
target_link_libraries(understudy PRIVATE understudy_comparison understudy_report
                      understudy_workers lib::cli11 lib::fmt
                      lib::elf hip_facts $<TARGET_NAME_IF_EXISTS:ur_facts>)
# It spends its life waiting for other processes.
target_compile_options(understudy PRIVATE ${UNDERSTUDY_LIGHT_OPTIMISATION})
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_dependencies(understudy understudy_loader)
add_dependencies(understudy_check_parts understudy)

set(hip_versions "")
foreach(abi ${UNDERSTUDY_HIP_ABIS})
  list(APPEND hip_versions "\"${UNDERSTUDY_HIP${abi}_VERSION}\"")
endforeach()
list(JOIN hip_versions "," hip_versions)
set(ur_version "")
if(UNDERSTUDY_HAS_UR)
  file(STRINGS ${UNDERSTUDY_UR_INCLUDE}/ur_api.h ur_version REGEX "UR_API_VERSION_CURRENT *=")
  string(REGEX REPLACE ".*\\( *([0-9]+), *([0-9]+) *\\).*" "\\1.\\2" ur_version "${ur_version}")
endif()
set_property(SOURCE common/installation.cpp PROPERTY COMPILE_DEFINITIONS
             UNDERSTUDY_VERSION="${PROJECT_VERSION}" UNDERSTUDY_HIP_VERSIONS=${hip_versions}
             UNDERSTUDY_UR_VERSION="${ur_version}")
