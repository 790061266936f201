# Runs the binding generator on the real headers, and attaches its output to targets.

# Distributions install the libclang bindings for their own Python, which may not be first in PATH.
function(understudy_has_libclang result python)
  execute_process(COMMAND ${python} -c "import clang.cindex as c; c.Index.create()"
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(UNDERSTUDY_GENERATOR_PYTHON python3 HINTS ${UNDERSTUDY_DEPS}/tools/env/bin /usr/bin
             VALIDATOR understudy_has_libclang)
if(NOT UNDERSTUDY_GENERATOR_PYTHON)
  message(FATAL_ERROR "No python3 can load libclang. Run scripts/setup, or install python3-clang.")
endif()

set(UNDERSTUDY_GENERATED ${PROJECT_BINARY_DIR}/generated)
set(generator_folder ${PROJECT_SOURCE_DIR}/harness/bindings)
file(GLOB_RECURSE generator_sources ${generator_folder}/*.py ${generator_folder}/*.h)

# understudy_generate(NAME API ARGUMENTS ... INPUTS ... OUTPUTS ...) makes the target NAME_generated.
function(understudy_generate name api)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "ARGUMENTS;INPUTS;OUTPUTS")
  set(folder ${UNDERSTUDY_GENERATED}/${name})
  list(TRANSFORM arg_OUTPUTS PREPEND ${folder}/)
  list(TRANSFORM CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES PREPEND --include= OUTPUT_VARIABLE own_headers)
  add_custom_command(
    OUTPUT ${folder}/stamp
    BYPRODUCTS ${arg_OUTPUTS}
    COMMAND ${UNDERSTUDY_GENERATOR_PYTHON} -E -s -B ${generator_folder}/generate.py ${api} --out=${folder}
            --nm=${CMAKE_NM} ${arg_ARGUMENTS} ${own_headers}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}/stamp
    DEPENDS ${generator_sources} ${arg_INPUTS}
    COMMENT "Generating the ${name} bindings"
    VERBATIM)
  add_custom_target(${name}_generated DEPENDS ${folder}/stamp)
endfunction()

# A header-only target over what understudy_generate wrote for NAME.
function(understudy_generated_headers target name)
  add_library(${target} INTERFACE)
  add_dependencies(${target} ${name}_generated)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${UNDERSTUDY_GENERATED}/${name}>)
  target_link_libraries(${target} INTERFACE ${ARGN})
endfunction()

function(understudy_add_generated_source target source)
  target_sources(${target} PRIVATE ${source})
  # The APIs' own deprecations are not ours to mend, and this code only forwards.
  set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON
                              COMPILE_OPTIONS "${UNDERSTUDY_LIGHT_OPTIMISATION};-Wno-deprecated-declarations")
endfunction()

# The library exports what the script lists, and its own calls never go to another's symbols.
function(understudy_export_only target script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:-Bsymbolic-functions)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

foreach(abi IN LISTS UNDERSTUDY_HIP_ABIS)
  set(include ${UNDERSTUDY_HIP${abi}_INCLUDE})
  understudy_generate(hip${abi} hip
    ARGUMENTS --include=${include} --library=${UNDERSTUDY_HIP${abi}_LIBRARY}
    INPUTS ${include}/hip/hip_runtime_api.h ${UNDERSTUDY_HIP${abi}_LIBRARY}
    OUTPUTS understudy/hip.hpp generated/hip_features.h generated/hip_names.hpp
            generated/hip_runtime.hpp hip_exports.cpp hip_forward.cpp
            hip_exports.map)
  understudy_generated_headers(hip${abi}_bindings hip${abi} hip${abi}_headers understudy_core)
endforeach()
add_library(hip_bindings ALIAS hip${UNDERSTUDY_HIP_ABI}_bindings)
understudy_generated_headers(hip_facts hip${UNDERSTUDY_HIP_ABI})

# Gives a shared library the soname and every export of AMD's libamdhip64 for that ABI.
function(understudy_add_hip_exports target abi source)
  understudy_add_generated_source(${target} ${UNDERSTUDY_GENERATED}/hip${abi}/${source})
  understudy_export_only(${target} ${UNDERSTUDY_GENERATED}/hip${abi}/hip_exports.map)
  target_link_libraries(${target} PRIVATE hip${abi}_bindings)
  # The ABIs share a folder, so they cannot both have a link named libamdhip64.so.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.${abi})
endfunction()

if(NOT UNDERSTUDY_HAS_UR)
  return()
endif()

set(ur_arguments --include=${UNDERSTUDY_UR_INCLUDE})
if(UNDERSTUDY_UR_LOADER)
  list(APPEND ur_arguments --library=${UNDERSTUDY_UR_LOADER})
endif()
file(GLOB ur_inputs ${UNDERSTUDY_UR_INCLUDE}/ur_api* ${UNDERSTUDY_UR_INCLUDE}/ur_ddi.h)
understudy_generate(ur ur
  ARGUMENTS ${ur_arguments}
  INPUTS ${ur_inputs}
  OUTPUTS understudy/ur.hpp generated/ur_features.h generated/ur_names.hpp generated/ur_queries.hpp
          understudy/ur_handle.hpp generated/ur_renames.hpp generated/ur_tables.hpp ur_tables.cpp
          generated/ur_defaults.hpp generated/ur_subject.hpp ur_adapter_tables.cpp ur_adapter.map
          ur_mock_exports.cpp ur_mock.map ur_subject.cpp)
understudy_generated_headers(ur_facts ur ur_headers)
understudy_generated_headers(ur_bindings ur ur_headers understudy_core)

# Exports an adapter's tables. An entry point that it does not define is an unsupported feature.
function(understudy_add_ur_adapter_tables target)
  understudy_add_generated_source(${target} ${UNDERSTUDY_GENERATED}/ur/ur_adapter_tables.cpp)
  understudy_export_only(${target} ${UNDERSTUDY_GENERATED}/ur/ur_adapter.map)
  target_link_libraries(${target} PRIVATE ur_facts)
endfunction()

# Exports the tables and every entry point, which all go through the registry.
function(understudy_add_ur_mock_exports target)
  understudy_add_generated_source(${target} ${UNDERSTUDY_GENERATED}/ur/ur_mock_exports.cpp)
  understudy_export_only(${target} ${UNDERSTUDY_GENERATED}/ur/ur_mock.map)
  target_link_libraries(${target} PRIVATE ur_bindings)
endfunction()

# Defines every entry point as a call, through the registry, of a subject's tables.
function(understudy_add_ur_subject_wrappers target)
  understudy_add_generated_source(${target} ${UNDERSTUDY_GENERATED}/ur/ur_subject.cpp)
  target_link_libraries(${target} PUBLIC ur_bindings)
endfunction()
