target_sources(understudy_base PRIVATE filter.cpp finding_text.cpp)
target_sources(understudy_core PRIVATE stack.cpp symbolise_client.cpp)

add_library(understudy_debug_info STATIC debug_info.cpp)
target_link_libraries(understudy_debug_info PUBLIC understudy_base PRIVATE lib::dw)

# The process under test starts it, and so never loads libdw itself.
add_executable(understudy_symbolise symbolise.cpp)
target_link_libraries(understudy_symbolise PRIVATE understudy_debug_info)
# It gets no library path, and a bundle has its libraries in the folder above.
set_target_properties(understudy_symbolise PROPERTIES OUTPUT_NAME symbolise BUILD_RPATH $ORIGIN/..
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/understudy)
add_dependencies(understudy_core understudy_symbolise)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/hidden_frames.inc CONTENT
     "constexpr std::string_view our_modules[] = {$<JOIN:$<TARGET_PROPERTY:understudy_base,HIDDEN_MODULES>,$<COMMA>>};
      constexpr std::string_view our_sources[] = {$<JOIN:$<TARGET_PROPERTY:understudy_base,HIDDEN_SOURCES>,$<COMMA>>};\n")

# No stack shows the frames of these shared libraries, source files or folders of headers.
function(understudy_hide_frames)
  foreach(item IN LISTS ARGN)
    if(TARGET ${item})
      get_target_property(name ${item} OUTPUT_NAME)
      if(NOT name)
        set(name ${item})
      endif()
      set_property(TARGET understudy_base APPEND PROPERTY HIDDEN_MODULES "\"lib${name}.so\"")
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH item)
    cmake_path(IS_PREFIX UNDERSTUDY_GENERATED ${item} is_generated)
    if(NOT is_generated AND NOT EXISTS ${item})
      message(FATAL_ERROR "understudy_hide_frames: there is no ${item}")
    endif()
    # The end that it has in every checkout, build folder and install.
    string(REPLACE ${PROJECT_BINARY_DIR} "" item ${item})
    string(REPLACE ${PROJECT_SOURCE_DIR} "" item ${item})
    string(REGEX REPLACE ".*/include/" / item ${item})
    set_property(TARGET understudy_base APPEND PROPERTY HIDDEN_SOURCES "\"${item}\"")
  endforeach()
endfunction()

understudy_hide_frames(understudy_core ${PROJECT_SOURCE_DIR}/harness/include/understudy/detail/)
