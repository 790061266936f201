foreach(name generator layers setup)
  add_test(NAME project.${name} COMMAND ${UNDERSTUDY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(project.${name} PROPERTIES LABELS unit)
endforeach()
