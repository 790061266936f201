#include <algorithm>

#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/program/program.hpp"

namespace understudy::adapters::ur_hip {
namespace {

template <class Projection>
auto for_each_image(const Program& program, Projection project) {
  std::vector<std::invoke_result_t<Projection, const Image&>> values(program.images().size());
  std::ranges::transform(program.images(), values.begin(), project);
  return values;
}

/// The value is an array of the caller's buffers, in which a null one is skipped.
void copy_binaries(const Program& program, const Reply& reply) {
  auto* destination = static_cast<char**>(reply.reserve(program.images().size() * sizeof(char*)));
  if (destination == nullptr) return;
  for (const Image& image : program.images()) {
    if (*destination != nullptr) std::ranges::copy(image.bytes, *destination);
    ++destination;
  }
}

const Signatures& kernels_of(const Program& program) {
  const std::optional<Signatures>& signatures = program.images().front().signatures;
  if (!signatures) unsupported_query();
  return *signatures;
}

std::string kernel_names(const Program& program) {
  std::string names;
  for (const auto& [name, signature] : kernels_of(program)) {
    if (!names.empty()) names += ';';
    names += name;
  }
  return names;
}

void answer(const Program& program, ur_program_info_t query, const Reply& reply) {
  switch (query) {
    case UR_PROGRAM_INFO_REFERENCE_COUNT:
      return reply.value<uint32_t>(program.references());
    case UR_PROGRAM_INFO_CONTEXT:
      return reply.value<ur_context_handle_t>(program.context().handle());
    case UR_PROGRAM_INFO_NUM_DEVICES:
      return reply.value<uint32_t>(program.images().size());
    case UR_PROGRAM_INFO_DEVICES:
      return reply.array(
          for_each_image(program, [](const Image& image) { return image.device->handle(); }));
    case UR_PROGRAM_INFO_IL:
      return reply.bytes(nullptr, 0);
    case UR_PROGRAM_INFO_BINARY_SIZES:
      return reply.array(
          for_each_image(program, [](const Image& image) { return image.bytes.size(); }));
    case UR_PROGRAM_INFO_BINARIES:
      return copy_binaries(program, reply);
    case UR_PROGRAM_INFO_NUM_KERNELS:
      return reply.value<size_t>(kernels_of(program).size());
    case UR_PROGRAM_INFO_KERNEL_NAMES:
      return reply.text(kernel_names(program));
    default:
      unknown_query();
  }
}

BuildState state_on(const Program& program, const Device& device) {
  const bool has_image = std::ranges::count(program.images(), &device, &Image::device) != 0;
  return has_image ? program.build_state() : BuildState{.binary_type = UR_PROGRAM_BINARY_TYPE_NONE};
}

void answer(const BuildState& state, ur_program_build_info_t query, const Reply& reply) {
  switch (query) {
    case UR_PROGRAM_BUILD_INFO_STATUS:
      return reply.value<ur_program_build_status_t>(state.status);
    case UR_PROGRAM_BUILD_INFO_OPTIONS:
      return reply.text(state.options);
    case UR_PROGRAM_BUILD_INFO_LOG:
      return reply.text(state.log);
    case UR_PROGRAM_BUILD_INFO_BINARY_TYPE:
      return reply.value<ur_program_binary_type_t>(state.binary_type);
    default:
      unknown_query();
  }
}

}  // namespace

extern "C" {

ur_result_t urProgramGetInfo(ur_program_handle_t program, ur_program_info_t query, size_t capacity,
                             void* value, size_t* size) {
  return guarded([&] { answer(Program::of(program), query, {capacity, value, size}); });
}

ur_result_t urProgramGetBuildInfo(ur_program_handle_t program, ur_device_handle_t device,
                                  ur_program_build_info_t query, size_t capacity, void* value,
                                  size_t* size) {
  return guarded([&] {
    answer(state_on(Program::of(program), Device::of(device)), query, {capacity, value, size});
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
