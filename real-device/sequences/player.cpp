#include "real-device/sequences/player.hpp"

#include <algorithm>
#include <cstdlib>
#include <understudy/text.hpp>
#include <vector>

#include "generated/hip_names.hpp"

namespace understudy::sequences {
namespace {

constexpr std::size_t page_bytes = 4096;

// Not hipGetErrorName, which gives CUDA's names on NVIDIA.
std::string name_of(hipError_t status) {
  const auto* known = std::ranges::find(hip_names::statuses, status, &registry::Enumerator::value);
  return known == std::end(hip_names::statuses) ? std::to_string(status) : known->name;
}

}  // namespace

const char* Buffer::kind_name() const {
  constexpr std::array names{"device", "pinned", "managed", "registered", "pool", "pageable"};
  return names.at(static_cast<std::size_t>(kind));
}

void Player::note(const std::string& key, const std::string& call, const std::string& answer) {
  answers_ << key << '\t' << answer << '\t' << call << '\n';
}

bool Player::note(const std::string& key, const std::string& call, hipError_t status) {
  note(key, call, name_of(status));
  return status == hipSuccess;
}

void Player::must(const std::string& call, hipError_t status) {
  if (!note(call.substr(0, call.find('(')), call, status)) throw Stuck{};
}

void Player::allocate(Buffer& buffer) {
  const std::size_t size = buffer.size_bytes;
  void* start = nullptr;
  const auto call = [&](const char* name) {
    return fmt::format("{}(&{}, {})", name, buffer.name, size);
  };
  if (buffer.kind == Kind::device) must(call("hipMalloc"), hipMalloc(&start, size));
  if (buffer.kind == Kind::pinned) must(call("hipHostMalloc"), hipHostMalloc(&start, size, 0));
  if (buffer.kind == Kind::managed) must(call("hipMallocManaged"), hipMallocManaged(&start, size));
  if (buffer.kind == Kind::pool)
    must(call("hipMallocAsync"), hipMallocAsync(&start, size, nullptr));
  if (buffer.kind == Kind::pageable || buffer.kind == Kind::registered) {
    start = std::aligned_alloc(page_bytes, (size / page_bytes + 1) * page_bytes);
    note("malloc", call("aligned_alloc"), "");
  }
  if (buffer.kind == Kind::registered) {
    must(fmt::format("hipHostRegister({}, {})", buffer.name, size),
         hipHostRegister(start, size, 0));
  }
  buffer.start = static_cast<std::byte*>(start);

  std::vector<std::byte> content(size);
  std::ranges::generate(content, [this] { return static_cast<std::byte>(random_()); });
  must(fmt::format("hipMemcpy({}, some bytes, {})", buffer.name, size),
       hipMemcpy(start, content.data(), size, hipMemcpyDefault));
  buffer.user = null_stream();
}

Buffer& Player::buffer() {
  const std::size_t slot = below(buffers_.size());
  auto kind = static_cast<Kind>(below(static_cast<std::size_t>(Kind::pageable) + 1));
  const auto size_bytes = one_of<std::size_t>({1, 8, 64, 257, 4096, 20'000});
  std::optional<Buffer>& known = buffers_.at(slot);
  if (known) return *known;
  int has_managed_memory = 0;
  std::ignore = hipDeviceGetAttribute(&has_managed_memory, hipDeviceAttributeManagedMemory, device);
  if (kind == Kind::managed && has_managed_memory == 0) kind = Kind::device;
  Buffer made{fmt::format("buffer{}", slot), kind, size_bytes, device};
  // The step's later choices must not depend on whether it had to make this.
  const std::minstd_rand state = random_;
  allocate(made);
  random_ = state;
  return known.emplace(made);
}

Stream Player::stream() {
  const std::size_t slot = below(streams_.size() + 1);
  const auto flags = one_of<unsigned>({hipStreamDefault, hipStreamNonBlocking});
  if (slot == streams_.size()) return null_stream();
  std::optional<Stream>& known = streams_.at(slot);
  if (known) return *known;
  Stream made{fmt::format("stream{}", slot), nullptr, device};
  must(fmt::format("hipStreamCreateWithFlags(&{}, {})", made.name, flags),
       hipStreamCreateWithFlags(&made.handle, flags));
  return known.emplace(made);
}

Event& Player::event() {
  const std::size_t slot = below(events_.size());
  const auto flags = one_of<unsigned>({0, hipEventBlockingSync, hipEventDisableTiming});
  std::optional<Event>& known = events_.at(slot);
  if (known) return *known;
  Event made{fmt::format("event{}", slot), nullptr, flags != hipEventDisableTiming};
  must(fmt::format("hipEventCreateWithFlags(&{}, {})", made.name, flags),
       hipEventCreateWithFlags(&made.handle, flags));
  return known.emplace(made);
}

void Player::wait_for(Buffer& buffer) {
  if (const std::optional<Stream> user = std::exchange(buffer.user, std::nullopt)) {
    must(fmt::format("hipStreamSynchronize({})", user->name), hipStreamSynchronize(user->handle));
  }
}

void Player::wait_for_all() {
  for (std::optional<Buffer>& each : buffers_) {
    if (each) wait_for(*each);
  }
}

void Player::use(Buffer& buffer, const Stream& stream) {
  const bool host_waits = below(3) == 0;
  if (buffer.user && buffer.user->handle != stream.handle) {
    // A runtime may read or write pageable memory during the call.
    if (host_waits || buffer.user->device != device || buffer.kind == Kind::pageable) {
      wait_for(buffer);
    } else {
      hipEvent_t link = nullptr;
      must("hipEventCreate(&link)", hipEventCreate(&link));
      must(fmt::format("hipEventRecord(link, {})", buffer.user->name),
           hipEventRecord(link, buffer.user->handle));
      must(fmt::format("hipStreamWaitEvent({}, link)", stream.name),
           hipStreamWaitEvent(stream.handle, link, 0));
      must("hipEventDestroy(link)", hipEventDestroy(link));
    }
  }
  buffer.user = stream;
}

void Player::note_content(Buffer& buffer) {
  wait_for(buffer);
  std::string content(buffer.size_bytes, '\0');
  must(fmt::format("hipMemcpy(host, {}, {})", buffer.name, content.size()),
       hipMemcpy(content.data(), buffer.start, content.size(), hipMemcpyDefault));
  note("content", fmt::format("the checksum of {}", buffer.name), text::checksum(content));
}

void Player::release(Buffer& buffer, bool is_freed) {
  wait_for(buffer);
  const Buffer gone = buffer;
  for (std::optional<Buffer>& each : buffers_) {
    if (each && each->name == gone.name) each.reset();
  }
  const auto call = [&](const char* name) { return fmt::format("{}({})", name, gone.name); };
  if (is_freed) return;
  if (gone.kind == Kind::registered) must(call("hipHostUnregister"), hipHostUnregister(gone.start));
  if (gone.kind == Kind::pinned) must(call("hipHostFree"), hipHostFree(gone.start));
  if (!gone.is_on_host()) must(call("hipFree"), hipFree(gone.start));
  if (gone.kind == Kind::registered || gone.kind == Kind::pageable) std::free(gone.start);
}

void Player::release(const Stream& stream) {
  for (std::optional<Buffer>& each : buffers_) {
    if (each && each->user && each->user->handle == stream.handle) wait_for(*each);
  }
  // ROCm reads the stream of an event's latest record, alive or not.
  for (std::optional<Event>& each : events_) {
    if (each && each->is_recorded) release(*each);
  }
  for (std::optional<Stream>& each : streams_) {
    if (each && each->name == stream.name) each.reset();
  }
  must(fmt::format("hipStreamDestroy({})", stream.name), hipStreamDestroy(stream.handle));
}

void Player::release(Event& event) {
  const std::string call = fmt::format("hipEventDestroy({})", event.name);
  const hipError_t status = hipEventDestroy(event.handle);
  for (std::optional<Event>& each : events_) {
    if (each && &*each == &event) each.reset();
  }
  must(call, status);
}

void Player::finish() {
  for (std::optional<Buffer>& each : buffers_) {
    if (each) note_content(*each);
    if (each) release(*each);
  }
  for (std::optional<Event>& each : events_) {
    if (each) release(*each);
  }
  for (const std::optional<Stream>& each : streams_) {
    if (each) release(Stream(*each));
  }
}

void Player::play(std::span<const std::uint64_t> steps) {
  std::vector<Step> all;
  for (const std::span<const Step> family : {memory_steps(), transfer_steps(), stream_steps()}) {
    all.insert(all.end(), family.begin(), family.end());
  }
  try {
    if (hipGetDeviceCount(&device_count) != hipSuccess || hipSetDevice(0) != hipSuccess) {
      must("hipGetDeviceCount()", hipGetDeviceCount(&device_count));
      must("hipSetDevice(0)", hipSetDevice(0));
    }
    for (const std::uint64_t step : steps) {
      random_.seed(step / all.size());
      all[step % all.size()](*this);
      answers_.flush();  // a crash must not take the earlier calls with it
    }
    finish();
  } catch (const Stuck&) {
    std::ignore = hipDeviceSynchronize();
  }
  answers_ << '\n' << std::flush;
}

}  // namespace understudy::sequences
