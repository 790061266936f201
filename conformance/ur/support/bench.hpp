#pragma once

#include "conformance/ur/support/handles.hpp"
#include "conformance/ur/support/info.hpp"
#include "conformance/ur/support/machine.hpp"

namespace understudy::conformance::ur {

/// Blocking transfers, in one call each.
void write(ur_queue_handle_t queue, void* memory, const Bytes& bytes);
void write(ur_queue_handle_t queue, ur_mem_handle_t buffer, const Bytes& bytes,
           std::size_t offset = 0);
Bytes read(ur_queue_handle_t queue, const void* memory, std::size_t size);
Bytes read(ur_queue_handle_t queue, ur_mem_handle_t buffer, std::size_t size,
           std::size_t offset = 0);

/// Commands that a device runs in its own time, so that they are still pending on return.
Event start_fill(ur_queue_handle_t queue, const Memory& memory, std::uint8_t value,
                 const WaitList& waits = {});
Event start_copy(ur_queue_handle_t queue, const Memory& to, const Memory& from,
                 const WaitList& waits = {});

/// Where the adapter refuses, HIP itself does the helper's job. If it cannot, the case ends.
void succeed_or_use_hip(ur_result_t result, std::string_view call,
                        const std::function<void()>& job);

void flush(ur_queue_handle_t queue);
void wait_for(ur_event_handle_t event);

/// A region of a buffer, mapped until the end of the scope at the latest.
class Mapping {
 public:
  struct Request {
    ur_map_flags_t flags;
    std::size_t offset;
    std::size_t size;
    bool blocking = true;
  };

  Mapping(ur_queue_handle_t queue, ur_mem_handle_t buffer, const Request& request,
          const WaitList& waits = {}, ur_event_handle_t* done = nullptr);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] Bytes bytes() const { return bytes_at(data_, size_); }
  void store(const Bytes& bytes) const;
  /// Only enqueues it.
  void unmap(const WaitList& waits = {}, ur_event_handle_t* done = nullptr);

 private:
  ur_queue_handle_t queue_;
  ur_mem_handle_t buffer_;
  std::size_t size_;
  void* data_ = nullptr;
};

/// A context with an in-order queue on one of its devices: what most cases start from.
struct Bench {
  /// The last device alone, since device 0 is where a forgotten device switch lands.
  Bench();
  Bench(const Devices& context_devices, Device chosen);

  [[nodiscard]] Queue another_queue(ur_queue_flags_t flags = in_order) const;
  [[nodiscard]] Memory memory(MemoryKind kind, std::size_t size) const;
  [[nodiscard]] Memory memory(MemoryKind kind, const Bytes& content) const;
  /// Its content comes from creation, so no queue has touched it.
  [[nodiscard]] Buffer buffer(Bytes content) const;
  [[nodiscard]] Bytes content(const Memory& memory) const;
  [[nodiscard]] Bytes content(ur_mem_handle_t buffer, std::size_t size) const;
  /// A legal, non-zero origin for a sub-buffer.
  [[nodiscard]] std::size_t sub_buffer_origin() const;
  void finish() const;

  Device device;
  Context context;
  Queue queue;
};

}  // namespace understudy::conformance::ur
