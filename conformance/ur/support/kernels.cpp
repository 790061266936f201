#include "conformance/ur/support/kernels.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <understudy/code_object.hpp>

#include "conformance/support/platform.hpp"
#include "conformance/ur/support/ptx_kernels.hpp"

namespace understudy::conformance::ur {
namespace {

void store(KernelLaunch& launch, const void* bytes, std::size_t size) {
  const auto to = launch.write(launch.argument<std::uint8_t*>(0), size);
  std::copy_n(static_cast<const std::uint8_t*>(bytes), to.size(), to.begin());
}

void add(KernelLaunch& launch) {
  for (std::uint8_t& byte :
       launch.write(launch.argument<std::uint8_t*>(0), launch.argument<std::uint32_t>(1))) {
    byte += launch.argument<std::uint32_t>(2);
  }
}

void copy(KernelLaunch& launch) {
  const auto from =
      launch.read(launch.argument<const std::uint8_t*>(1), launch.argument<std::uint32_t>(2));
  if (!from.empty()) store(launch, from.data(), from.size());
}

void report_launch(KernelLaunch& launch) {
  const LaunchReport report{launch.grid_blocks(), launch.block_threads(), launch.device()};
  store(launch, &report, sizeof report);
}

void report_values(KernelLaunch& launch) {
  std::vector<std::byte> values;
  for (std::size_t index = 1; index <= 5; ++index) {
    const auto bytes = launch.argument_bytes(index);
    values.insert(values.end(), bytes.begin(), bytes.end());
  }
  store(launch, values.data(), values.size());
}

void report_locals(KernelLaunch& launch) {
  const std::array report{launch.argument<std::uint32_t>(1), launch.argument<std::uint32_t>(3),
                          static_cast<std::uint32_t>(launch.shared_bytes())};
  store(launch, report.data(), sizeof report);
}

// SYCL's compiler gives a kernel a twin, which takes the global offset as a last argument.
void report_no_offset(KernelLaunch& launch) {
  const std::array<std::uint32_t, 3> zeros{};
  store(launch, zeros.data(), sizeof zeros);
}

void report_offset(KernelLaunch& launch) {
  store(launch, launch.argument_bytes(1).data(), launch.argument_bytes(1).size());
}

Bytes write_binary(const std::string& architecture) {
  code_object::CodeObject object{.target = architecture};
  const auto define = [&](const char* name, KernelBody body,
                          const std::vector<std::uint32_t>& sizes) {
    object.kernels.push_back({.name = name, .arguments = code_object::packed_arguments(sizes)});
    cases::set_kernel_body(name, std::move(body));
  };
  define("add", add, {8, 4, 4});
  define("copy", copy, {8, 8, 4});
  define("report_launch", report_launch, {8});
  define("report_values", report_values, {8, 1, 8, 2, 24, 8});
  define("report_locals", report_locals, {8, 4, 4, 4});
  define("report_offset", report_no_offset, {8});
  define("report_offset_with_offset", report_offset, {8, 12});
  object.globals.push_back({.name = global_name, .size_bytes = global_size});
  const std::vector<std::byte> image = code_object::write_elf(object);
  return bytes_at(image.data(), image.size());
}

Bytes write_ptx(int ordinal) {
  const std::string text = ptx_program(ordinal);
  return bytes_at(text.c_str(), text.size() + 1);
}

const Bytes& lasting_binary(Device device) {
  demand(kernels());
  static std::mutex mutex;
  static std::map<int, Bytes> binaries;
  const int ordinal = ordinal_of(device);
  const std::string architecture = hip().device_facts(ordinal).architecture;
  const std::lock_guard lock(mutex);
  Bytes& binary = binaries[ordinal];
  if (binary.empty()) binary = on_nvidia() ? write_ptx(ordinal) : write_binary(architecture);
  return binary;
}

}  // namespace

Need kernels() {
  return {(simulator().met || on_nvidia()) && has_hip(), "a kernel compiled for this device"};
}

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
