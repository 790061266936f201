#pragma once

// The suite's one program, which is built from conformance/kernels/kernels.hip.

#include <array>

#include "conformance/ur/support/bench.hpp"
#include "conformance/ur/support/ur_release.hpp"

namespace understudy::conformance::ur {

struct LaunchReport {
  std::array<std::uint32_t, 3> groups;
  std::array<std::uint32_t, 3> group_size;
  const void* anchor;  // a variable of the program, on the device that ran the kernel
};

/// The offsets of two local arguments, and the size of all local memory.
using LocalsReport = std::array<std::uint32_t, 3>;

inline constexpr const char* global_name = "table";
inline constexpr std::size_t global_size = 64;

Need kernels();

/// For this device's architecture. Skips the case where there is none.
Bytes program_binary(Device device);

/// Not yet built. The binary stays alive, unless the caller gives one of its own.
Program make_program(ur_context_handle_t context, Device device,
                     std::vector<ur_program_metadata_t> metadata = {},
                     const Bytes* binary = nullptr);
Program built_program(ur_context_handle_t context, Device device);
Kernel make_kernel(ur_program_handle_t program, const char* name);

/// A kernel with the program that it came from.
struct BuiltKernel {
  BuiltKernel(ur_context_handle_t context, Device device, const char* name);
  BuiltKernel(const Bench& bench, const char* name);
  operator ur_kernel_handle_t() const { return kernel; }

  Program program;
  Kernel kernel;
};

KernelArgument value_argument(const Bytes& value);
KernelArgument value_argument(std::uint32_t value);
KernelArgument pointer_argument(const void* pointer);
KernelArgument buffer_argument(ur_mem_handle_t buffer,
                               ur_mem_flags_t access = UR_MEM_FLAG_READ_WRITE);
KernelArgument local_argument(std::size_t size);

Event launch(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
             const std::vector<KernelArgument>& arguments, const Range& range,
             const WaitList& waits = {});
Event launch_add(ur_queue_handle_t queue, ur_kernel_handle_t kernel, const KernelArgument& data,
                 std::size_t size, std::uint32_t amount, const WaitList& waits = {});

}  // namespace understudy::conformance::ur
