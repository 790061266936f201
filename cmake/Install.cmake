# An install has the layout of the build folder, so the program finds its parts in the same way.
# Component `local` is Intel's binaries, which a user may copy for themselves and no tarball holds.

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME understudy)
set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(staging ${PROJECT_BINARY_DIR}/package)
set(own lib/understudy)

# Installs every program and shared library that is made under these source folders.
function(understudy_install_binaries)
  understudy_targets_under(targets ${ARGN})
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
      get_target_property(folder ${target} RUNTIME_OUTPUT_DIRECTORY)
    elseif(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      get_target_property(folder ${target} LIBRARY_OUTPUT_DIRECTORY)
    else()
      continue()
    endif()
    file(RELATIVE_PATH destination ${PROJECT_BINARY_DIR} ${folder})
    set(run_path $ORIGIN)
    if(target STREQUAL ur_adapter_hip)
      # lib/ is on the run path of every test, where it would be taken for the user's own.
      set(destination ${own}/adapters)
      list(APPEND run_path $ORIGIN/../umf ${outside_umf})
    endif()
    string(REGEX MATCH "^${own}/abi[0-9]+/" copy "${destination}")  # whose own parts come first
    foreach(libraries ${copy}lib lib ${own}/hip ${own}/libraries/lib)
      cmake_path(RELATIVE_PATH libraries BASE_DIRECTORY ${destination})
      list(APPEND run_path $ORIGIN/${libraries})
    endforeach()
    if(target MATCHES "^(understudy_core|hip[0-9]+_mock)$")
      list(APPEND run_path $ORIGIN/../../libraries/lib)  # from their links in a ROCm-shaped folder
    endif()
    if(target MATCHES "^ur_adapter_hip_abi")
      list(APPEND run_path $ORIGIN/../../umf ${outside_umf})
    endif()
    list(REMOVE_ITEM run_path $ORIGIN/.)
    list(REMOVE_DUPLICATES run_path)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "${run_path}")
    install(TARGETS ${target} DESTINATION ${destination})
  endforeach()
endfunction()

function(understudy_install_link link target)
  cmake_path(GET link PARENT_PATH folder)
  file(MAKE_DIRECTORY ${staging}/links/${folder})
  file(CREATE_LINK ${target} ${staging}/links/${link} SYMBOLIC)
  install(FILES ${staging}/links/${link} DESTINATION ${folder})
endfunction()

function(understudy_install_template name destination)
  configure_file(${templates}/${name}.in ${staging}/${name} @ONLY)
  install(FILES ${staging}/${name} DESTINATION ${destination})
endfunction()

# What scripts/setup downloaded goes away with the checkout, so it is copied. A user's own stays.
if(UNDERSTUDY_HAS_UMF)
  get_target_property(umf_library umf IMPORTED_LOCATION)
  cmake_path(GET umf_library PARENT_PATH outside_umf)
  cmake_path(IS_PREFIX UNDERSTUDY_DEPS ${umf_library} is_download)
  if(is_download)
    set(outside_umf "")
    cmake_path(GET umf_library PARENT_PATH folder)
    install(DIRECTORY ${folder}/ DESTINATION ${own}/umf COMPONENT local)
  endif()
endif()
if(EXISTS ${UNDERSTUDY_LIBRARIES}/.complete)
  install(DIRECTORY ${UNDERSTUDY_LIBRARIES}/ DESTINATION ${own}/libraries USE_SOURCE_PERMISSIONS)
endif()

understudy_install_binaries(harness mocks adapters conformance real-device)
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/understudy DESTINATION libexec
        FILES_MATCHING PATTERN *.subject PATTERN suite-ur.subject EXCLUDE)
if(UNDERSTUDY_HAS_UR)
  file(GENERATE OUTPUT ${staging}/suite-ur.subject CONTENT ../../${own}/adapters/libur_adapter_hip.so.0)
  install(FILES ${staging}/suite-ur.subject DESTINATION libexec/understudy)
endif()
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/understudy/kernels DESTINATION libexec/understudy)
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/understudy/shims DESTINATION libexec/understudy)
# Not the headers of suites, whose libraries are not installed.
install(DIRECTORY harness/include/ DESTINATION include
        REGEX "/(adapter_library|blame|case|code_object|ur_subject)\\.hpp$" EXCLUDE)
install(DIRECTORY adapters/mpl/include/ adapters/hardware/include/ DESTINATION include)
install(DIRECTORY scripts/ci scripts/coverage fixtures/expectations fixtures/machines DESTINATION share/understudy
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs examples DESTINATION share/doc/understudy)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/understudy)

# It is compiled with a program's own GoogleTest.
install(FILES harness/runtime/test_support/gtest_glue.cpp DESTINATION ${own})

# A folder shaped like an install of ROCm, with the simulator as its runtime.
function(understudy_install_rocm hip_abi folder)
  set(hip_version ${UNDERSTUDY_HIP${hip_abi}_VERSION})
  set(include ${UNDERSTUDY_HIP${hip_abi}_INCLUDE})
  set(staging ${staging}/${folder})
  install(DIRECTORY ${include}/hip DESTINATION ${folder}/include)
  install(FILES ${include}/../copyright DESTINATION ${folder} OPTIONAL)
  install(FILES ${UNDERSTUDY_GENERATED}/hip${hip_abi}/understudy/hip.hpp DESTINATION ${folder}/hooks/understudy)
  understudy_install_link(${folder}/lib/libamdhip64.so libamdhip64.so.${hip_abi})
  understudy_install_link(${folder}/lib/libamdhip64.so.${hip_abi} ../../hip/libamdhip64.so.${hip_abi})
  understudy_install_link(${folder}/lib/libunderstudy.so.0 ../../../libunderstudy.so.0)
  understudy_install_template(hip-config.cmake ${folder}/lib/cmake/hip)
  write_basic_package_version_file(${staging}/hip-config-version.cmake VERSION ${hip_version}
                                   COMPATIBILITY SameMajorVersion)
  install(FILES ${staging}/hip-config-version.cmake DESTINATION ${folder}/lib/cmake/hip)
endfunction()

set(hip_abi ${UNDERSTUDY_HIP_ABI})
foreach(abi IN LISTS UNDERSTUDY_HIP_ABIS)
  if(abi EQUAL hip_abi)
    understudy_install_rocm(${abi} ${own}/rocm)
    understudy_install_link(${own}/rocm${abi} rocm)
  else()
    understudy_install_rocm(${abi} ${own}/rocm${abi})
  endif()
endforeach()
install(FILES ${UNDERSTUDY_GENERATED}/hip${hip_abi}/understudy/hip.hpp DESTINATION include/understudy)
understudy_install_template(understudy-hip-mock.pc lib/pkgconfig)

# The suite for other UR headers is built from these sources.
set(source share/understudy/source)
install(DIRECTORY adapters cmake conformance fixtures harness mocks real-device scripts DESTINATION ${source}
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE PATTERN record EXCLUDE)
install(FILES CMakeLists.txt DESTINATION ${source})
understudy_install_link(libexec/understudy/build-suite ../../${source}/scripts/build-suite)

# A build has the same, for Tensile's descriptor and for that script.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/understudy)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/build-suite ${PROJECT_BINARY_DIR}/libexec/understudy/build-suite SYMBOLIC)
foreach(abi IN LISTS UNDERSTUDY_HIP_ABIS)
  set(folder ${PROJECT_BINARY_DIR}/${own}/rocm${abi})
  file(MAKE_DIRECTORY ${folder}/include ${folder}/lib)
  file(CREATE_LINK ${UNDERSTUDY_HIP${abi}_INCLUDE}/hip ${folder}/include/hip SYMBOLIC)
  file(CREATE_LINK ../../hip/libamdhip64.so.${abi} ${folder}/lib/libamdhip64.so.${abi} SYMBOLIC)
endforeach()
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/${own}/rocm)
file(CREATE_LINK rocm${hip_abi} ${PROJECT_BINARY_DIR}/${own}/rocm SYMBOLIC)
if(EXISTS ${UNDERSTUDY_LIBRARIES}/.complete)
  file(CREATE_LINK ${UNDERSTUDY_LIBRARIES} ${PROJECT_BINARY_DIR}/${own}/libraries SYMBOLIC)
endif()

if(UNDERSTUDY_HAS_UR)
  # The bindings hold for these very headers, so they travel together.
  file(GLOB ur_headers ${UNDERSTUDY_UR_INCLUDE}/ur_*)
  file(RELATIVE_PATH ur_subfolder ${UNDERSTUDY_UR_ROOT}/include ${UNDERSTUDY_UR_INCLUDE})
  install(FILES ${ur_headers} DESTINATION ${own}/ur/include/${ur_subfolder})
  install(FILES ${UNDERSTUDY_GENERATED}/ur/generated/ur_features.h
                ${UNDERSTUDY_GENERATED}/ur/generated/ur_renames.hpp DESTINATION ${own}/ur/include/generated)
  install(FILES ${UNDERSTUDY_GENERATED}/ur/understudy/ur_handle.hpp DESTINATION ${own}/ur/include/understudy)
  install(FILES ${UNDERSTUDY_GENERATED}/ur/understudy/ur.hpp DESTINATION include/understudy)
  install(FILES ${UNDERSTUDY_GENERATED}/ur/ur_adapter.map DESTINATION ${own})
  install(TARGETS understudy_ur_tables DESTINATION ${own})
  install(DIRECTORY mocks/ur/include/understudy DESTINATION include)
  install(FILES mocks/ur/include/ur_mock_helpers.hpp DESTINATION ${own}/ur/include)
  understudy_install_template(understudy-ur-mock.pc lib/pkgconfig)
endif()

set(outside_sycl "")
if(TARGET sycl_mock)
  install(FILES mocks/ur/sycl/main.cpp mocks/ur/sycl/fresh_processes.hpp DESTINATION ${own}/sycl_main)
  install(DIRECTORY mocks/ur/sycl/include/ DESTINATION ${own}/ur/include)
  cmake_path(IS_PREFIX UNDERSTUDY_DEPS ${UNDERSTUDY_UR_ROOT} is_download)
  if(is_download)
    install(DIRECTORY ${UNDERSTUDY_UR_ROOT}/include ${UNDERSTUDY_UR_ROOT}/lib DESTINATION ${own}/sycl
            COMPONENT local)
  else()
    set(outside_sycl ${UNDERSTUDY_UR_ROOT})
  endif()
endif()

understudy_install_template(UnderstudyConfig.cmake lib/cmake/Understudy)
# A program written for one release works with every later one.
write_basic_package_version_file(${staging}/UnderstudyConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${staging}/UnderstudyConfigVersion.cmake cmake/Conformance.cmake
        DESTINATION lib/cmake/Understudy)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME understudy-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};Understudy;understudy;/")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
