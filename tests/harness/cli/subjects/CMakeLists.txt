# What the command line's tests point it at.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-O0)
set(hip hip${UNDERSTUDY_HIP_ABI}_headers hip${UNDERSTUDY_HIP_ABI}_mock)

add_library(toy_adapter SHARED toy_adapter.c)
target_link_libraries(toy_adapter PUBLIC ${hip})
understudy_add_built_in_suite(toy SOURCES toy_suite.cpp LINK toy_adapter FOLDER ${CMAKE_CURRENT_BINARY_DIR})
understudy_add_built_in_suite(troubled SOURCES troubled_suite.cpp FOLDER ${CMAKE_CURRENT_BINARY_DIR})

# The same library after a careless change, for --base.
add_library(changed_toy_adapter SHARED toy_adapter.c)
target_compile_definitions(changed_toy_adapter PRIVATE CARELESS)
target_link_libraries(changed_toy_adapter PUBLIC ${hip})
set_target_properties(changed_toy_adapter PROPERTIES OUTPUT_NAME toy_adapter
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/changed)

foreach(variant "" changed_)
  add_executable(${variant}unit_tests unit_tests.cpp)
  target_link_libraries(${variant}unit_tests PRIVATE ${variant}toy_adapter lib::gtest_main)
endforeach()

add_executable(program program.c)
target_link_libraries(program PRIVATE toy_adapter)
add_executable(opener opener.c)
target_link_libraries(opener PRIVATE ${CMAKE_DL_LIBS})

add_library(other_runtime SHARED other_runtime.c)
set_target_properties(other_runtime PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.${UNDERSTUDY_HIP_ABI}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/rocm)

# An RPATH, unlike a RUNPATH, comes before the library path.
function(add_counter name)
  add_executable(${name} counter.c)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE LINKER:--disable-new-dtags ${ARGN})
  target_link_libraries(${name} PRIVATE other_runtime)
endfunction()
add_counter(counter)
if(NOT UNDERSTUDY_SANITIZE)
  add_counter(counter_with_address -fsanitize=address)
  add_counter(counter_with_leak -fsanitize=leak)
  find_file(UNDERSTUDY_JEMALLOC libjemalloc.so.2 PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  if(UNDERSTUDY_JEMALLOC)
    add_counter(counter_with_jemalloc)
    target_link_libraries(counter_with_jemalloc PRIVATE -Wl,--no-as-needed ${UNDERSTUDY_JEMALLOC})
  else()
    understudy_missing("jemalloc was not found, so no test runs a program with it. Run scripts/setup test.")
  endif()
endif()

find_program(UNDERSTUDY_HIP_CLANG NAMES clang-19 amdclang)
if(UNDERSTUDY_HIP_CLANG)
  add_custom_command(
    OUTPUT kernel.o
    COMMAND ${UNDERSTUDY_HIP_CLANG} -x hip -O1 -fPIC -nogpulib -nogpuinc --offload-arch=gfx90a
            -D__HIP_PLATFORM_AMD__ -isystem ${UNDERSTUDY_HIP${UNDERSTUDY_HIP_ABI}_INCLUDE}
            -c ${CMAKE_CURRENT_SOURCE_DIR}/kernel.hip -o kernel.o
    DEPENDS kernel.hip
    VERBATIM)
  add_executable(kernel kernel.o)
  set_target_properties(kernel PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(kernel PRIVATE ${hip})
endif()
