#include "conformance/ur/support/bench.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace understudy::conformance::ur {

namespace {

void finish_queue(ur_queue_handle_t queue) {
  succeed_or_use_hip(urQueueFinish(queue), "urQueueFinish",
                     [] { hip().synchronize_every_device(); });
}

void copy_and_block(ur_queue_handle_t queue, void* to, const void* from, std::size_t size) {
  succeed_or_use_hip(urEnqueueUSMMemcpy(queue, true, to, from, size, 0, nullptr, nullptr),
                     "urEnqueueUSMMemcpy", [&] {
                       finish_queue(queue);
                       hip().copy(to, from, size);
                     });
}

/// It outlives any copy from it.
const std::uint8_t* lasting_bytes(std::size_t size, std::uint8_t value) {
  static std::mutex mutex;
  static std::map<std::pair<std::size_t, std::uint8_t>, Bytes> made;
  const std::lock_guard lock(mutex);
  return made.try_emplace({size, value}, size, value).first->second.data();
}

}  // namespace

void succeed_or_use_hip(ur_result_t result, std::string_view call,
                        const std::function<void()>& job) {
  if (result == UR_RESULT_SUCCESS || !needs_a_detour(result, call, has_hip())) return;
  bool is_done = false;
  cases::aside([&] {
    job();
    is_done = true;
  });
  if (!is_done) must_succeed(result, call);
}

void write(ur_queue_handle_t queue, void* memory, const Bytes& bytes) {
  copy_and_block(queue, memory, bytes.data(), bytes.size());
  // A blocking write promises only that the source can be reused.
  finish_queue(queue);
}

void write(ur_queue_handle_t queue, ur_mem_handle_t buffer, const Bytes& bytes,
           std::size_t offset) {
  MUST(urEnqueueMemBufferWrite(queue, buffer, true, offset, bytes.size(), bytes.data(), 0, nullptr,
                               nullptr));
  finish_queue(queue);
}

Bytes read(ur_queue_handle_t queue, const void* memory, std::size_t size) {
  Bytes bytes(size);
  copy_and_block(queue, bytes.data(), memory, size);
  return bytes;
}

Bytes read(ur_queue_handle_t queue, ur_mem_handle_t buffer, std::size_t size, std::size_t offset) {
  Bytes bytes(size);
  const ur_result_t result =
      urEnqueueMemBufferRead(queue, buffer, true, offset, size, bytes.data(), 0, nullptr, nullptr);
  if (needs_a_detour(result, "urEnqueueMemBufferRead")) {
    MUST(urEnqueueMemBufferReadRect(queue, buffer, true, {offset, 0, 0}, {}, {size, 1, 1},
                                    offset + size, offset + size, 0, 0, bytes.data(), 0, nullptr,
                                    nullptr));
  }
  return bytes;
}

Event start_fill(ur_queue_handle_t queue, const Memory& memory, std::uint8_t value,
                 const WaitList& waits) {
  Event done;
  const ur_result_t result = urEnqueueUSMFill(queue, memory.at(), 1, &value, memory.size(),
                                              waits.size(), waits.data(), done.out());
  if (needs_a_detour(result, "urEnqueueUSMFill")) {
    MUST(urEnqueueUSMMemcpy(queue, false, memory.at(), lasting_bytes(memory.size(), value),
                            memory.size(), waits.size(), waits.data(), done.out()));
  }
  flush(queue);
  return done;
}

Event start_copy(ur_queue_handle_t queue, const Memory& to, const Memory& from,
                 const WaitList& waits) {
  Event done;
  MUST(urEnqueueUSMMemcpy(queue, false, to.at(), from.at(), to.size(), waits.size(), waits.data(),
                          done.out()));
  flush(queue);
  return done;
}

void flush(ur_queue_handle_t queue) {
  // What waits for the work later makes the adapter submit it.
  needs_a_detour(urQueueFlush(queue), "urQueueFlush");
}

void wait_for(ur_event_handle_t event) {
  if (event == nullptr) fail_case("a command succeeded but gave no event");
  if (!needs_a_detour(urEventWait(1, &event), "urEventWait")) return;
  finish_every_queue();
  if (has_hip()) cases::aside([] { hip().synchronize_every_device(); });
}

Mapping::Mapping(ur_queue_handle_t queue, ur_mem_handle_t buffer, const Request& request,
                 const WaitList& waits, ur_event_handle_t* done)
    : queue_(queue), buffer_(buffer), size_(request.size) {
  MUST(urEnqueueMemBufferMap(queue, buffer, request.blocking, request.flags, request.offset, size_,
                             waits.size(), waits.data(), done, &data_));
}

Mapping::~Mapping() {
  if (data_ == nullptr) return;
  SHOULD(urQueueFinish(queue_));
  SHOULD(urEnqueueMemUnmap(queue_, buffer_, data_, 0, nullptr, nullptr));
  SHOULD(urQueueFinish(queue_));
}

void Mapping::store(const Bytes& bytes) const {
  std::copy(bytes.begin(), bytes.end(), static_cast<std::uint8_t*>(data_));
}

void Mapping::unmap(const WaitList& waits, ur_event_handle_t* done) {
  MUST(urEnqueueMemUnmap(queue_, buffer_, std::exchange(data_, nullptr), waits.size(), waits.data(),
                         done));
}

Bench::Bench() : Bench({last_device()}, last_device()) {}

Bench::Bench(const Devices& context_devices, Device chosen)
    : device(chosen), context(make_context(context_devices)), queue(another_queue()) {}

Queue Bench::another_queue(ur_queue_flags_t flags) const {
  return make_queue(context, device, flags);
}

Memory Bench::memory(MemoryKind kind, std::size_t size) const {
  return {context, device, {kind, size}};
}

Memory Bench::memory(MemoryKind kind, const Bytes& content) const {
  Memory made = memory(kind, content.size());
  if (kind == MemoryKind::device) {
    write(queue, made.at(), content);
  } else {
    std::copy(content.begin(), content.end(), made.at());
  }
  return made;
}

Buffer Bench::buffer(Bytes content) const {
  return make_buffer(context, content.size(),
                     UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, content.data());
}

Bytes Bench::content(const Memory& memory) const { return read(queue, memory.at(), memory.size()); }

Bytes Bench::content(ur_mem_handle_t buffer, std::size_t size) const {
  return read(queue, buffer, size);
}

std::size_t Bench::sub_buffer_origin() const {
  // OpenCL counts this in bits. The specification names no unit, and as bytes it suits both.
  return std::max<std::size_t>(info<std::uint32_t>(device, UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN), 64);
}

void Bench::finish() const { finish_queue(queue); }

}  // namespace understudy::conformance::ur
