#include "adapters/ur-hip/memory/storage.hpp"

#include <algorithm>
#include <cstring>

namespace understudy::adapters::ur_hip {

Storage::Storage(Context& context, std::size_t size_bytes, ur_mem_flags_t flags, void* host)
    : context_(context), size_bytes_(size_bytes) {
  if ((flags & UR_MEM_FLAG_USE_HOST_POINTER) != 0) {
    // Replicas cache it. Registering it instead would clash with the application's registrations.
    host_address_ = static_cast<std::byte*>(host);
    return;
  }
  lives_on_host_ = (flags & UR_MEM_FLAG_ALLOC_HOST_POINTER) != 0;
  if (!lives_on_host_ && host == nullptr) return;

  // Which device will want the contents first is not known yet, so they wait in pinned memory.
  pinned_ = Block(UR_USM_TYPE_HOST, context.first_device(), size_bytes);
  if (host != nullptr) std::memcpy(pinned_.data(), host, size_bytes);
  host_address_ = pinned_.data();
}

Storage::Storage(Context& context, std::size_t size_bytes, const Device& owner, void* memory,
                 bool owned)
    : context_(context), size_bytes_(size_bytes) {
  Replica& replica = replicas_[owner.ordinal()];
  replica = {owned ? Block::adopt(memory) : Block(), static_cast<std::byte*>(memory), true};
}

Storage::~Storage() {
  // hipFree waits for the owning device alone, and a migration runs on the other one.
  if (has_unmarked_work_) context_->finish_queues();
  for (const auto& use : last_use_by_stream_) carry_on_after([&] { use.second->wait(); });
}

void Storage::settle() {
  if (!has_unmarked_work_) return;
  context_->finish_queues();
  LateErrors::rethrow();
  has_unmarked_work_ = false;
}

void Storage::begin_use(const Device& device, const Stream& stream, Access access) {
  forget_finished_uses();
  if (lives_on_host_) {
    has_unmarked_work_ = true;
    return;
  }
  Replica& replica = replica_on(device);
  if (last_migration_) stream.wait_for(*last_migration_);
  has_unmarked_work_ = true;
  if (!replica.current) migrate(device.ordinal(), replica, stream);
  if (access == Access::write) {
    for (auto& [ordinal, other] : replicas_) other.current = &other == &replica;
  }
}

void Storage::end_use(const Stream& stream, const MarkerPtr& end) {
  last_use_by_stream_[stream.id()] = end;
  has_unmarked_work_ = false;
}

void Storage::wait_for_uses(const Stream& stream) const {
  for (const auto& [stream_id, end] : last_use_by_stream_) stream.wait_for(*end);
}

std::byte* Storage::address_on(const Device& device) const {
  return lives_on_host_ ? host_address_ : replicas_.at(device.ordinal()).address;
}

Storage::Replica& Storage::replica_on(const Device& device) {
  Replica& replica = replicas_[device.ordinal()];
  if (replica.address == nullptr) {
    replica.block = Block(UR_USM_TYPE_DEVICE, device, size_bytes_);
    replica.address = replica.block.data();
  }
  return replica;
}

void Storage::migrate(int ordinal, Replica& replica, const Stream& stream) {
  const auto source =
      std::ranges::find_if(replicas_, [](const auto& entry) { return entry.second.current; });
  if (source != replicas_.end()) {
    wait_for_uses(stream);
    // HIP goes through the host where the two have no link.
    CHECK_HIP(hipMemcpyPeerAsync(replica.address, ordinal, source->second.address, source->first,
                                 size_bytes_, stream.native()));
    last_migration_ = stream.mark();
  } else if (host_address_ != nullptr) {
    CHECK_HIP(hipMemcpyAsync(replica.address, host_address_, size_bytes_, hipMemcpyDefault,
                             stream.native()));
    last_migration_ = stream.mark();
  }
  replica.current = true;
}

// A buffer may outlive any number of short-lived queues.
void Storage::forget_finished_uses() {
  constexpr std::size_t worth_asking_hip = 16;
  if (last_use_by_stream_.size() < worth_asking_hip) return;
  std::erase_if(last_use_by_stream_, [](const auto& use) { return use.second->reached(); });
}

}  // namespace understudy::adapters::ur_hip
