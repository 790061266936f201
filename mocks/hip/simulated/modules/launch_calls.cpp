// Each way of launching a kernel, with the checks that are its own.
// Evidence: clr 5.6.1 to 6.4.3, hip_module.cpp and hip_platform.cpp; AMD's notes on 7.0.

#include <algorithm>
#include <cstring>
#include <limits>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"
#include "mocks/hip/simulated/modules/fat_binary.hpp"
#include "mocks/hip/simulated/modules/launch.hpp"

namespace understudy::mocks::hip {
namespace {

constexpr std::uint32_t int32_max = std::numeric_limits<std::int32_t>::max();

/// What `kernel<<<grid, block, shared_bytes, stream>>>` holds between its two calls.
struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  hipStream_t stream;
  std::vector<std::byte> arguments;
};

auto& configurations() { return simulation().thread_state<std::vector<Configuration>>(); }

Configuration take_configuration() {
  require(!configurations().empty(), hipErrorMissingConfiguration);
  Configuration latest = std::move(configurations().back());
  configurations().pop_back();
  return latest;
}

machine::Stream& launch_stream(hipStream_t handle) {
  return stream_of(handle, releases::module_launch_on_dead_stream_is_destroyed_context.in(rocm())
                               ? hipErrorContextIsDestroyed
                               : hipErrorInvalidValue);
}

constexpr std::uint32_t most_y_and_z_blocks = 65536;

void check_grid_of_module_launch(dim3 grid) {
  if (!releases::module_launch_limits_grid.in(rocm())) return;
  const std::uint32_t most =
      releases::launch_limits_grid_y_and_z_to_65536.in(rocm()) ? most_y_and_z_blocks
      : releases::module_launch_limits_grid_y_and_z.in(rocm()) ? int32_max / 1024
                                                               : int32_max;
  require(grid.x <= int32_max && grid.y <= most && grid.z <= most);
}

hipError_t error_for_shape_of_module_launch() {
  return releases::bad_shape_of_module_launch_is_invalid_value.in(rocm())
             ? hipErrorInvalidValue
             : hipErrorInvalidConfiguration;
}

LaunchRequest module_request(dim3 grid, dim3 block, std::size_t shared_bytes, void** parameters) {
  LaunchRequest request = in_blocks(grid, block, shared_bytes, parameters);
  request.if_empty = request.if_too_large = error_for_shape_of_module_launch();
  return request;
}

const Function& function_of(hipFunction_t handle) {
  return object_of<Function>(handle, hipErrorInvalidResourceHandle);
}

}  // namespace

hipError_t Runtime::hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x,
                                          unsigned int grid_y, unsigned int grid_z,
                                          unsigned int block_x, unsigned int block_y,
                                          unsigned int block_z, unsigned int shared_bytes,
                                          hipStream_t stream, void** parameters, void** extra) {
  machine::Stream& queue = launch_stream(stream);
  check_grid_of_module_launch({grid_x, grid_y, grid_z});
  LaunchRequest request = module_request({grid_x, grid_y, grid_z}, {block_x, block_y, block_z},
                                         shared_bytes, parameters);
  request.extra = extra;
  return launch(function_of(function), queue, request);
}

// Its grid is counted in threads. Its one flag permits a reordering, which need not happen.
hipError_t Runtime::hipExtModuleLaunchKernel(hipFunction_t function, uint32_t grid_x,
                                             uint32_t grid_y, uint32_t grid_z, uint32_t block_x,
                                             uint32_t block_y, uint32_t block_z,
                                             size_t shared_bytes, hipStream_t stream,
                                             void** parameters, void** extra, hipEvent_t start,
                                             hipEvent_t stop, uint32_t /*flags*/) {
  machine::Stream& queue = launch_stream(stream);
  const Extent grid{grid_x, grid_y, grid_z};
  const Extent block{block_x, block_y, block_z};
  return launch(function_of(function), queue,
                {grid, block, shared_bytes, parameters, extra, start, stop, false,
                 error_for_shape_of_module_launch()});
}

hipError_t Runtime::hipHccModuleLaunchKernel(hipFunction_t function, uint32_t grid_x,
                                             uint32_t grid_y, uint32_t grid_z, uint32_t block_x,
                                             uint32_t block_y, uint32_t block_z,
                                             size_t shared_bytes, hipStream_t stream,
                                             void** parameters, void** extra, hipEvent_t start,
                                             hipEvent_t stop) {
  return hipExtModuleLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                                  shared_bytes, stream, parameters, extra, start, stop, 0);
}

#ifdef UNDERSTUDY_HIP_HAS_hipModuleLaunchCooperativeKernel
hipError_t Runtime::hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned int grid_x,
                                                     unsigned int grid_y, unsigned int grid_z,
                                                     unsigned int block_x, unsigned int block_y,
                                                     unsigned int block_z,
                                                     unsigned int shared_bytes, hipStream_t stream,
                                                     void** parameters) {
  machine::Stream& queue = launch_stream(stream);
  LaunchRequest request = module_request({grid_x, grid_y, grid_z}, {block_x, block_y, block_z},
                                         shared_bytes, parameters);
  request.is_cooperative = true;
  return launch(function_of(function), queue, request);
}
#endif

hipError_t Runtime::hipExtLaunchKernel(const void* host_function, dim3 grid, dim3 block,
                                       void** parameters, size_t shared_bytes, hipStream_t stream,
                                       hipEvent_t start, hipEvent_t stop, int /*flags*/) {
  machine::Stream& queue = stream_of(stream, hipErrorInvalidValue);
  const Function& function =
      HIP_VERSION_MAJOR >= 7 ? function_named(host_function, queue.device, Purpose::launch)
                             : registered_function(host_function, queue.device, Purpose::launch);
  constexpr int first_limited_generation = 12;
  require(std::max(grid.y, grid.z) <= most_y_and_z_blocks ||
              the_machine().device(queue.device).spec.major < first_limited_generation ||
              !releases::launch_limits_grid_y_and_z_to_65536.in(rocm()),
          hipErrorInvalidConfiguration);
  LaunchRequest request = in_blocks(grid, block, shared_bytes, parameters);
  request.host_function = host_function;
  request.start = start;
  request.stop = stop;
  return launch(function, queue, request);
}

hipError_t Runtime::hipLaunchKernel(const void* host_function, dim3 grid, dim3 block,
                                    void** parameters, size_t shared_bytes, hipStream_t stream) {
  return hipExtLaunchKernel(host_function, grid, block, parameters, shared_bytes, stream, nullptr,
                            nullptr, 0);
}

hipError_t Runtime::hipLaunchCooperativeKernel(const void* host_function, dim3 grid, dim3 block,
                                               void** parameters, unsigned int shared_bytes,
                                               hipStream_t stream) {
  const bool has_own_errors = releases::cooperative_launch_has_its_own_errors.in(rocm());
  machine::Stream& queue =
      stream_of(stream, has_own_errors ? hipErrorContextIsDestroyed : hipErrorInvalidValue);
  require(host_function != nullptr || !has_own_errors, hipErrorInvalidDeviceFunction);
  const Function& function = registered_function(host_function, queue.device, Purpose::launch,
                                                 hipErrorInvalidSymbol, hipErrorInvalidKernelFile);
  LaunchRequest request = in_blocks(grid, block, shared_bytes, parameters);
  const machine_file::DeviceSpec& device = the_machine().device(queue.device).spec;
  require(1.0 * block.x * block.y * block.z <= largest_block_threads(device),
          hipErrorInvalidConfiguration);
  require(shared_bytes <= device.shared_memory_bytes || !has_own_errors,
          hipErrorCooperativeLaunchTooLarge);
  request.host_function = host_function;
  request.is_cooperative = true;
  return launch(function, queue, request);
}

#ifdef UNDERSTUDY_HIP_HAS_hipLaunchKernelExC
namespace {

template <class Configuration>
bool is_cooperative(const Configuration* launch) {
  require(launch != nullptr);
  return std::ranges::any_of(checked_array(launch->attrs, launch->numAttrs), [](const auto& each) {
    return each.id == hipLaunchAttributeCooperative && each.val.cooperative != 0;
  });
}

}  // namespace

hipError_t Runtime::hipLaunchKernelExC(const hipLaunchConfig_t* launch, const void* host_function,
                                       void** parameters) {
  if (is_cooperative(launch)) {
    return hipLaunchCooperativeKernel(host_function, launch->gridDim, launch->blockDim, parameters,
                                      launch->dynamicSmemBytes, launch->stream);
  }
  return hipLaunchKernel(host_function, launch->gridDim, launch->blockDim, parameters,
                         launch->dynamicSmemBytes, launch->stream);
}

hipError_t Runtime::hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG* shape, hipFunction_t function,
                                         void** parameters, void** extra) {
  const bool needs_all_blocks_at_once = is_cooperative(shape);
  machine::Stream& queue = launch_stream(shape->hStream);
  LaunchRequest request = module_request({shape->gridDimX, shape->gridDimY, shape->gridDimZ},
                                         {shape->blockDimX, shape->blockDimY, shape->blockDimZ},
                                         shape->sharedMemBytes, parameters);
  request.extra = extra;
  request.is_cooperative = needs_all_blocks_at_once;
  return launch(function_of(function), queue, request);
}
#endif

hipError_t Runtime::hipConfigureCall(dim3 grid, dim3 block, size_t shared_bytes,
                                     hipStream_t stream) {
  configurations().push_back({grid, block, shared_bytes, stream});
  return hipSuccess;
}

hipError_t Runtime::__hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                               hipStream_t stream) {
  return hipConfigureCall(grid, block, shared_bytes, stream);
}

hipError_t Runtime::__hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                              hipStream_t* stream) {
  require(grid != nullptr && block != nullptr && shared_bytes != nullptr && stream != nullptr);
  const Configuration configuration = take_configuration();
  *grid = configuration.grid;
  *block = configuration.block;
  *shared_bytes = configuration.shared_bytes;
  *stream = configuration.stream;
  return hipSuccess;
}

hipError_t Runtime::hipSetupArgument(const void* value, size_t size_bytes, size_t offset_bytes) {
  require(!configurations().empty(), hipErrorMissingConfiguration);
  require(value != nullptr && size_bytes <= code_object::max_argument_bytes &&
          offset_bytes <= code_object::max_argument_bytes);
  if (size_bytes == 0) return hipSuccess;
  checked_access({address_of(value), size_bytes}, Use::read);
  auto& arguments = configurations().back().arguments;
  arguments.resize(std::max(arguments.size(), offset_bytes + size_bytes));
  std::memcpy(arguments.data() + offset_bytes, value, size_bytes);
  return hipSuccess;
}

hipError_t Runtime::hipLaunchByPtr(const void* host_function) {
  auto [grid, block, shared_bytes, stream, arguments] = take_configuration();
  machine::Stream& queue = launch_stream(stream);
  const Function& function = registered_function(host_function, queue.device, Purpose::launch);
  for (const code_object::Argument& argument : function.kernel.arguments) {
    require(argument.offset_bytes + argument.size_bytes <= arguments.size());
  }
  std::size_t size_bytes = arguments.size();
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, arguments.data(), HIP_LAUNCH_PARAM_BUFFER_SIZE,
                   &size_bytes, HIP_LAUNCH_PARAM_END};
  check_grid_of_module_launch(grid);
  LaunchRequest request = module_request(grid, block, shared_bytes, nullptr);
  request.extra = extra;
  return launch(function, queue, request);
}

}  // namespace understudy::mocks::hip
