understudy_add_built_in_suite(hip
  SOURCES main.cpp answers.cpp
          allocation.cpp arrays.cpp attributes.cpp capture.cpp copies.cpp devices.cpp errors.cpp
          events.cpp fills.cpp findings.cpp graph_changes.cpp graphs.cpp host_memory.cpp ipc.cpp
          managed.cpp peers.cpp pitched.cpp pointers.cpp pools.cpp stream_values.cpp streams.cpp
          virtual_memory.cpp visibility.cpp
  LINK conformance_support)
