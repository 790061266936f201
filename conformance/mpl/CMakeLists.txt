set(folder ${PROJECT_BINARY_DIR}/libexec/understudy)

# -DMPICH_ROOT is what `understudy check` takes where its environment has none.
if(MPICH_ROOT)
  get_filename_component(mpich_root "${MPICH_ROOT}" ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR})
  message(STATUS "The mpl suite tests ${mpich_root}")
  file(WRITE ${folder}/mpl-configured.subject "${mpich_root}")
else()
  file(REMOVE ${folder}/mpl-configured.subject)
  if(NOT "$ENV{MPICH_ROOT}" STREQUAL "")
    message(NOTICE "The build does not keep MPICH_ROOT. `understudy check` reads it when it runs.")
  endif()
endif()

add_executable(mpl_fallback_client fallback_client.c)
target_compile_definitions(mpl_fallback_client PRIVATE _GNU_SOURCE)
target_link_libraries(mpl_fallback_client PRIVATE mpl_gpu_fallback ${CMAKE_DL_LIBS})
set_target_properties(mpl_fallback_client PROPERTIES OUTPUT_NAME mpl-fallback-client
                      RUNTIME_OUTPUT_DIRECTORY ${folder})

# The shim for our MPL is built here. `understudy check` builds that for a user's from the same source.
add_library(mpl_shim MODULE shim/shim.cpp)
target_compile_definitions(mpl_shim PRIVATE MPL_GPU_CURRENT_INTERFACE)
target_link_libraries(mpl_shim PRIVATE mpl_gpu_hip hip${UNDERSTUDY_HIP_ABI}_headers)
set_target_properties(mpl_shim PROPERTIES PREFIX "" OUTPUT_NAME mpl-shim
                      LIBRARY_OUTPUT_DIRECTORY ${folder})
understudy_ship_shim(mpl calls.hpp shim.cpp)

# The suite is not linked to our MPL, whose hipFree would stand in front of any other subject's.
add_library(mpl_gpu_header INTERFACE)
target_compile_definitions(mpl_gpu_header INTERFACE MPL_HAVE_HIP)
target_include_directories(mpl_gpu_header INTERFACE
                           $<TARGET_PROPERTY:mpl_gpu_hip,INTERFACE_INCLUDE_DIRECTORIES>)

# Only the support code knows HIP's layouts, so it is what is compiled for each ABI.
get_target_property(support conformance_support SOURCES)
list(TRANSFORM support PREPEND ../support/)

understudy_add_built_in_suite(mpl
  SOURCES main.cpp subject.cpp session.cpp affinity.cpp copies.cpp device_ids.cpp fallback.cpp
          first_interface.cpp free_hooks.cpp ipc.cpp lifetime.cpp memory.cpp pointers.cpp streams.cpp
  HIP_SOURCES ${support}
  LINK mpl_gpu_header ${CMAKE_DL_LIBS}
  SUBJECT mpl_gpu_hip
  DEPENDS mpl_fallback_client mpl_shim)
