file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/*.md)
if(NOT TARGET ur_adapter_hip)
  # Most pages show the UR suite.
  set(pages "")
endif()
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  understudy_python_test(manual.${name} run_page.py ARGUMENTS ${page} LABELS uninstrumented)
endforeach()
understudy_python_test(manual.checker test_run_page.py LABELS uninstrumented)
add_test(NAME manual.commands_are_current
         COMMAND ${UNDERSTUDY_PYTHON} -B ${PROJECT_SOURCE_DIR}/scripts/commands.py --check --build ${PROJECT_BINARY_DIR})
