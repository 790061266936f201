# Every build compiles it; the tests link it against an install.
add_library(package_client OBJECT leaky_client.c)
target_link_libraries(package_client PRIVATE hip${UNDERSTUDY_HIP_ABI}_headers)

if(NOT UNDERSTUDY_UR_ROOT STREQUAL ${UNDERSTUDY_DEPS}/ur OR NOT TARGET ur_adapter_hip OR UNDERSTUDY_SANITIZE)
  return()
endif()
set(tools CMAKE=${CMAKE_COMMAND} CTEST=${CMAKE_CTEST_COMMAND} CPACK=${CMAKE_CPACK_COMMAND}
          CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} DEPS=${UNDERSTUDY_DEPS})
understudy_python_test(package.install test_install.py LABELS uninstrumented ENVIRONMENT ${tools})
understudy_python_test(package.git_url test_git_url.py LABELS uninstrumented ENVIRONMENT ${tools})
# They are the longest tests, so they start first.
set_tests_properties(package.install package.git_url PROPERTIES COST 100)
