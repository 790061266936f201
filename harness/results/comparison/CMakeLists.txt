set(differences_file ${PROJECT_SOURCE_DIR}/fixtures/platform-differences.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${differences_file})
file(READ ${differences_file} differences)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/platform_differences.inc
     CONTENT "R\"toml(@differences@)toml\"\n" @ONLY)

add_library(understudy_differences STATIC differences.cpp)
target_include_directories(understudy_differences PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(understudy_differences PUBLIC understudy_core PRIVATE PkgConfig::tomlplusplus)

add_library(understudy_comparison STATIC comparison.cpp text.cpp tiers.cpp)
target_link_libraries(understudy_comparison PUBLIC understudy_differences understudy_results
                      PRIVATE fmt::fmt)
