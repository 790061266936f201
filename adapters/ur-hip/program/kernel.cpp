#include "adapters/ur-hip/program/kernel.hpp"

#include <algorithm>

#include "adapters/ur-hip/common/hip_platforms.hpp"
#include "adapters/ur-hip/common/query_facts.hpp"
#include "adapters/ur-hip/common/reply.hpp"

namespace understudy::adapters::ur_hip {
namespace {

std::optional<Signature> signature_of(const Program& program, const std::string& kernel) {
  const std::optional<Signatures>& signatures = program.images().front().signatures;
  if (!signatures || !signatures->contains(kernel)) return std::nullopt;
  return signatures->at(kernel);
}

std::size_t argument_count(const Kernel& kernel) {
  const Arguments arguments = kernel.arguments();
  if (!arguments.signature()) unsupported_query();
  return arguments.signature()->size();
}

Extent max_global_size(const Device& device) {
  const hipDeviceProp_t& hip = device.properties();
  Extent size{};
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    size[axis] = std::min(static_cast<std::size_t>(hip.maxGridSize[axis]) * hip.maxThreadsDim[axis],
                          hip_platform::max_work_items_per_dimension);
  }
  return size;
}

void answer(const Kernel& kernel, ur_kernel_info_t query, const Reply& reply) {
  switch (query) {
    case UR_KERNEL_INFO_FUNCTION_NAME:
      return reply.text(kernel.name());
    case UR_KERNEL_INFO_NUM_ARGS:
      return reply.value<uint32_t>(argument_count(kernel));
    case UR_KERNEL_INFO_REFERENCE_COUNT:
      return reply.value<uint32_t>(kernel.references());
    case UR_KERNEL_INFO_CONTEXT:
      return reply.value<ur_context_handle_t>(kernel.program().context().handle());
    case UR_KERNEL_INFO_PROGRAM:
      return reply.value<ur_program_handle_t>(kernel.program().handle());
    case UR_KERNEL_INFO_ATTRIBUTES:
      return reply.text("");
    case UR_KERNEL_INFO_NUM_REGS:
      return reply.value<uint32_t>(
          kernel.functions().front().attribute(HIP_FUNC_ATTRIBUTE_NUM_REGS));
    default:
      decline(query);
  }
}

void answer(const Kernel& kernel, const Function& function, ur_kernel_group_info_t query,
            const Reply& reply) {
  switch (query) {
    case UR_KERNEL_GROUP_INFO_GLOBAL_WORK_SIZE:
      return reply.array(max_global_size(*function.device));
    case UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE:
      return reply.value<size_t>(function.max_group_items);
    case UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE:
      return reply.array(kernel.limits().required);
    case UR_KERNEL_GROUP_INFO_COMPILE_MAX_WORK_GROUP_SIZE:
      return reply.array(kernel.limits().max);
    case UR_KERNEL_GROUP_INFO_COMPILE_MAX_LINEAR_WORK_GROUP_SIZE:
      return reply.value<size_t>(kernel.limits().max_items);
    case UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE:
      return reply.value<size_t>(function.static_local_bytes +
                                 kernel.arguments().local_layout().size_bytes);
    case UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return reply.value<size_t>(function.device->properties().warpSize);
    case UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE:  // what HIP calls local
      return reply.value<size_t>(function.attribute(HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
    default:
      unknown_query();
  }
}

void answer(const Kernel& kernel, const Function& function, ur_kernel_sub_group_info_t query,
            const Reply& reply) {
  const std::size_t warp_items = function.device->properties().warpSize;
  switch (query) {
    case UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE:
      return reply.value<uint32_t>(warp_items);
    case UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS:
      return reply.value<uint32_t>((function.max_group_items + warp_items - 1) / warp_items);
    case UR_KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS:
      return reply.value<uint32_t>(0);
    case UR_KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL:
      return reply.value<uint32_t>(kernel.limits().required_sub_group_items);
    default:
      unknown_query();
  }
}

}  // namespace

std::size_t Function::attribute(hipFunction_attribute name) const {
  const DeviceScope scope(*device);
  int value = 0;
  CHECK_HIP(hipFuncGetAttribute(&value, name, plain));
  return value;
}

Kernel::Kernel(Program& program, std::string name)
    : program_(program),
      name_(std::move(name)),
      limits_(program.metadata().limits_of(name_)),
      arguments_(signature_of(program, name_)) {
  for (const Image& image : program.images()) functions_.push_back(look_up(*image.device));
}

const Function& Kernel::function_on(const Device& device) const {
  const auto function = std::ranges::find(functions_, &device, &Function::device);
  require(function != functions_.end(), UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE,
          "the kernel's program has not been built for the device");
  return *function;
}

Arguments Kernel::arguments() const {
  const std::scoped_lock lock(mutex_);
  return arguments_;
}

Function Kernel::look_up(const Device& device) const {
  Function function{&device, program_->function(device, name_)};
  require(function.plain != nullptr, UR_RESULT_ERROR_INVALID_KERNEL_NAME,
          "the program has no such kernel");
  const std::string twin = name_ + "_with_offset";
  function.with_offset = program_->function(device, twin);
  // Launching without a twin that the binary has would silently drop the offset.
  require(function.with_offset != nullptr || !signature_of(*program_, twin),
          UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE, "HIP did not find a kernel of the binary");
  function.static_local_bytes = function.attribute(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  function.max_group_items = function.attribute(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (limits_.max_items != 0) {
    function.max_group_items = std::min(function.max_group_items, limits_.max_items);
  }
  return function;
}

extern "C" {

ur_result_t urKernelCreate(ur_program_handle_t program, const char* name,
                           ur_kernel_handle_t* kernel) {
  return create(kernel, [&] { return make<Kernel>(Program::of(program), name); });
}

ur_result_t urKernelRetain(ur_kernel_handle_t kernel) {
  Kernel::of(kernel).retain();
  return UR_RESULT_SUCCESS;
}

ur_result_t urKernelRelease(ur_kernel_handle_t kernel) {
  return guarded([&] { Kernel::of(kernel).release(); });
}

// A HIP kernel can reach all USM without being told, and the cache configuration is a hint.
ur_result_t urKernelSetExecInfo(ur_kernel_handle_t, ur_kernel_exec_info_t name, size_t,
                                const ur_kernel_exec_info_properties_t*, const void*) {
  return name <= UR_KERNEL_EXEC_INFO_CACHE_CONFIG ? UR_RESULT_SUCCESS
                                                  : UR_RESULT_ERROR_INVALID_ENUMERATION;
}

ur_result_t urKernelGetNativeHandle(ur_kernel_handle_t kernel, ur_native_handle_t* native) {
  return guarded([&] {
    const std::vector<Function>& functions = Kernel::of(kernel).functions();
    require(functions.size() == 1, UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "a kernel for several devices is several HIP functions");
    *native = reinterpret_cast<ur_native_handle_t>(functions.front().plain);
  });
}

ur_result_t urKernelGetInfo(ur_kernel_handle_t kernel, ur_kernel_info_t query, size_t capacity,
                            void* value, size_t* size) {
  return guarded([&] { answer(Kernel::of(kernel), query, {capacity, value, size}); });
}

ur_result_t urKernelGetGroupInfo(ur_kernel_handle_t handle, ur_device_handle_t device,
                                 ur_kernel_group_info_t query, size_t capacity, void* value,
                                 size_t* size) {
  return guarded([&] {
    const Kernel& kernel = Kernel::of(handle);
    answer(kernel, kernel.function_on(Device::of(device)), query, {capacity, value, size});
  });
}

ur_result_t urKernelGetSubGroupInfo(ur_kernel_handle_t handle, ur_device_handle_t device,
                                    ur_kernel_sub_group_info_t query, size_t capacity, void* value,
                                    size_t* size) {
  return guarded([&] {
    const Kernel& kernel = Kernel::of(handle);
    answer(kernel, kernel.function_on(Device::of(device)), query, {capacity, value, size});
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
