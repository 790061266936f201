# understudy_add_conformance(TARGET [MACHINES NAME|FILE...] [EXPECT FILE] [SUPPRESS FILE] [ARGS ...])
#
# Registers the UR suite for the adapter TARGET with CTest: TARGET.conformance.mock, and
# TARGET.conformance.device where UNDERSTUDY_DEVICE_TESTS is on. Each is labelled with its tier, and
# leaves its results in a folder of its own name. ARGS go to `understudy check` in both tiers.

option(UNDERSTUDY_DEVICE_TESTS "Let CTest run the suites on this machine's GPU" OFF)

# Registers `understudy check ARGN` once for each tier. MOCK arguments are for the simulator alone.
function(understudy_add_tier_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "BOTH;MOCK")
  set(mock_arguments ${arg_MOCK})
  set(device_arguments --tier device)
  foreach(tier mock device)
    add_test(NAME ${name}.${tier}
             COMMAND Understudy::understudy check ${arg_BOTH} ${${tier}_arguments}
                     --out ${CMAKE_CURRENT_BINARY_DIR}/${name}.${tier}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name}.${tier} PROPERTIES LABELS ${tier} PROCESSORS 2)
  endforeach()
  set_tests_properties(${name}.device PROPERTIES RESOURCE_LOCK gpu
                       DISABLED $<NOT:$<BOOL:${UNDERSTUDY_DEVICE_TESTS}>>)
endfunction()

# Stops at what cmake_parse_arguments could not read, and where there is no Unified Runtime.
function(understudy_check_arguments call)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call} does not know these arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${call} needs a value after ${arg_KEYWORDS_MISSING_VALUES}. If a variable gives it, set that with -D.")
  elseif(NOT TARGET Understudy::ur_adapter)
    message(FATAL_ERROR "${call}: this Understudy was built without Unified Runtime. Set UR_ROOT.")
  endif()
endfunction()

# The tests of both tiers, with the caller's MACHINES, EXPECT, SUPPRESS and ARGS.
function(understudy_add_checks name)
  list(TRANSFORM arg_MACHINES PREPEND --machine=)
  list(TRANSFORM arg_EXPECT PREPEND --expect=)
  list(TRANSFORM arg_SUPPRESS PREPEND --suppress=)
  understudy_add_tier_tests(${name} BOTH ${ARGN} ${arg_EXPECT} ${arg_ARGS} MOCK ${arg_MACHINES} ${arg_SUPPRESS})

  # As a subproject, Understudy builds only what is asked for.
  if(TARGET understudy_ur_check_parts AND NOT TARGET understudy_conformance_tools)
    add_custom_target(understudy_conformance_tools ALL)
    add_dependencies(understudy_conformance_tools understudy_ur_check_parts)
  endif()
endfunction()

# The path of the caller's ADAPTER, a target or a file, which is built before the target `user`.
function(understudy_adapter_path result call user)
  if(TARGET ${arg_ADAPTER})
    add_dependencies(${user} ${arg_ADAPTER})
    set(path $<TARGET_FILE:${arg_ADAPTER}>)
  else()
    cmake_path(ABSOLUTE_PATH arg_ADAPTER NORMALIZE OUTPUT_VARIABLE path)
    if(NOT EXISTS ${path})
      message(FATAL_ERROR "${call}: ${arg_ADAPTER} is no target, and there is no ${path}")
    endif()
  endif()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

function(understudy_add_conformance target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXPECT;SUPPRESS" "MACHINES;ARGS")
  set(call "understudy_add_conformance(${target})")
  understudy_check_arguments("${call}")
  if(NOT TARGET ${target})
    message(FATAL_ERROR "${call}: there is no such target")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(SHARED|MODULE|UNKNOWN)_LIBRARY$")
    message(FATAL_ERROR "${call}: an adapter is a shared library, and this is a ${type}")
  endif()
  understudy_add_checks(${target}.conformance --adapter $<TARGET_FILE:${target}>)
endfunction()

# understudy_add_suite(TARGET [SOURCES FILE...] [ADAPTER TARGET|FILE]
#                      [MACHINES NAME|FILE...] [EXPECT FILE] [SUPPRESS FILE] [ARGS ...])
#
# Makes the program TARGET, which may exist already, a suite for `understudy check --suite`. With an
# ADAPTER, it has the CTest tests TARGET.mock and TARGET.device.
function(understudy_add_suite target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ADAPTER;EXPECT;SUPPRESS" "SOURCES;MACHINES;ARGS")
  set(call "understudy_add_suite(${target})")
  understudy_check_arguments("${call}")
  if(NOT TARGET ${target} AND NOT arg_SOURCES)
    message(FATAL_ERROR "${call} needs SOURCES, or a program of that name")
  elseif(target MATCHES "^(suite-)?(ur|hip|mpl|hardware)$|\\.")
    message(FATAL_ERROR "${call}: its cases begin with this name, which must have no dot and be none of ours")
  elseif(NOT TARGET ${target})
    add_executable(${target})
  endif()
  target_sources(${target} PRIVATE ${arg_SOURCES})
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Understudy::conformance)
  if(arg_ADAPTER)
    understudy_adapter_path(path "${call}" ${target})
    understudy_add_checks(${target} --suite $<TARGET_FILE:${target}> --adapter ${path})
  elseif(arg_MACHINES OR arg_EXPECT OR arg_SUPPRESS OR arg_ARGS)
    message(FATAL_ERROR "${call} has options for its CTest tests, and those need an ADAPTER")
  endif()
endfunction()

# The project's own GoogleTest, or the system's, or else the one that comes with the tarball.
function(understudy_find_googletest)
  if(NOT TARGET GTest::gmock_main)
    find_package(GTest CONFIG QUIET ${ARGN}
                 PATHS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../understudy/libraries")
  endif()
endfunction()

# understudy_add_adapter_test(NAME ADAPTER TARGET|FILE SOURCES FILE...)
#
# A GoogleTest program with both mocks, whose tests are CTest tests. In its sources,
# UNDERSTUDY_ADAPTER is the adapter's path, for understudy::AdapterUnderTest.
function(understudy_add_adapter_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ADAPTER" "SOURCES")
  set(call "understudy_add_adapter_test(${name})")
  understudy_check_arguments("${call}")
  if(NOT arg_ADAPTER)
    message(FATAL_ERROR "${call} needs ADAPTER, with a target or the path of a library")
  endif()
  understudy_find_googletest(REQUIRED)

  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE Understudy::ur_mock Understudy::hip_mock GTest::gmock_main)
  understudy_adapter_path(path "${call}" ${name})
  string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" path "${path}")
  target_compile_definitions(${name} PRIVATE "UNDERSTUDY_ADAPTER=\"${path}\"")
  include(GoogleTest)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()
