# The adapter once more, built as if from the headers on each side of its version gate.
foreach(version 50220729 50220730)
  understudy_test(hardware_headers_${version}
    SOURCES header_gate_test.cpp ${PROJECT_SOURCE_DIR}/adapters/hardware/architecture.cpp
            ${PROJECT_SOURCE_DIR}/adapters/hardware/descriptor.cpp
    LINK adapter_platform understudy_core)
  set(target hardware_headers_${version}_test)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/adapters/hardware/include)
  # The first is hip_version.h's include guard.
  target_compile_definitions(${target} PRIVATE HIP_VERSION_H HIP_VERSION=${version})
endforeach()
