// The `__device__` and `__constant__` variables of a program.
// Evidence: clr 5.7.1 and 6.3, hip_memory.cpp and hip_platform.cpp.

#include "mocks/hip/memory/copies.hpp"
#include "mocks/hip/modules/fat_binary.hpp"

namespace understudy::mocks::hip {
namespace {

struct Transfer {
  const void* symbol;
  size_t size_bytes;
  size_t offset_bytes;
  hipMemcpyKind kind;
};

// hipMemcpyDefault is refused too.
void* device_side(const Transfer& transfer, hipMemcpyKind host_kind) {
  require(transfer.kind == host_kind || transfer.kind == hipMemcpyDeviceToDevice ||
              static_cast<unsigned>(transfer.kind) == copy_without_compute_units,
          hipErrorInvalidMemcpyDirection);
  const std::span<std::byte> variable = registered_variable(transfer.symbol);
  if (transfer.offset_bytes > variable.size() ||
      transfer.size_bytes > variable.size() - transfer.offset_bytes) {
    throw Refusal{reject(hipErrorInvalidValue, Rule::out_of_bounds,
                         std::to_string(transfer.size_bytes) + " bytes at offset " +
                             std::to_string(transfer.offset_bytes) +
                             " run past the end of a variable of " +
                             std::to_string(variable.size()) + " bytes")};
  }
  return variable.data() + transfer.offset_bytes;
}

void* destination(const Transfer& transfer) { return device_side(transfer, hipMemcpyHostToDevice); }
void* source(const Transfer& transfer) { return device_side(transfer, hipMemcpyDeviceToHost); }

}  // namespace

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
  return hipMemcpy(destination({symbol, size, offset, kind}), from, size, kind);
}

hipError_t Runtime::hipMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                        hipMemcpyKind kind) {
  return hipMemcpy(to, source({symbol, size, offset, kind}), size, kind);
}

hipError_t Runtime::hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                           size_t offset, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpyAsync(destination({symbol, size, offset, kind}), from, size, kind, stream);
}

hipError_t Runtime::hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size,
                                             size_t offset, hipMemcpyKind kind,
                                             hipStream_t stream) {
  return hipMemcpyAsync(to, source({symbol, size, offset, kind}), size, kind, stream);
}

hipError_t Runtime::hipMemcpyToSymbol_spt(const void* symbol, const void* from, size_t size,
                                          size_t offset, hipMemcpyKind kind) {
  return hipMemcpyWithStream(destination({symbol, size, offset, kind}), from, size, kind,
                             hipStreamPerThread);
}

hipError_t Runtime::hipMemcpyFromSymbol_spt(void* to, const void* symbol, size_t size,
                                            size_t offset, hipMemcpyKind kind) {
  return hipMemcpyWithStream(to, source({symbol, size, offset, kind}), size, kind,
                             hipStreamPerThread);
}

#ifdef UNDERSTUDY_HIP_HAS_hipMemcpyToSymbolAsync_spt
hipError_t Runtime::hipMemcpyToSymbolAsync_spt(const void* symbol, const void* from, size_t size,
                                               size_t offset, hipMemcpyKind kind,
                                               hipStream_t stream) {
  return hipMemcpyToSymbolAsync(symbol, from, size, offset, kind, per_thread_by_default(stream));
}

hipError_t Runtime::hipMemcpyFromSymbolAsync_spt(void* to, const void* symbol, size_t size,
                                                 size_t offset, hipMemcpyKind kind,
                                                 hipStream_t stream) {
  return hipMemcpyFromSymbolAsync(to, symbol, size, offset, kind, per_thread_by_default(stream));
}
#endif

}  // namespace understudy::mocks::hip
