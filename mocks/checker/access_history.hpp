#pragma once

// The accesses that a later one could still conflict with, however long ago they ran.

#include <deque>
#include <map>
#include <tuple>

#include "mocks/checker/order.hpp"

namespace understudy::mocks::checker {

/// A byte that lies in both, if there is one. The gaps between rows belong to neither.
std::optional<Address> shared_byte(const Region& a, const Region& b);
std::optional<Address> shared_byte(const Access& a, const Access& b);

struct PastAccess : Access {
  /// "hipMemsetAsync on stream#1", or "node#2 of hipGraphLaunch on stream#1".
  [[nodiscard]] std::string command_text(const NameOf& name_of) const {
    return (footprint ? "kernel " + footprint->kernel + " of " : "") +
           (node != 0 ? name_of(node) + " of " : "") + std::string(call.name()) + " on " +
           name_of(stream);
  }

  Position position;
  Handle stream;
  Handle node;
  bool allocates;  // it counts as a write, but needs no byte
  findings::CallSite call;
  CommandId retired_after = 0;  // the latest command at that time
};

/// An access is retired once the host has waited for it, or a later one stands for it. A kernel
/// names its memory only as it runs, so what was retired since its launch is kept for it.
class AccessHistory {
 public:
  explicit AccessHistory(const Order& order) : order_(order) {}

  /// Those that share a byte with it, where one of the two writes. The writes come first.
  [[nodiscard]] PooledVector<const PastAccess*> conflicts_with(const Access& access) const;
  [[nodiscard]] const std::deque<PastAccess>& retired() const { return retired_; }

  void add(PastAccess&& access);
  /// For a write that follows `earlier`: what races with that on these bytes races with the write.
  void overwrite(const PastAccess& earlier, const Region& written);
  void host_waited_for(const ChainPrefix& commands);
  void freed(AllocationId allocation);
  /// Only kernels from this one on are still to run. 0: none is.
  void keep_retired_for(CommandId oldest_kernel);

 private:
  using Entry = std::pair<const std::pair<CommandId, CommandId>, PastAccess>;  // by chain, then id
  using ByCommand =
      std::multimap<std::pair<CommandId, CommandId>, PastAccess, std::less<>, Pooled<Entry>>;
  /// Reads apart from writes, then by the bit width of the span, so a search looks only nearby.
  using Key = std::tuple<bool, int, Region, CommandId>;
  using ByAddress = PooledMap<Key, ByCommand::iterator>;

  static Key key_of(const PastAccess& access);
  /// The caller mends `by_allocation_`.
  ByCommand::iterator retire(ByCommand::iterator entry);

  const Order& order_;
  ByCommand by_command_;
  PooledHashMap<AllocationId, ByAddress> by_allocation_;
  std::deque<PastAccess> retired_;
  CommandId oldest_kernel_ = 0;
};

}  // namespace understudy::mocks::checker
