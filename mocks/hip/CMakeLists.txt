# libamdhip64.so.<N>, once for each set of HIP headers.
set(sources
  entry.cpp
  graphs/graph.cpp
  graphs/nodes.cpp
  memory/allocation.cpp
  memory/copies.cpp
  memory/fills.cpp
  memory/ipc.cpp
  memory/managed.cpp
  memory/pitched_copies.cpp
  memory/pointers.cpp
  memory/pools.cpp
  streams/events.cpp
  streams/per_thread.cpp
  streams/streams.cpp
)

if(UNDERSTUDY_SANITIZE MATCHES undefined)
  # Callers pass any number for an enumeration, and must get ROCm's answer.
  add_compile_options(-fno-sanitize=enum)
endif()

foreach(abi ${UNDERSTUDY_HIP_ABIS})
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

# A subfolder's sources. Those WITH_HIP are compiled for each ABI, the rest once.
function(understudy_add_hip_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "WITH_HIP;WITHOUT_HIP;LINK")
  add_library(hip_${name} STATIC ${arg_WITHOUT_HIP})
  target_link_libraries(hip_${name} PUBLIC understudy_core fmt::fmt ${arg_LINK})
  foreach(abi ${UNDERSTUDY_HIP_ABIS})
    add_library(hip${abi}_${name} OBJECT ${arg_WITH_HIP})
    target_link_libraries(hip${abi}_${name} PUBLIC hip_${name} hip${abi}_bindings)
    target_link_libraries(hip${abi}_mock PRIVATE hip${abi}_${name})
  endforeach()
endfunction()

add_subdirectory(devices)
add_subdirectory(modules)
