# libamdhip64.so.<N>, once for each set of HIP headers.
set(without_hip_types devices/visibility.cpp modules/occupancy.cpp streams/serialization.cpp)
set(with_hip_types
  call.cpp errors.cpp
  devices/attributes.cpp devices/contexts.cpp devices/identity.cpp devices/peers.cpp
  devices/properties.cpp devices/runtime.cpp devices/settings.cpp
  graphs/capture.cpp graphs/dot.cpp graphs/executable.cpp graphs/graph.cpp graphs/graph_launch.cpp
  graphs/general_nodes.cpp graphs/nodes.cpp graphs/user_objects.cpp graphs/work.cpp
  images/array_copies.cpp images/arrays.cpp images/texture_references.cpp images/textures.cpp
  memory/allocation.cpp memory/copies.cpp memory/fills.cpp memory/ipc.cpp memory/managed.cpp
  memory/pitched_copies.cpp memory/pointers.cpp memory/pools.cpp memory/virtual_memory.cpp
  modules/compiler.cpp modules/fat_binary.cpp modules/functions.cpp modules/launch.cpp
  modules/launch_calls.cpp modules/launch_on_many.cpp modules/libraries.cpp modules/module.cpp
  modules/symbols.cpp
  streams/events.cpp streams/streams.cpp streams/values.cpp)
list(TRANSFORM without_hip_types PREPEND simulated/)
list(TRANSFORM with_hip_types PREPEND simulated/)

if(UNDERSTUDY_SANITIZE MATCHES undefined)
  # Callers pass any number for an enumeration, and must get ROCm's answer.
  add_compile_options(-fno-sanitize=enum)
endif()

add_library(understudy_hip_common STATIC ${without_hip_types})
target_link_libraries(understudy_hip_common PUBLIC understudy_machine code_object_reader lib::fmt ${CMAKE_DL_LIBS})

foreach(abi ${UNDERSTUDY_HIP_ABIS})
  set(target hip${abi}_mock)
  add_library(${target} SHARED seam/entry.cpp ${with_hip_types})
  understudy_add_hip_exports(${target} ${abi} hip_exports.cpp)
  target_link_libraries(${target} PRIVATE understudy_hip_common)
  # Its threads, its fault handler and its findings outlive a dlclose.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/understudy/hip)
  add_dependencies(understudy_check_parts ${target})
endforeach()

add_subdirectory(forward)
