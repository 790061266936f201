# The downloaded clang that compiles the suites' kernels lacks the offload bundler.
find_program(UNDERSTUDY_HIP_CLANG NAMES clang-19 amdclang)

# scripts/clients builds these. They are targets so that the linter knows their flags.
foreach(name sgemm solve transform)
  add_library(client_${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/scripts/lib/clients/${name}.cpp)
endforeach()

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
