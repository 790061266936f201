# Loading the adapter, and following the calls of a case.
add_library(ur_case_calls STATIC subject/calls.cpp subject/held_handles.cpp subject/queue_audit.cpp)
target_link_libraries(ur_case_calls PUBLIC ur_subject understudy_runner)
understudy_hide_frames(support/families.cpp)

# What <understudy/conformance.hpp> declares, and a main. The probe is compiled with each program,
# on the headers of its HIP.
add_library(ur_case_support STATIC
  main.cpp
  support/bench.cpp support/bytes.cpp support/controls.cpp support/families.cpp support/handles.cpp
  support/images.cpp support/info.cpp support/kernels.cpp support/machine.cpp support/native.cpp
  support/recording.cpp support/results.cpp)
understudy_compile_quickly(ur_case_support)
add_dependencies(ur_case_support suite_kernels)
target_include_directories(ur_case_support PUBLIC include)
target_link_libraries(ur_case_support PUBLIC ur_case_calls PRIVATE hip${UNDERSTUDY_HIP_ABI}_headers)

understudy_add_built_in_suite(ur
  SOURCES
    cases/buffer.cpp cases/command.cpp cases/command_buffer.cpp cases/command_buffer_update.cpp
    cases/context.cpp cases/device.cpp cases/event.cpp
    cases/info.cpp cases/interop.cpp cases/kernel.cpp cases/kernel_arguments.cpp
    cases/lifetime.cpp cases/loader.cpp cases/migration.cpp
    cases/optional.cpp cases/p2p.cpp cases/platform.cpp cases/pool.cpp cases/program.cpp
    cases/queue.cpp cases/random.cpp cases/sampler.cpp cases/sub_buffer.cpp cases/threads.cpp
    cases/transfer.cpp cases/usm.cpp
    cases/features/bindless.cpp cases/features/graph.cpp cases/features/hints.cpp cases/features/image.cpp
    cases/features/queued_allocation.cpp cases/features/sharing.cpp cases/features/virtual_memory.cpp
    random/player.cpp random/sequence.cpp
  HIP_SOURCES probe/hip_probe.cpp
  LINK ur_case_support
  SUBJECT ur_adapter_hip)
