// The `__device__` and `__constant__` variables of a program.
// Evidence: clr 5.6.1 to 6.4.3, hip_memory.cpp and hip_platform.cpp.

#include <fmt/format.h>

#include "mocks/hip/simulated/memory/copies.hpp"
#include "mocks/hip/simulated/modules/fat_binary.hpp"

namespace understudy::mocks::hip {
namespace {

/// Of the two kinds that have a host side, `host_kind` is taken. hipMemcpyDefault is refused too.
void* address_in(const void* symbol, size_t size, size_t offset, hipMemcpyKind kind,
                 hipMemcpyKind host_kind) {
  require(kind == host_kind || kind == hipMemcpyDeviceToDevice || is_without_compute_units(kind),
          hipErrorInvalidMemcpyDirection);
  return address_in_variable(symbol, size, offset);
}

}  // namespace

void* address_in_variable(const void* symbol, size_t size, size_t offset) {
  const std::span<std::byte> variable = registered_variable(symbol);
  if (offset <= variable.size() && size <= variable.size() - offset)
    return variable.data() + offset;
  throw ApiError{
      reject(hipErrorInvalidValue, Rule::out_of_bounds,
             fmt::format("{} bytes at offset {} run past the end of a variable of {} bytes", size,
                         offset, variable.size()))};
}

hipError_t Runtime::hipGetSymbolAddress(void** address, const void* symbol) {
  require(address != nullptr);
  *address = registered_variable(symbol).data();
  return hipSuccess;
}

hipError_t Runtime::hipGetSymbolSize(size_t* size_bytes, const void* symbol) {
  require(size_bytes != nullptr);
  *size_bytes = registered_variable(symbol).size();
  return hipSuccess;
}

hipError_t Runtime::hipMemcpyToSymbol(const void* symbol, const void* from, size_t size,
                                      size_t offset, hipMemcpyKind kind) {
  return hipMemcpy(address_in(symbol, size, offset, kind, hipMemcpyHostToDevice), from, size, kind);
}

hipError_t Runtime::hipMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                        hipMemcpyKind kind) {
  return hipMemcpy(to, address_in(symbol, size, offset, kind, hipMemcpyDeviceToHost), size, kind);
}

hipError_t Runtime::hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                           size_t offset, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpyAsync(address_in(symbol, size, offset, kind, hipMemcpyHostToDevice), from, size,
                        kind, stream);
}

hipError_t Runtime::hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size,
                                             size_t offset, hipMemcpyKind kind,
                                             hipStream_t stream) {
  return hipMemcpyAsync(to, address_in(symbol, size, offset, kind, hipMemcpyDeviceToHost), size,
                        kind, stream);
}

}  // namespace understudy::mocks::hip
