add_library(ur_adapter_mock SHARED
  calls/call.cpp calls/entry.cpp calls/general.cpp calls/info.cpp calls/ownership.cpp calls/function_info.cpp
  compatibility/callbacks.cpp compatibility/dummy_handles.cpp
  defaults/buffers.cpp defaults/command_buffers.cpp defaults/context.cpp defaults/device_info.cpp
  defaults/events.cpp defaults/exports.cpp defaults/images.cpp defaults/kernels.cpp defaults/peer_access.cpp
  defaults/platform.cpp defaults/pools.cpp defaults/programs.cpp defaults/samplers.cpp
  defaults/transfers.cpp defaults/ur_releases.cpp defaults/usm.cpp defaults/virtual_memory.cpp
  state/adapter.cpp state/handles.cpp state/memory_file.cpp state/pages.cpp state/usm.cpp
  under_test/adapter_under_test.cpp under_test/fresh_library.cpp under_test/library_search.cpp
  forced_loading.cpp ur_machine.cpp ../machine/lock.cpp)
understudy_add_ur_mock_exports(ur_adapter_mock)
understudy_hide_frames(ur_adapter_mock)
set_target_properties(ur_adapter_mock PROPERTIES SOVERSION 0)
target_include_directories(ur_adapter_mock PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_options(ur_adapter_mock PRIVATE -Wno-deprecated-declarations)
if(UNDERSTUDY_LIGHT_OPTIMISATION STREQUAL -O1)
  # Each entry point holds the whole path of the usual hooked call.
  set_property(SOURCE ${UNDERSTUDY_GENERATED}/ur/ur_mock_exports.cpp APPEND PROPERTY COMPILE_OPTIONS -O2)
endif()
target_link_libraries(ur_adapter_mock PRIVATE ur_adapter_library lib::fmt lib::elf ${CMAKE_DL_LIBS})
# Its handles and findings outlive the loader's dlclose.
target_link_options(ur_adapter_mock PRIVATE LINKER:-z,nodelete)

add_library(ur_mock INTERFACE)
add_library(Understudy::ur_mock ALIAS ur_mock)
target_link_libraries(ur_mock INTERFACE ur_adapter_mock ur_bindings understudy_test_support)

add_subdirectory(sycl)
