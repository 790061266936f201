#pragma once

// Owners of UR objects. Each checks the result of its release.

#include <ur_api.h>

#include <cstring>
#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include "conformance/ur/probe/hip_probe.hpp"
#include "conformance/ur/subject/calls.hpp"
#include "conformance/ur/support/bytes.hpp"

namespace understudy::conformance::ur {

void release(ur_adapter_handle_t adapter);
void release(ur_context_handle_t context);
void release(ur_queue_handle_t queue);
void release(ur_event_handle_t event);
void release(ur_mem_handle_t buffer);
void release(ur_usm_pool_handle_t pool);
void release(ur_program_handle_t program);
void release(ur_kernel_handle_t kernel);
void release(ur_sampler_handle_t sampler);
void release(ur_physical_mem_handle_t memory);
void release(ur_exp_command_buffer_handle_t commands);

/// One reference.
template <class Handle>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { reset(); }

  operator Handle() const { return handle_; }
  [[nodiscard]] Handle get() const { return handle_; }
  /// As a list of one.
  [[nodiscard]] const Handle* list() const { return &handle_; }

  /// For the call that makes the object. What a failed call wrote is dropped, not released.
  struct Output {
    Handle* handle;
    operator Handle*() const { return handle; }
    ~Output() {
      if (last_call_failed() || std::uncaught_exceptions() > 0) *handle = nullptr;
    }
  };
  Output out() {
    reset();
    return {&handle_};
  }

  void reset() {
    if (handle_ != nullptr) release(std::exchange(handle_, nullptr));
  }

 private:
  Handle handle_ = nullptr;
};

/// Runs a release at the end of the scope, for what has no reference count.
class AtEnd {
 public:
  explicit AtEnd(std::function<void()> release) : release_(std::move(release)) {}
  AtEnd(const AtEnd&) = delete;
  AtEnd& operator=(const AtEnd&) = delete;
  ~AtEnd() { release_(); }

 private:
  std::function<void()> release_;
};

using Device = ur_device_handle_t;
using Devices = std::vector<Device>;
using Context = Owned<ur_context_handle_t>;
using Queue = Owned<ur_queue_handle_t>;
using Event = Owned<ur_event_handle_t>;
using Buffer = Owned<ur_mem_handle_t>;
using Pool = Owned<ur_usm_pool_handle_t>;
using Program = Owned<ur_program_handle_t>;
using Kernel = Owned<ur_kernel_handle_t>;
using Sampler = Owned<ur_sampler_handle_t>;
using PhysicalMemory = Owned<ur_physical_mem_handle_t>;
using CommandBuffer = Owned<ur_exp_command_buffer_handle_t>;

/// The two arguments that are a wait list. Null events are left out.
class WaitList {
 public:
  WaitList() = default;
  WaitList(std::initializer_list<ur_event_handle_t> events) {
    for (ur_event_handle_t event : events) add(event);
  }
  void add(ur_event_handle_t event) {
    if (event != nullptr) events_.push_back(event);
  }
  [[nodiscard]] std::uint32_t size() const { return events_.size(); }
  [[nodiscard]] const ur_event_handle_t* data() const {
    return events_.empty() ? nullptr : events_.data();
  }

 private:
  std::vector<ur_event_handle_t> events_;
};

inline constexpr ur_queue_flags_t in_order = 0;
inline constexpr ur_queue_flags_t out_of_order = UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE;

Context make_context(const Devices& devices);
Queue make_queue(ur_context_handle_t context, Device device, ur_queue_flags_t flags = in_order);
Buffer make_buffer(ur_context_handle_t context, std::size_t size,
                   ur_mem_flags_t flags = UR_MEM_FLAG_READ_WRITE, void* host_memory = nullptr);
Buffer make_sub_buffer(ur_mem_handle_t parent, std::size_t origin, std::size_t size);
/// Skips the case where the adapter has no pools.
Pool make_pool(ur_context_handle_t context, const void* next_descriptor = nullptr,
               ur_usm_pool_flags_t flags = 0);
/// Skips the case where the adapter has no samplers.
Sampler make_sampler(ur_context_handle_t context, bool normalized = true,
                     ur_sampler_addressing_mode_t addressing = UR_SAMPLER_ADDRESSING_MODE_CLAMP,
                     ur_sampler_filter_mode_t filter = UR_SAMPLER_FILTER_MODE_NEAREST);

const char* name_of(MemoryKind kind);

struct Allocation {
  MemoryKind kind;
  std::size_t size;
  ur_usm_pool_handle_t pool = nullptr;
  const ur_usm_desc_t* descriptor = nullptr;
};

/// "urUSMHostAlloc"
std::string allocator_of(MemoryKind kind);
/// The one of UR's three allocation calls that `allocation.kind` names.
ur_result_t allocate(ur_context_handle_t context, Device device, const Allocation& allocation,
                     void** memory);

/// USM, or plain host memory.
class Memory {
 public:
  Memory(ur_context_handle_t context, Device device, const Allocation& allocation);
  /// Takes over what an allocation call returned.
  Memory(ur_context_handle_t context, void* usm, std::size_t size);
  Memory(Memory&& other) noexcept;
  ~Memory() { reset(); }

  [[nodiscard]] std::uint8_t* at(std::size_t offset = 0) const { return data_ + offset; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// What the host sees now, with no UR call. Not for device memory.
  [[nodiscard]] Bytes seen_by_host() const { return bytes_at(data_, size_); }
  template <class T>
  [[nodiscard]] T seen_as() const {
    T value{};
    std::memcpy(&value, data_, sizeof value);
    return value;
  }
  void reset();

 private:
  ur_context_handle_t context_;
  Bytes pageable_;
  std::uint8_t* data_ = nullptr;
  std::size_t size_;
};

}  // namespace understudy::conformance::ur
