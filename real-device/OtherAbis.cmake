# The device tier runs on whichever ROCm the machine has, so all of it that links HIP is built again
# for each other ABI. A copy lies under lib/understudy/abi<N>, which has the layout of the build
# folder, so its parts find each other as the originals do. The mock tier needs none of them.

set(links_hip
  adapter_platform conformance_support device_probe hip_sequences
  ur_adapter_hip suite_ur
  mpl_gpu_hip mpl_list_devices mpl_shim mpl_fallback_client suite_mpl
  hip_hardware suite_hardware suite_hardware_cases
  suite_hip suite_hip_cases)
list(JOIN links_hip "|" copied_names)

# Makes a property of a target fit that target's copy.
function(understudy_retarget variable abi)
  set(result "")
  foreach(item IN LISTS ${variable})
    string(REGEX REPLACE "hip${UNDERSTUDY_HIP_ABI}_(headers|mock)" "hip${abi}_\\1" item "${item}")
    string(REGEX REPLACE "(^|:)(${copied_names})($|>)" "\\1\\2_abi${abi}\\3" item "${item}")
    list(APPEND result "${item}")
  endforeach()
  set(${variable} "${result}" PARENT_SCOPE)
endfunction()

function(understudy_copy_sources target copy abi)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
  understudy_retarget(sources ${abi})
  foreach(source IN LISTS sources)
    if(NOT source MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder} NORMALIZE)
      get_property(options SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS)
      set_property(SOURCE ${source} PROPERTY COMPILE_OPTIONS ${options})
    endif()
    target_sources(${copy} PRIVATE ${source})
  endforeach()
endfunction()

function(understudy_copy_target target abi prefix)
  set(copy ${target}_abi${abi})
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(${copy})
  else()
    string(REPLACE _LIBRARY "" kind ${type})
    add_library(${copy} ${kind})
  endif()
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES SYSTEM_INCLUDE_DIRECTORIES
          LINK_LIBRARIES LINK_OPTIONS LINK_DEPENDS BUILD_RPATH OUTPUT_NAME PREFIX SOVERSION
          INTERFACE_COMPILE_DEFINITIONS INTERFACE_INCLUDE_DIRECTORIES INTERFACE_LINK_LIBRARIES)
    get_property(is_set TARGET ${target} PROPERTY ${property} SET)
    if(is_set)
      get_property(value TARGET ${target} PROPERTY ${property})
      understudy_retarget(value ${abi})
      set_property(TARGET ${copy} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  if(type STREQUAL INTERFACE_LIBRARY)
    return()
  endif()

  understudy_copy_sources(${target} ${copy} ${abi})
  understudy_compile_quickly(${copy})
  get_property(folder TARGET ${target} PROPERTY LIBRARY_OUTPUT_DIRECTORY)
  if(folder MATCHES "/libexec/understudy$")
    set(folder libexec/understudy)
  else()
    set(folder lib)
  endif()
  set_target_properties(${copy} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                        LIBRARY_OUTPUT_DIRECTORY ${prefix}/${folder}
                        RUNTIME_OUTPUT_DIRECTORY ${prefix}/libexec/understudy)
  if(type STREQUAL SHARED_LIBRARY)
    set_target_properties(${copy} PROPERTIES OUTPUT_NAME ${target})
  endif()
  add_dependencies(understudy_device_parts ${copy})
endfunction()

# Everything that `understudy check --tier device` needs, on any ROCm.
add_custom_target(understudy_device_parts)
add_dependencies(understudy_device_parts understudy_check_parts)

set(other_abis ${UNDERSTUDY_HIP_ABIS})
list(REMOVE_ITEM other_abis ${UNDERSTUDY_HIP_ABI})
foreach(abi IN LISTS other_abis)
  set(place lib/understudy/abi${abi})
  foreach(target IN LISTS links_hip)
    if(TARGET ${target})
      understudy_copy_target(${target} ${abi} ${PROJECT_BINARY_DIR}/${place})
    endif()
  endforeach()

  set(suites ur mpl hardware)
  set(subjects ur_adapter_hip mpl_gpu_hip hip_hardware)
  foreach(suite subject IN ZIP_LISTS suites subjects)
    set(path "")
    if(TARGET ${subject})
      set(path ../../lib/$<TARGET_SONAME_FILE_NAME:${subject}>)
    endif()
    set(pointer ${PROJECT_BINARY_DIR}/${place}/libexec/understudy/suite-${suite}.subject)
    file(GENERATE OUTPUT ${pointer} CONTENT "${path}")
    if(PROJECT_IS_TOP_LEVEL)
      install(FILES ${pointer} DESTINATION ${place}/libexec/understudy COMPONENT understudy)
    endif()
  endforeach()
endforeach()
