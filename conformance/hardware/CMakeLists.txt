understudy_add_suite(hardware SOURCES main.cpp devices.cpp properties.cpp
                     LINK conformance_support hip_hardware SUBJECT hip_hardware)
