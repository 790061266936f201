# How every target of the project is compiled, and where it lands.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(UNDERSTUDY_CCACHE ccache)
if(UNDERSTUDY_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let every checkout share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${UNDERSTUDY_CCACHE})
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold UNDERSTUDY_HAS_MOLD)
if(UNDERSTUDY_HAS_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

if(NOT CMAKE_BUILD_TYPE)
  # Line tables give findings their stacks, at a fraction of the build time of full debug info.
  add_compile_options(-O2 -g1)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${UNDERSTUDY_WERROR}>:-Werror>)
if(UNDERSTUDY_SANITIZE)
  add_compile_options(-O1 -fsanitize=${UNDERSTUDY_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${UNDERSTUDY_SANITIZE})
else()
  # A layer can then use only what it links. Sanitizers leave their own symbols undefined.
  add_link_options(LINKER:--no-undefined)
endif()

# For code that is slow to compile and on no hot path.
set(UNDERSTUDY_LIGHT_OPTIMISATION -O1)
if(UNDERSTUDY_SANITIZE STREQUAL "address,undefined")
  # A check at every dereference doubles the compile time; AddressSanitizer sees most of the same.
  add_compile_options(-fno-sanitize=null,alignment,vptr,pointer-overflow,object-size)
  set(UNDERSTUDY_LIGHT_OPTIMISATION -O0)
endif()

# For tests and cases, which take longer to compile than to run.
function(understudy_compile_quickly target)
  target_compile_options(${target} PRIVATE -O0)
endfunction()

# understudy_test(NAME SOURCES ... [LINK ...] [DEPENDS ...] [LABELS ...] [ENVIRONMENT VAR=VALUE...]
#                 [OWN_MAIN])
# A GoogleTest program, built as NAME_test. Each of its tests is one CTest test, named NAME.*.
include(GoogleTest)
add_custom_target(understudy_threaded_tests)
function(understudy_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OWN_MAIN" "" "SOURCES;LINK;DEPENDS;LABELS;ENVIRONMENT")
  set(target ${name}_test)
  add_executable(${target} ${arg_SOURCES})
  understudy_compile_quickly(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE ${arg_LINK} GTest::gmock
                        $<$<NOT:$<BOOL:${arg_OWN_MAIN}>>:GTest::gmock_main>)
  if(arg_DEPENDS)
    add_dependencies(${target} ${arg_DEPENDS})
  endif()
  if(threads IN_LIST arg_LABELS)
    add_dependencies(understudy_threaded_tests ${target})
  endif()
  gtest_discover_tests(${target} TEST_PREFIX ${name}. TEST_LIST ${target}_list NO_PRETTY_VALUES
                       DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

  # gtest_discover_tests cannot pass on a property whose value is a list.
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}_properties.cmake)
  file(GENERATE OUTPUT ${script} CONTENT
       "if(${target}_list)
          set_tests_properties(\${${target}_list} PROPERTIES TIMEOUT 300
            LABELS \"unit;${arg_LABELS}\" ENVIRONMENT \"${arg_ENVIRONMENT}\")
        endif()\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()

# understudy_python_test(NAME SCRIPT [ARGUMENTS ...] [LABELS ...] [ENVIRONMENT VAR=VALUE...])
# One CTest test. The script finds the build folder in $BUILD.
function(understudy_python_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "ARGUMENTS;LABELS;ENVIRONMENT")
  add_test(NAME ${name}
           COMMAND ${UNDERSTUDY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${arg_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS "unit;${arg_LABELS}"
                       ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};${arg_ENVIRONMENT}")
endfunction()

# The targets that these source folders, and those below them, have defined so far.
function(understudy_targets_under result)
  set(all "")
  foreach(folder IN LISTS ARGN)
    get_directory_property(own DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
    understudy_targets_under(below ${children})
    list(APPEND all ${own} ${below})
  endforeach()
  set(${result} ${all} PARENT_SCOPE)
endfunction()

# An optional part is missing: say how to get it, or stop where everything is required.
function(understudy_missing message)
  if(UNDERSTUDY_REQUIRE_ALL)
    message(FATAL_ERROR "${message}")
  endif()
  message(NOTICE "${message}")
endfunction()
