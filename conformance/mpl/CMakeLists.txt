# The subject is our adapter, or with MPICH_ROOT the libmpl of a user's built MPICH tree.
understudy_root_setting(MPICH_ROOT mpich_root)
if(mpich_root)
  include(Mpich.cmake)
  set(subject LINK mpich_mpl SUBJECT mpich_mpl)
else()
  add_executable(mpl_fallback_client fallback_client.c)
  target_compile_definitions(mpl_fallback_client PRIVATE _GNU_SOURCE)
  target_link_libraries(mpl_fallback_client PRIVATE mpl_gpu_fallback ${CMAKE_DL_LIBS})
  set_target_properties(mpl_fallback_client PROPERTIES OUTPUT_NAME mpl-fallback-client
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/understudy)
  set(subject SOURCES fallback.cpp LINK mpl_gpu_hip SUBJECT mpl_gpu_hip DEPENDS mpl_fallback_client)
endif()

understudy_add_suite(mpl ${subject}
  SOURCES main.cpp session.cpp device_ids.cpp free_hooks.cpp ipc.cpp lifetime.cpp memory.cpp
          pointers.cpp
  LINK conformance_support)
