# The libraries that scripts/setup installs from the distribution.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

# A folder that the user names with -DNAME or in the environment. It is read at every configure,
# so unsetting the variable goes back to the default.
function(understudy_root_setting name result)
  set(root "${${name}}")
  if(NOT root)
    set(root "$ENV{${name}}")
  endif()
  if(root)
    cmake_path(ABSOLUTE_PATH root BASE_DIRECTORY ${PROJECT_SOURCE_DIR} NORMALIZE)
    string(REGEX REPLACE "(.)/$" "\\1" root "${root}")
  endif()
  set(${result} "${root}" PARENT_SCOPE)
endfunction()
