# The device tier's libamdhip64.so.<N>, which stands over the real one.
# Of HIP's headers, its own sources take only what every ABI has alike.
add_library(understudy_forward OBJECT allocations.cpp call.cpp entry.cpp objects.cpp real_runtime.cpp
            streams.cpp watch_memory.cpp watch_objects.cpp watch_streams.cpp watch_transfers.cpp)
set_target_properties(understudy_forward PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(understudy_forward PUBLIC understudy_checker lib::fmt ${CMAKE_DL_LIBS}
                      PRIVATE hip${UNDERSTUDY_HIP_ABI}_headers Threads::Threads)

foreach(abi ${UNDERSTUDY_HIP_ABIS})
  set(target hip${abi}_forward)
  add_library(${target} SHARED $<TARGET_OBJECTS:understudy_forward>)
  understudy_add_hip_exports(${target} ${abi} hip_forward.cpp)
  target_link_libraries(${target} PRIVATE understudy_checker lib::fmt Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/understudy/forward)
  add_dependencies(understudy_check_parts ${target})
endforeach()
