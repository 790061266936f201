set(sources
  host/pageable_test.cpp
  host/sleeps_test.cpp
  memory/advice_test.cpp
  memory/allocation_test.cpp
  memory/arrays_test.cpp
  memory/copies_test.cpp
  memory/fills_test.cpp
  memory/host_access_test.cpp
  memory/ipc_test.cpp
  memory/no_peer_access_test.cpp
  memory/out_of_bounds_test.cpp
  memory/pointers_test.cpp
  memory/pool_reuse_test.cpp
  memory/pools_test.cpp
  memory/registration_test.cpp
  memory/virtual_memory_test.cpp
  streams/capture_test.cpp
  streams/deadlock_test.cpp
  streams/events_test.cpp
  streams/graphs_test.cpp
  streams/open_waits_test.cpp
  streams/streams_test.cpp
  streams/values_test.cpp
  watch/host_race_test.cpp
)

simulator_helper(partner)
understudy_test(simulator SOURCES ${sources} LINK ${simulator_test_libraries} DEPENDS simulator_partner)
understudy_test(simulator_threads SOURCES threads_test.cpp LINK ${simulator_test_libraries} LABELS threads)

simulator_helper(program)
understudy_python_test(simulator.programs test_programs.py ARGUMENTS Exit Suppressions Trace)
understudy_python_test(simulator.footprint test_programs.py ARGUMENTS Footprint LABELS uninstrumented)

simulator_helper(run/runs)
understudy_python_test(simulator.runs run/test_runs.py ARGUMENTS Processes Lifetimes NothingIsDropped Seeds)
understudy_python_test(simulator.tools run/test_runs.py ARGUMENTS Tools LABELS uninstrumented)
