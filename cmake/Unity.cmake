# Most of a compile goes into headers, so the sources that a target has in one folder are compiled as
# one. A name in an anonymous namespace must therefore be unique within its folder.

function(understudy_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(base ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "^[^$]*\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base} NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    string(MAKE_C_IDENTIFIER ${group} group)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # The joined file includes its sources by their full paths, and gcc then takes them for headers.
  target_compile_options(${target} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
                         "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage;-Wno-shadow;-Wshadow=local>")
endfunction()

understudy_targets_under(targets ${PROJECT_SOURCE_DIR})
foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    understudy_compile_by_folder(${target})
  endif()
endforeach()
