#pragma once

// All that the cases must know about how releases of Unified Runtime differ. The version number
// does not tell them apart, so each choice asks what the header has.

#include <ur_api.h>

#include <tuple>
#include <vector>

#include "conformance/ur/support/handles.hpp"
#include "generated/ur_features.h"
#include "generated/ur_renames.hpp"

namespace understudy::conformance::ur {

using Backend = std::remove_const_t<decltype(UR_ADAPTER_BACKEND_HIP)>;

#ifdef UNDERSTUDY_UR_HAS_ur_backend_t
inline constexpr bool loader_dispatches_by_handle = true;
#else
inline constexpr bool loader_dispatches_by_handle = false;  // it wraps each handle
#endif

#ifdef UNDERSTUDY_UR_HAS_ur_exp_program_flags_t
#define UR_ONE_DEVICE(device) 1, &(device), 0
#else
#define UR_ONE_DEVICE(device) 1, &(device)
#endif

inline ur_result_t build_for(Device device, ur_program_handle_t program) {
  return urProgramBuildExp(program, UR_ONE_DEVICE(device), nullptr);
}

inline ur_result_t compile_for(Device device, ur_program_handle_t program) {
  return urProgramCompileExp(program, UR_ONE_DEVICE(device), nullptr);
}

inline ur_result_t link_for(Device device, ur_context_handle_t context, ur_program_handle_t program,
                            ur_program_handle_t* linked) {
  return urProgramLinkExp(context, UR_ONE_DEVICE(device), 1, &program, nullptr, linked);
}

#undef UR_ONE_DEVICE

/// Releases spell this flag of ur_exp_enqueue_ext_flags_t differently.
inline constexpr ur_exp_enqueue_ext_flags_t low_power_events = UR_BIT(11);

struct KernelArgument {
  enum class Kind : std::uint8_t { value, pointer, buffer, local, sampler };

  Kind kind;
  Bytes value = {};
  const void* pointer = nullptr;
  ur_mem_handle_t buffer = nullptr;
  ur_mem_flags_t access = 0;  // 0: the caller does not say
  std::size_t local_bytes = 0;
  ur_sampler_handle_t sampler = nullptr;
};

struct Range {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local = {};   // empty: the adapter chooses
  std::vector<std::size_t> offset = {};  // empty: zeros

  /// The number of dimensions, as many offsets, and the local sizes or null.
  [[nodiscard]] auto as_parameters() const {
    std::vector<std::size_t> padded = offset;
    padded.resize(global.size());
    return std::tuple(static_cast<std::uint32_t>(global.size()), padded,
                      local.empty() ? nullptr : local.data());
  }
};

#ifdef UNDERSTUDY_UR_HAS_urEnqueueKernelLaunch

inline ur_result_t set_argument(ur_kernel_handle_t kernel, std::uint32_t index,
                                const KernelArgument& argument) {
  const ur_kernel_arg_mem_obj_properties_t access{UR_STRUCTURE_TYPE_KERNEL_ARG_MEM_OBJ_PROPERTIES,
                                                  nullptr, argument.access};
  switch (argument.kind) {
    case KernelArgument::Kind::value:
      return urKernelSetArgValue(kernel, index, argument.value.size(), nullptr,
                                 argument.value.data());
    case KernelArgument::Kind::pointer:
      return urKernelSetArgPointer(kernel, index, nullptr, argument.pointer);
    case KernelArgument::Kind::buffer:
      return urKernelSetArgMemObj(kernel, index, argument.access == 0 ? nullptr : &access,
                                  argument.buffer);
    case KernelArgument::Kind::sampler:
      return urKernelSetArgSampler(kernel, index, nullptr, argument.sampler);
    default:
      return urKernelSetArgLocal(kernel, index, argument.local_bytes, nullptr);
  }
}

/// Last to first, since no order is prescribed.
inline ur_result_t set_arguments(ur_kernel_handle_t kernel,
                                 const std::vector<KernelArgument>& arguments) {
  for (std::uint32_t index = arguments.size(); index-- > 0;) {
    const ur_result_t result = set_argument(kernel, index, arguments[index]);
    if (result != UR_RESULT_SUCCESS) return result;
  }
  return UR_RESULT_SUCCESS;
}

#else

inline ur_exp_kernel_arg_properties_t described(std::uint32_t index,
                                                const KernelArgument& argument) {
  ur_exp_kernel_arg_properties_t result{UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES,
                                        nullptr,
                                        UR_EXP_KERNEL_ARG_TYPE_VALUE,
                                        index,
                                        sizeof(void*),
                                        {}};
  switch (argument.kind) {
    case KernelArgument::Kind::value:
      result.size = argument.value.size();
      result.value.value = argument.value.data();
      break;
    case KernelArgument::Kind::pointer:
      result.type = UR_EXP_KERNEL_ARG_TYPE_POINTER;
      result.value.pointer = argument.pointer;
      break;
    case KernelArgument::Kind::buffer:
      result.type = UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ;
      result.value.memObjTuple = {argument.buffer, argument.access};
      if (argument.access == 0) result.value.memObjTuple.flags = UR_MEM_FLAG_READ_WRITE;
      break;
    case KernelArgument::Kind::sampler:
      result.type = UR_EXP_KERNEL_ARG_TYPE_SAMPLER;
      result.value.sampler = argument.sampler;
      break;
    default:
      result.type = UR_EXP_KERNEL_ARG_TYPE_LOCAL;
      result.size = argument.local_bytes;
  }
  return result;
}

inline auto described(const std::vector<KernelArgument>& arguments) {
  std::vector<ur_exp_kernel_arg_properties_t> list;
  for (const KernelArgument& argument : arguments) list.push_back(described(list.size(), argument));
  return list;
}

#endif

inline ur_result_t enqueue_kernel(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
                                  const std::vector<KernelArgument>& arguments, const Range& range,
                                  const WaitList& waits = {}, ur_event_handle_t* done = nullptr) {
  const auto [dimensions, offset, local] = range.as_parameters();
#ifdef UNDERSTUDY_UR_HAS_urEnqueueKernelLaunch
  if (const ur_result_t error = set_arguments(kernel, arguments)) return error;
  return urEnqueueKernelLaunch(queue, kernel, dimensions, offset.data(), range.global.data(), local,
#ifdef UNDERSTUDY_UR_HAS_ur_kernel_launch_property_t
                               0, nullptr,
#endif
                               waits.size(), waits.data(), done);
#else
  const auto list = described(arguments);
  return urEnqueueKernelLaunchWithArgsExp(queue, kernel, dimensions, offset.data(),
                                          range.global.data(), local, list.size(), list.data(),
                                          nullptr, waits.size(), waits.data(), done);
#endif
}

struct RecordedKernel {
  ur_kernel_handle_t kernel;
  std::vector<KernelArgument> arguments;
  Range range;
  std::vector<ur_kernel_handle_t> alternatives = {};
};

inline ur_result_t append_kernel(ur_exp_command_buffer_handle_t commands, RecordedKernel recorded,
                                 const std::vector<ur_exp_command_buffer_sync_point_t>& after,
                                 ur_exp_command_buffer_sync_point_t* point,
                                 ur_exp_command_buffer_command_handle_t* command = nullptr) {
  auto& [kernel, arguments, range, others] = recorded;
  const auto [dimensions, offset, local] = range.as_parameters();
  const auto or_null = [](auto& all) { return all.empty() ? nullptr : all.data(); };
#ifdef UNDERSTUDY_UR_HAS_urEnqueueKernelLaunch
  if (const ur_result_t error = set_arguments(kernel, arguments)) return error;
  return urCommandBufferAppendKernelLaunchExp(
      commands, kernel, dimensions, offset.data(), range.global.data(), local, others.size(),
      or_null(others), after.size(), or_null(after), 0, nullptr, point, nullptr, command);
#else
  const auto list = described(arguments);
  return urCommandBufferAppendKernelLaunchWithArgsExp(
      commands, kernel, dimensions, offset.data(), range.global.data(), local, list.size(),
      list.data(), others.size(), or_null(others), after.size(), or_null(after), 0, nullptr, point,
      nullptr, command);
#endif
}

#ifdef UNDERSTUDY_UR_HAS_urEnqueueCommandBufferExp
inline constexpr const char* command_buffer_submitter = "urEnqueueCommandBufferExp";
#define UR_UPDATES_LAUNCHES_BY_LIST  // the older form, one counted command at a time, has no cases
#else
inline constexpr const char* command_buffer_submitter = "urCommandBufferEnqueueExp";
#endif

inline ur_result_t enqueue_command_buffer(ur_queue_handle_t queue,
                                          ur_exp_command_buffer_handle_t commands,
                                          const WaitList& waits, ur_event_handle_t* done) {
#ifdef UNDERSTUDY_UR_HAS_urEnqueueCommandBufferExp
  return urEnqueueCommandBufferExp(queue, commands, waits.size(), waits.data(), done);
#else
  return urCommandBufferEnqueueExp(commands, queue, waits.size(), waits.data(), done);
#endif
}

/// `device` may be null.
inline ur_result_t get_granularity(ur_context_handle_t context, Device device,
                                   ur_virtual_mem_granularity_info_t query, std::size_t* bytes) {
  // Later releases also take the allocation's size.
  const auto call = [&](auto function) {
    if constexpr (requires { function(context, device, query, sizeof *bytes, bytes, nullptr); }) {
      return function(context, device, query, sizeof *bytes, bytes, nullptr);
    } else {
      return function(context, device, 1, query, sizeof *bytes, bytes, nullptr);
    }
  };
  return call(urVirtualMemGranularityGetInfo);
}

#ifdef UNDERSTUDY_UR_HAS_urBindlessImagesGetImageMemoryHandleTypeSupportExp
#define UR_HAS_BINDLESS_IMAGES  // the older form, with sampler handles, has no cases
#endif

/// One end of a copy of bindless images. Its origin is in pixels.
struct CopyEnd {
  enum class Kind : std::uint8_t { host, usm, image };

  Kind kind;
  void* memory;
  ur_image_desc_t descriptor;
  ur_rect_offset_t origin = {};
};

inline ur_result_t copy_bindless(ur_queue_handle_t queue, const CopyEnd& to, const CopyEnd& from,
                                 ur_rect_region_t pixels, const ur_image_format_t& format,
                                 [[maybe_unused]] std::size_t pixel_bytes,
                                 const WaitList& waits = {}, ur_event_handle_t* done = nullptr) {
  using Kind = CopyEnd::Kind;
  ur_exp_image_copy_region_t region{UR_STRUCTURE_TYPE_EXP_IMAGE_COPY_REGION, nullptr, from.origin,
                                    to.origin, pixels};
  const auto direction = from.kind == Kind::host ? UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE
                         : to.kind == Kind::host ? UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST
                                                 : UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE;
  const auto call = [&](auto... more) {
    return urBindlessImagesImageCopyExp(queue, from.memory, to.memory, &from.descriptor,
                                        &to.descriptor, &format, &format, &region, direction,
                                        more..., waits.size(), waits.data(), done);
  };
#ifdef UNDERSTUDY_UR_HAS_ur_exp_image_copy_input_types_t
  // These releases also count along a row in bytes.
  region.srcOffset.x *= pixel_bytes;
  region.dstOffset.x *= pixel_bytes;
  region.copyExtent.width *= pixel_bytes;
  if (from.kind == Kind::image) {
    return call(to.kind == Kind::image ? UR_EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_IMAGE
                                       : UR_EXP_IMAGE_COPY_INPUT_TYPES_IMAGE_TO_MEM);
  }
  return call(to.kind == Kind::image ? UR_EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_IMAGE
                                     : UR_EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_MEM);
#else
  return call();
#endif
}

}  // namespace understudy::conformance::ur
