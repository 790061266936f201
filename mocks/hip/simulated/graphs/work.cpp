// Evidence: clr 5.6.1 to 6.4.3, hip_graph.cpp and hip_graph_internal.{hpp,cpp}.

#include "mocks/hip/simulated/graphs/work.hpp"

#include <bit>

#include "mocks/hip/simulated/graphs/graph.hpp"
#include "mocks/hip/simulated/memory/copies.hpp"
#include "mocks/hip/simulated/memory/pools.hpp"
#include "mocks/hip/simulated/modules/fat_binary.hpp"
#include "mocks/hip/simulated/modules/launch.hpp"
#include "mocks/machine/streams/event.hpp"

namespace understudy::mocks::hip {
namespace {

hipPitchedPtr pitched_pointer(const Region& region) {
  const std::uint64_t pitch = std::max(region.row_pitch_bytes, region.width_bytes);
  return {pointer_to(region.start), pitch, region.width_bytes,
          std::max(region.slice_pitch_bytes / pitch, region.rows)};
}

}  // namespace

Work work_of(Command command) {
  const hipGraphNodeType type = command.as<Launch>() != nullptr         ? hipGraphNodeTypeKernel
                                : command.as<Copy>() != nullptr         ? hipGraphNodeTypeMemcpy
                                : command.as<Fill>() != nullptr         ? hipGraphNodeTypeMemset
                                : command.as<HostFunction>() != nullptr ? hipGraphNodeTypeHost
                                : command.as<ValueWait>() != nullptr    ? batch_node_type
                                                                        : hipGraphNodeTypeEmpty;
  return {type, {std::move(command)}};
}

Work work_of(const hipKernelNodeParams* kernel) {
  require(kernel != nullptr && kernel->func != nullptr);
  LaunchRequest request =
      in_blocks(kernel->gridDim, kernel->blockDim, kernel->sharedMemBytes, kernel->kernelParams);
  request.extra = kernel->extra;
  request.host_function = kernel->func;
  const int current = this_thread().device;
  return work_of(Command{accepted_launch(function_named(kernel->func, current), current, request)});
}

Work work_of(const hipMemcpy3DParms* copy) {
  const DescribingGraph describing;
  Command command = command_of_3d_copy(copy);
  return {hipGraphNodeTypeMemcpy, {std::move(command)}, *copy, copy->kind};
}

Work work_of(const HIP_MEMCPY3D* copy) {
  const DescribingGraph describing;
  Command command = command_of_3d_copy(copy);
  return {hipGraphNodeTypeMemcpy, {std::move(command)}, *copy};
}

// Unlike a plain copy, a node must name the direction where just one side is pageable.
Work plain_copy(void* dst, const void* src, size_t size, hipMemcpyKind kind) {
  const DescribingGraph describing;
  Command copy = command_of_copy(dst, src, size, kind);
  const bool from_pageable = copy.accesses[1].is_pageable();
  require(kind == hipMemcpyDefault || copy.accesses[0].is_pageable() == from_pageable ||
          kind == (from_pageable ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost));
  return {hipGraphNodeTypeMemcpy, {std::move(copy)}, {}, kind};
}

Work work_of(const hipMemsetParams* parameters) {
  require(parameters != nullptr);
  const DescribingGraph describing;
  const hipMemsetParams& fill = *parameters;
  const unsigned element_bytes = fill.elementSize;
  require(element_bytes == 1 || element_bytes == 2 || element_bytes == 4);
  const auto width_bytes = multiply_add(fill.width, element_bytes);
  require(fill.dst != nullptr && fill.width != 0 && fill.height != 0 && width_bytes);
  require(fill.height == 1 || fill.pitch >= *width_bytes);
  const Access to =
      checked_access({address_of(fill.dst), *width_bytes, fill.height, fill.pitch}, Use::write);
  // ROCm asks this whatever the offset, and although the last row needs no gap after it.
  const Allocation* target = memory().allocation_of(to);
  require(target != nullptr &&
          multiply_add(fill.height, fill.pitch).value_or(UINT64_MAX) <= target->size_bytes());
  const std::uint32_t element_mask = UINT32_MAX >> (32 - 8 * element_bytes);
  const Fill word{(fill.value & element_mask) * (UINT32_MAX / element_mask)};
  return {hipGraphNodeTypeMemset, {Command{word, {to}}}, fill};
}

Work work_of(const hipHostNodeParams* call) {
  require(call != nullptr && call->fn != nullptr);
  return work_of(Command{HostFunction{call->userData, reinterpret_cast<void (*)()>(call->fn)}});
}

Work work_of(hipGraph_t child) {
  return {.type = hipGraphNodeTypeGraph, .child = graph_of(child).copy(Graph::Role::child)};
}

Work work_of(hipGraphNodeType type, hipEvent_t event) {
  object_of<machine::Event>(event, hipErrorInvalidValue);
  return {.type = type, .event = event};
}

Work allocation_of(hipMemAllocNodeParams* parameters) {
  require(parameters != nullptr);
  parameters->dptr = nullptr;
  const hipMemLocation& location = parameters->poolProps.location;
  require(parameters->bytesize != 0 &&
          parameters->poolProps.allocType == hipMemAllocationTypePinned);
  require(location.type == hipMemLocationTypeDevice && the_machine().has_device(location.id));
  machine::Pool& pool = graph_pool(location.id);
  for (const auto& grant : checked_array(parameters->accessDescs, parameters->accessDescCount)) {
    require(the_machine().has_device(grant.location.id));
    if (grant.flags != hipMemAccessFlagsProtNone) pool.peer_access[grant.location.id] = grant.flags;
  }
  Allocation* block = memory().allocate_for_graph(pool, parameters->bytesize);
  require(block != nullptr, hipErrorOutOfMemory);
  parameters->dptr = pointer_to(block->base());
  return {
      .type = hipGraphNodeTypeMemAlloc, .given = *parameters, .memory = block->shared_from_this()};
}

Work free_of(void* pointer) {
  require(pointer != nullptr);
  Allocation* block = memory().find_near(address_of(pointer));
  if (block == nullptr || block->block.graph_nodes == 0) block = &allocation_to_free(pointer);
  return {.type = hipGraphNodeTypeMemFree, .given = pointer, .memory = block->shared_from_this()};
}

hipMemcpy3DParms copy_parameters(const Work& work) {
  if (const auto* given = std::any_cast<hipMemcpy3DParms>(&work.given)) return *given;
  hipMemcpy3DParms copy{};
  copy.kind = work.direction.value_or(hipMemcpyDefault);
  const auto& accesses = work.commands[0].accesses;
  if (accesses.empty()) return copy;
  const Region& to = accesses[0].region;
  copy.dstPtr = pitched_pointer(to);
  copy.srcPtr = pitched_pointer(accesses[1].region);
  copy.extent = {to.width_bytes, to.rows, to.slices};
  return copy;
}

hipMemsetParams fill_parameters(const Work& work) {
  if (const auto* given = std::any_cast<hipMemsetParams>(&work.given)) return *given;
  const std::uint32_t word = work.commands[0].as<Fill>()->word;
  const Region& to = work.commands[0].accesses[0].region;
  const unsigned element_bytes = word == std::rotr(word, 8)    ? 1
                                 : word == std::rotr(word, 16) ? 2
                                                               : 4;
  return {.dst = pointer_to(to.start),
          .elementSize = element_bytes,
          .height = to.rows,
          .pitch = to.row_pitch_bytes,
          .value = word >> (32 - 8 * element_bytes),
          .width = to.width_bytes / element_bytes};
}

}  // namespace understudy::mocks::hip
