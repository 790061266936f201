#include "adapters/ur-hip/program/arguments.hpp"

#include <algorithm>
#include <bit>

#include "adapters/ur-hip/common/ranges.hpp"
#include "adapters/ur-hip/memory/buffer.hpp"
#include "adapters/ur-hip/platform/device_info.hpp"

namespace understudy::adapters::ur_hip {
namespace {

/// That of the widest type, a vector of sixteen doubles.
constexpr std::size_t max_local_alignment = 128;

}  // namespace

void Arguments::set_value(std::size_t index, const void* value, std::size_t size_bytes) {
  check_declared_size(index, {size_bytes});
  require(declared_bytes(index) != 0 || (size_bytes != 0 && size_bytes <= max_parameter_bytes),
          UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
          "the size is zero, or more than a kernel takes");
  const auto* bytes = static_cast<const std::byte*>(value);
  set(index, Value(bytes, bytes + size_bytes));
}

void Arguments::set_pointer(std::size_t index, const void* pointer) {
  set_value(index, &pointer, sizeof pointer);
}

void Arguments::set_local(std::size_t index, std::size_t size_bytes) {
  require(size_bytes <= UINT32_MAX, UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
          "no device has that much local memory");
  // A pointer to local memory has 32 bits on AMD devices, and 64 on NVIDIA's.
  check_declared_size(index, {sizeof(std::uint32_t), sizeof(std::uint64_t)});
  set(index, Local{size_bytes});
}

void Arguments::set_buffer(std::size_t index, ur_mem_handle_t handle, ur_mem_flags_t access) {
  require((access & UR_MEM_FLAGS_MASK) == 0, UR_RESULT_ERROR_INVALID_ENUMERATION,
          "there is no such memory flag");
  if (handle == nullptr) return set_pointer(index, nullptr);
  check_declared_size(index, {sizeof(void*)});
  const Buffer& buffer = Buffer::of(handle);
  const bool only_reads =
      access == UR_MEM_FLAG_READ_ONLY || buffer.kernel_access() == UR_MEM_FLAG_READ_ONLY;
  set(index,
      BufferRange{buffer.storage(), buffer.origin(), only_reads ? Access::read : Access::write});
}

void Arguments::check_complete() const {
  const std::size_t highest = by_index_.empty() ? 0 : by_index_.rbegin()->first + 1;
  require(by_index_.size() == (signature_ ? signature_->size() : highest),
          UR_RESULT_ERROR_INVALID_VALUE, "an argument of the kernel has not been set");
}

Arguments::LocalLayout Arguments::local_layout() const {
  LocalLayout layout;
  for (const auto& [index, argument] : by_index_) {
    const auto* local = std::get_if<Local>(&argument);
    if (local == nullptr) continue;
    const std::size_t alignment = std::min(std::bit_ceil(local->size_bytes), max_local_alignment);
    const std::size_t offset = round_up(layout.size_bytes, alignment);
    layout.offsets[index] = offset;
    layout.size_bytes = offset + local->size_bytes;
  }
  return layout;
}

std::size_t Arguments::declared_bytes(std::size_t index) const {
  return signature_ && index < signature_->size() ? (*signature_)[index] : 0;
}

// HIP reads as many bytes as the kernel declares, whatever it is given.
void Arguments::check_declared_size(std::size_t index,
                                    std::initializer_list<std::size_t> accepted_bytes) const {
  const std::size_t declared = declared_bytes(index);
  require(declared == 0 || std::ranges::count(accepted_bytes, declared) != 0,
          UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE, "the kernel's argument has another size");
}

void Arguments::set(std::size_t index, Argument argument) {
  require(index < (signature_ ? signature_->size() : max_parameter_bytes),
          UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX, "the kernel has no such argument");
  by_index_.insert_or_assign(index, std::move(argument));
}

}  // namespace understudy::adapters::ur_hip
