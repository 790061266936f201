foreach(name generator layers setup)
  understudy_python_test(project.${name} test_${name}.py)
endforeach()
