# Puts files of the suite's shim/ folder where `understudy check` compiles them for a user's subject.
function(understudy_ship_shim suite)
  foreach(file IN LISTS ARGN)
    configure_file(shim/${file} ${PROJECT_BINARY_DIR}/libexec/understudy/shims/${suite}/${file} COPYONLY)
  endforeach()
endfunction()

add_subdirectory(kernels)
add_subdirectory(support)
add_subdirectory(hip)
if(UNDERSTUDY_HAS_UR)
  add_subdirectory(ur)
endif()
add_subdirectory(mpl)
add_subdirectory(hardware)

if(UNDERSTUDY_TESTS)
  add_test(NAME conformance.other_releases COMMAND understudy check --rocm 5 --rocm 7 --seed 1)
  add_test(NAME conformance.sweep COMMAND understudy check --sweep)
  set_tests_properties(conformance.other_releases conformance.sweep PROPERTIES
                       LABELS "mock;uninstrumented" PROCESSORS 2)
endif()
