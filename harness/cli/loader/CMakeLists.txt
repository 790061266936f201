# It is loaded into every process of a run, before any sanitizer's runtime, so it is plain C.
add_library(understudy_loader MODULE audit.c gtest_events.c)
set_target_properties(understudy_loader PROPERTIES PREFIX "" OUTPUT_NAME loader
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/understudy)
target_include_directories(understudy_loader PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(understudy_loader PRIVATE _GNU_SOURCE UNDERSTUDY_DEFAULT_ABI=${UNDERSTUDY_HIP_ABI})
target_compile_options(understudy_loader PRIVATE -fno-sanitize=all)
target_link_options(understudy_loader PRIVATE -fno-sanitize=all)
