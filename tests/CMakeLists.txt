# The downloaded clang that compiles the suites' kernels lacks the offload bundler.
find_program(UNDERSTUDY_HIP_CLANG NAMES clang-19 amdclang)

# scripts/clients builds these. They are a target so that the linter knows their flags.
file(GLOB client_programs ${PROJECT_SOURCE_DIR}/scripts/lib/clients/*.cpp)
add_library(client_programs OBJECT EXCLUDE_FROM_ALL ${client_programs})
set_target_properties(client_programs PROPERTIES UNITY_BUILD OFF)

add_subdirectory(project)
add_subdirectory(harness)
add_subdirectory(mocks)
add_subdirectory(scripts/ci)
add_subdirectory(scripts/coverage)
add_subdirectory(adapters)
add_subdirectory(real-device)
add_subdirectory(conformance)
add_subdirectory(fuzz)
add_subdirectory(package)
add_subdirectory(manual)
add_subdirectory(examples)
