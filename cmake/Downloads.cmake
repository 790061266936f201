# A plain preset, or a project that fetched this one, has not run scripts/setup.

set(UNDERSTUDY_DEPS "" CACHE PATH "Where downloads are kept, if not in .deps")
if(NOT UNDERSTUDY_DEPS)
  set(UNDERSTUDY_DEPS ${PROJECT_SOURCE_DIR}/.deps)
endif()

file(GLOB downloaded ${UNDERSTUDY_DEPS}/*/.complete)
if(UNDERSTUDY_DOWNLOAD AND NOT downloaded)
  set(variables "")
  foreach(name HIP_ROOT UR_ROOT UMF_ROOT)
    understudy_root_setting(${name} root)
    list(APPEND variables ${name}=${root})
  endforeach()
  # What it cannot get, it names, and the search that follows decides whether that matters.
  execute_process(COMMAND ${CMAKE_COMMAND} -E env ${variables}
                          ${PROJECT_SOURCE_DIR}/scripts/setup downloads ${UNDERSTUDY_DEPS})
endif()
