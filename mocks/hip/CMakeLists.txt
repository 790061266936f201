# libamdhip64.so.<N>, once for each set of HIP headers.
set(sources
)

foreach(abi ${UNDERSTUDY_HIP_ABIS})
  if(NOT sources)
    break()
  endif()
  set(target hip${abi}_mock)
  add_library(${target} SHARED ${sources})
  understudy_add_hip_exports(${target} ${abi})
  target_link_libraries(${target} PRIVATE understudy_machine fmt::fmt)
  # Its threads, its fault handler and its findings outlive a dlclose.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/understudy/hip)
  add_dependencies(understudy_check_parts ${target})
endforeach()
