#pragma once

#include <cstddef>
#include <map>
#include <mutex>

#include "adapters/ur-hip/memory/block.hpp"
#include "adapters/ur-hip/memory/mappings.hpp"
#include "adapters/ur-hip/platform/context.hpp"
#include "adapters/ur-hip/queue/stream.hpp"

namespace understudy::adapters::ur_hip {

enum class Access : bool { read, write };

/// The bytes of a buffer and of its sub-buffers.
///
/// Each device that uses them gets a replica. A write leaves only the writer's replica current, and
/// a command on a device with a stale one first migrates the bytes to it. The application orders
/// its own commands but knows nothing of migrations, so each migration comes after every earlier
/// command on the storage and before every later one.
///
/// A command holds the lock from settle() to end_use(), with its device current.
class Storage {
 public:
  /// `flags` and `host` are those of urMemBufferCreate.
  Storage(Context& context, std::size_t size_bytes, ur_mem_flags_t flags, void* host);
  /// Stands for the application's device memory.
  Storage(Context& context, std::size_t size_bytes, const Device& owner, void* memory, bool owned);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  /// Waits for what a command that failed half way may have left running.
  void settle();
  /// Makes the device's replica current by the time that `stream` gets further.
  void begin_use(const Device& device, const Stream& stream, Access access);
  void end_use(const Stream& stream, const MarkerPtr& end);
  /// Orders `stream` after every command that has used the storage.
  void wait_for_uses(const Stream& stream) const;

  /// Valid from the device's first use on.
  [[nodiscard]] std::byte* address_on(const Device& device) const;

  [[nodiscard]] std::size_t size_bytes() const { return size_bytes_; }
  Mappings& mappings() { return mappings_; }

  /// Where the host sees these bytes in every mapping, or null if each may be anywhere.
  [[nodiscard]] std::byte* host_address() const { return host_address_; }
  /// Whether all devices work in place at host_address(), so that nothing is ever copied.
  [[nodiscard]] bool lives_on_host() const { return lives_on_host_; }

 private:
  struct Replica {
    Block block;  ///< Empty where the application owns the memory.
    std::byte* address = nullptr;
    bool current = false;
  };

  Replica& replica_on(const Device& device);
  void migrate(int ordinal, Replica& replica, const Stream& stream);
  void forget_finished_uses();

  Ref<Context> context_;
  std::size_t size_bytes_;
  bool lives_on_host_ = false;
  Block pinned_;
  std::byte* host_address_ = nullptr;  ///< Also holds what the first replica starts with.

  std::mutex mutex_;
  std::map<int, Replica> replicas_;
  Mappings mappings_{*this};
  MarkerPtr last_migration_;
  std::map<std::uint64_t, MarkerPtr> last_use_by_stream_;
  bool has_unmarked_work_ = false;
};

}  // namespace understudy::adapters::ur_hip
