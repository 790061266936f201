#include "conformance/ur/support/kernels.hpp"

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "conformance/support/platform.hpp"

namespace understudy::conformance::ur {
namespace {

/// Empty where none was built.
Bytes read_binary(const std::string& processor) {
  std::ifstream file(cases::kernels_folder() / (on_nvidia() ? "nvidia.ptx" : processor + ".hsaco"),
                     std::ios::binary);
  Bytes binary(std::istreambuf_iterator<char>(file), {});
  if (on_nvidia() && !binary.empty()) binary.push_back(0);
  return binary;
}

const Bytes& lasting_binary(Device device) {
  demand(kernels());
  static std::mutex mutex;
  static std::map<std::string, Bytes> binaries;
  const std::string architecture = hip().device_facts(ordinal_of(device)).architecture;
  // The simulator runs gfx90a's code on a machine that was captured from NVIDIA's GPU.
  const std::string processor =
      architecture.starts_with("sm_") ? "gfx90a" : architecture.substr(0, architecture.find(':'));
  demand(cases::machine_code(processor));
  const std::lock_guard lock(mutex);
  Bytes& binary = binaries[processor];
  if (binary.empty()) binary = read_binary(processor);
  demand({!binary.empty(), "kernels that were compiled for " + processor});
  return binary;
}

}  // namespace

Need kernels() { return {has_hip(), "a kernel compiled for this device"}; }

Bytes program_binary(Device device) { return lasting_binary(device); }

Program make_program(ur_context_handle_t context, Device device,
                     std::vector<ur_program_metadata_t> metadata, const Bytes* binary) {
  if (binary == nullptr) binary = &lasting_binary(device);
  std::size_t size = binary->size();
  const std::uint8_t* data = binary->data();
  const ur_program_properties_t properties{UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, nullptr,
                                           static_cast<std::uint32_t>(metadata.size()),
                                           metadata.data()};
  Program program;
  MUST(urProgramCreateWithBinary(context, 1, &device, &size, &data,
                                 metadata.empty() ? nullptr : &properties, program.out()));
  return program;
}

Program built_program(ur_context_handle_t context, Device device) {
  Program program = make_program(context, device);
  MUST(urProgramBuild(context, program, nullptr));
  return program;
}

Kernel make_kernel(ur_program_handle_t program, const char* name) {
  Kernel kernel;
  MUST(urKernelCreate(program, name, kernel.out()));
  return kernel;
}

BuiltKernel::BuiltKernel(ur_context_handle_t context, Device device, const char* name)
    : program(built_program(context, device)), kernel(make_kernel(program, name)) {}

BuiltKernel::BuiltKernel(const Bench& bench, const char* name)
    : BuiltKernel(bench.context, bench.device, name) {}

KernelArgument value_argument(const Bytes& value) {
  return {.kind = KernelArgument::Kind::value, .value = value};
}

KernelArgument value_argument(std::uint32_t value) {
  return value_argument(bytes_at(&value, sizeof value));
}

KernelArgument pointer_argument(const void* pointer) {
  return {.kind = KernelArgument::Kind::pointer, .pointer = pointer};
}

KernelArgument buffer_argument(ur_mem_handle_t buffer, ur_mem_flags_t access) {
  return {.kind = KernelArgument::Kind::buffer, .buffer = buffer, .access = access};
}

KernelArgument local_argument(std::size_t size) {
  return {.kind = KernelArgument::Kind::local, .local_bytes = size};
}

Event launch(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
             const std::vector<KernelArgument>& arguments, const Range& range,
             const WaitList& waits) {
  Event done;
  MUST(enqueue_kernel(queue, kernel, arguments, range, waits, done.out()));
  flush(queue);
  return done;
}

Event launch_add(ur_queue_handle_t queue, ur_kernel_handle_t kernel, const KernelArgument& data,
                 std::size_t size, std::uint32_t amount, const WaitList& waits) {
  return launch(queue, kernel, {data, value_argument(size), value_argument(amount)}, {{size}},
                waits);
}

}  // namespace understudy::conformance::ur
