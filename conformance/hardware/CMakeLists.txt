understudy_ship_shim(hardware calls.hpp shim.cpp)
understudy_add_built_in_suite(hardware
  SOURCES main.cpp subject.cpp architectures.cpp devices.cpp names.cpp properties.cpp
  LINK conformance_support hip_hardware ${CMAKE_DL_LIBS}
  SUBJECT hip_hardware)
