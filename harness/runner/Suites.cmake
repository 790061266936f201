# understudy_add_built_in_suite(NAME SOURCES ... [HIP_SOURCES ...] [LINK ...] [DEPENDS ...]
#                               [SUBJECT TARGET] [FOLDER DIR])
#
# A conformance suite: the target suite_NAME, which `understudy check` finds as
# libexec/understudy/suite-NAME, and one CTest test for each tier, labelled `mock` or `device`.
#
#   SOURCES      are compiled once, into suite_NAME_cases. One of them calls cases::run_suite.
#   HIP_SOURCES  are compiled for every HIP ABI, so that the suite can test a subject of any. They
#                must be all that depends on HIP's layouts. Without them, only the default ABI is built.
#   SUBJECT      is the library that is tested unless the user names another.
#   FOLDER       puts the program there instead, as no part of `understudy check` or of CTest.

set(UNDERSTUDY_TEST_MACHINES all CACHE STRING "The machines on which CTest runs the suites")
# The command line reads a suite's ABI from its dependencies, and chooses the runtime by the library
# path. Binding every symbol before the fork spares each case from doing so.
set(UNDERSTUDY_SUITE_LINK_OPTIONS LINKER:--no-as-needed LINKER:--enable-new-dtags LINKER:-z,now
    CACHE INTERNAL "")

function(understudy_suite_settings target abi)
  understudy_compile_quickly(${target})
  target_link_libraries(${target} PRIVATE understudy_runner hip${abi}_headers ${ARGN})
endfunction()

function(understudy_register_suite name)
  add_dependencies(understudy_check_parts suite_${name})
  if(Understudy_IS_TOP_LEVEL OR UNDERSTUDY_TESTS)
    list(TRANSFORM UNDERSTUDY_TEST_MACHINES PREPEND --machine= OUTPUT_VARIABLE machines)
    understudy_add_tier_tests(conformance.${name} BOTH --suite ${name} MOCK ${machines})
  endif()
endfunction()

function(understudy_add_built_in_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SUBJECT;FOLDER" "SOURCES;HIP_SOURCES;LINK;DEPENDS")
  set(folder ${arg_FOLDER})
  if(NOT folder)
    set(folder ${Understudy_BINARY_DIR}/libexec/understudy)
  endif()

  add_library(suite_${name}_cases OBJECT ${arg_SOURCES})
  understudy_suite_settings(suite_${name}_cases ${UNDERSTUDY_HIP_ABI} ${arg_LINK})

  foreach(abi ${UNDERSTUDY_HIP_ABIS})
    if(abi STREQUAL UNDERSTUDY_HIP_ABI)
      set(target suite_${name})
      set(program suite-${name})
    elseif(arg_HIP_SOURCES)
      set(target suite_${name}_hip${abi})
      set(program suite-${name}.hip${abi})
    else()
      continue()
    endif()
    add_executable(${target} ${arg_HIP_SOURCES} $<TARGET_OBJECTS:suite_${name}_cases>)
    set(runtime $<TARGET_NAME_IF_EXISTS:hip${abi}_mock>)
    if(UNDERSTUDY_SUITE_ONLY)
      file(REAL_PATH ${UNDERSTUDY_HIP${abi}_LIBRARY} runtime)
    endif()
    understudy_suite_settings(${target} ${abi} ${arg_LINK} ${runtime})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${program} RUNTIME_OUTPUT_DIRECTORY ${folder})
    target_link_options(${target} PRIVATE ${UNDERSTUDY_SUITE_LINK_OPTIONS})
    if(NOT target STREQUAL suite_${name})
      add_dependencies(suite_${name} ${target})
    endif()
  endforeach()

  if(arg_DEPENDS)
    add_dependencies(suite_${name} ${arg_DEPENDS})
  endif()
  if(arg_SUBJECT)
    # A path from the suite's folder; nothing where the subject could not be built.
    set(path "")
    if(TARGET ${arg_SUBJECT} AND NOT UNDERSTUDY_SUITE_ONLY)
      add_dependencies(suite_${name} ${arg_SUBJECT})
      set(path "$<PATH:RELATIVE_PATH,$<TARGET_SONAME_FILE:${arg_SUBJECT}>,${folder}>")
    endif()
    file(GENERATE OUTPUT ${folder}/suite-${name}.subject CONTENT "${path}")
  endif()
  if(NOT arg_FOLDER)
    understudy_register_suite(${name})
  endif()
endfunction()
