# mpich_mpl: the GPU layer of the MPICH that was built in ${mpich_root}.

# A build folder apart from the sources names them in its Makefile.
set(mpl_build ${mpich_root}/src/mpl)
if(NOT EXISTS ${mpl_build}/.libs/libmpl.a OR NOT EXISTS ${mpl_build}/include/mplconfig.h)
  message(FATAL_ERROR "MPICH_ROOT is ${mpich_root}, but it has no src/mpl/.libs/libmpl.a. "
                      "Name the folder where MPICH was configured and built.")
endif()
file(STRINGS ${mpl_build}/Makefile source_line REGEX "^abs_srcdir = ")
string(REPLACE "abs_srcdir = " "" mpl_source "${source_line}")
file(STRINGS ${mpl_build}/include/mplconfig.h has_hip REGEX "^#define MPL_HAVE_HIP")
if(NOT has_hip)
  message(FATAL_ERROR "The MPICH in ${mpich_root} was configured without HIP; use --with-hip.")
endif()
# ROCm 6 renumbered the memory types, so under the other ABI every pointer query would be wrong.
file(STRINGS ${mpl_build}/include/mplconfig.h built_on_5 REGEX "^#define MPL_HIP_USE_MEMORYTYPE")
if((built_on_5 AND NOT UNDERSTUDY_HIP_ABI EQUAL 5) OR (NOT built_on_5 AND UNDERSTUDY_HIP_ABI EQUAL 5))
  message(FATAL_ERROR "The MPICH in ${mpich_root} was not built with the headers of HIP "
                      "${UNDERSTUDY_HIP_ABI}. Set HIP_ROOT to the ROCm that it was built with.")
endif()
message(STATUS "The mpl suite tests ${mpl_build}")

# A library of its own, because a sweep tells the subject's HIP calls from a case's by their module.
file(CONFIGURE OUTPUT empty.c CONTENT "")
add_library(mpich_mpl SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
target_include_directories(mpich_mpl SYSTEM INTERFACE ${mpl_build}/include ${mpl_source}/include)
target_compile_definitions(mpich_mpl INTERFACE UNDERSTUDY_TESTS_MPICH)
target_link_options(mpich_mpl PRIVATE LINKER:-u,MPL_gpu_init,-u,MPL_gpu_query_support)
target_link_libraries(mpich_mpl PRIVATE ${mpl_build}/.libs/libmpl.a adapter_platform)
