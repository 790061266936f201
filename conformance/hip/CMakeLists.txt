understudy_add_built_in_suite(hip
  SOURCES main.cpp answers.cpp
          allocation.cpp attributes.cpp copies.cpp devices.cpp errors.cpp events.cpp fills.cpp
          findings.cpp graphs.cpp host_memory.cpp ipc.cpp managed.cpp peers.cpp pitched.cpp
          pointers.cpp pools.cpp streams.cpp visibility.cpp
  LINK conformance_support)
