# Finds one set of HIP headers, with AMD's real library, for each ABI that can be had.
#
#   UNDERSTUDY_HIP_ABIS          their major versions
#   UNDERSTUDY_HIP_ABI           the default one: HIP_ROOT's, or else the first found
#   UNDERSTUDY_HIP<N>_INCLUDE    the folder that holds hip/
#   UNDERSTUDY_HIP<N>_LIBRARY    AMD's libamdhip64, whose exports the simulator copies
#   UNDERSTUDY_HIP<N>_VERSION    MAJOR.MINOR.PATCH of the headers
#   hip<N>_headers               a target for the headers alone

function(understudy_try_hip_root root problem)
  set(version_file ${root}/include/hip/hip_version.h)
  file(GLOB libraries ${root}/lib/libamdhip64.so.[0-9] ${root}/lib64/libamdhip64.so.[0-9]
       ${root}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libamdhip64.so.[0-9])
  if(NOT EXISTS ${version_file})
    set(${problem} "it has no include/hip/hip_version.h" PARENT_SCOPE)
    return()
  endif()
  file(READ ${version_file} text)
  foreach(part MAJOR MINOR PATCH)
    string(REGEX MATCH "HIP_VERSION_${part} +([0-9]+)" _ "${text}")
    set(${part} ${CMAKE_MATCH_1})
  endforeach()
  list(FILTER libraries INCLUDE REGEX "\\.${MAJOR}$")
  if(NOT libraries)
    set(${problem} "it has no lib/libamdhip64.so.${MAJOR}" PARENT_SCOPE)
    return()
  elseif(MAJOR VERSION_LESS 5)
    set(${problem} "its HIP ${MAJOR}.${MINOR} is older than 5" PARENT_SCOPE)
    return()
  elseif(MAJOR IN_LIST UNDERSTUDY_HIP_ABIS)
    return()
  endif()

  list(GET libraries 0 library)
  set(UNDERSTUDY_HIP_ABIS ${UNDERSTUDY_HIP_ABIS} ${MAJOR} PARENT_SCOPE)
  set(UNDERSTUDY_HIP${MAJOR}_INCLUDE ${root}/include PARENT_SCOPE)
  set(UNDERSTUDY_HIP${MAJOR}_LIBRARY ${library} PARENT_SCOPE)
  set(UNDERSTUDY_HIP${MAJOR}_VERSION ${MAJOR}.${MINOR}.${PATCH} PARENT_SCOPE)
  add_library(hip${MAJOR}_headers INTERFACE)
  target_include_directories(hip${MAJOR}_headers SYSTEM INTERFACE $<BUILD_INTERFACE:${root}/include>)
  target_compile_definitions(hip${MAJOR}_headers INTERFACE __HIP_PLATFORM_AMD__)
  message(STATUS "HIP ${MAJOR}.${MINOR}.${PATCH}: ${root}")
endfunction()

set(UNDERSTUDY_HIP_ABIS "")
understudy_root_setting(HIP_ROOT hip_root)
if(hip_root)
  understudy_try_hip_root(${hip_root} hip_root_problem)
  if(hip_root_problem)
    message(FATAL_ERROR "HIP_ROOT is ${hip_root}, but ${hip_root_problem}.")
  endif()
endif()
file(GLOB downloads LIST_DIRECTORIES ON ${UNDERSTUDY_DEPS}/hip-*)
foreach(root ${UNDERSTUDY_DEPS}/hip-testing ${UNDERSTUDY_DEPS}/hip-trixie ${downloads} /opt/rocm /usr)
  understudy_try_hip_root(${root} ignored)
endforeach()

if(NOT UNDERSTUDY_HIP_ABIS)
  message(FATAL_ERROR "No HIP headers were found. Run scripts/setup, or set HIP_ROOT to a ROCm install.")
endif()
list(GET UNDERSTUDY_HIP_ABIS 0 UNDERSTUDY_HIP_ABI)

find_program(UNDERSTUDY_GPU_CLANG NAMES clang-19 amdclang
             HINTS ${UNDERSTUDY_DEPS}/tools/env/bin ${hip_root}/bin /opt/rocm/bin)
