# The simulated machine. Each libamdhip64 holds its own copy of it.
add_library(understudy_machine STATIC
  lock.cpp
  machine.cpp
  objects.cpp
  simulation.cpp
  host/buffers.cpp
  host/heap.cpp
  host/imports.cpp
  host/pageable.cpp
  host/signals.cpp
  host/sleeps.cpp
  host/threads.cpp
  kernels/loaded_code.cpp
  kernels/running_kernel.cpp
  kernels/value_wait.cpp
  memory/access_checks.cpp
  memory/address_index.cpp
  memory/advice.cpp
  memory/arena.cpp
  memory/backing.cpp
  memory/memory.cpp
  memory/pools.cpp
  memory/reserved_ranges.cpp
  memory/shared_file.cpp
  run/budgets.cpp
  run/run_file.cpp
  run/shared_work.cpp
  streams/deadlocks.cpp
  streams/event.cpp
  streams/host_code.cpp
  streams/open_waits.cpp
  streams/operation.cpp
  streams/scheduler.cpp
  streams/threads.cpp
  streams/timeline.cpp
  watch/cpu.cpp
  watch/page_guard.cpp
  watch/watch.cpp
)
set_target_properties(understudy_machine PROPERTIES CXX_VISIBILITY_PRESET hidden)
# Without the PLT, a call of `read` could go through the program's stub for it, and so back to ours.
target_compile_options(understudy_machine PRIVATE -fplt)
target_link_libraries(understudy_machine PUBLIC understudy_checker
                      PRIVATE understudy_gpu lib::elf lib::fmt Threads::Threads)
# Before glibc 2.34 it has `timer_create`, whose weak use would otherwise get the oldest version.
target_link_libraries(understudy_machine PRIVATE -Wl,--push-state,--no-as-needed,-lrt,--pop-state)
