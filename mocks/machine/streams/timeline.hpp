#pragma once

// What is pending, what waits for what, and simulated time. Nothing here blocks.

#include <bitset>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "mocks/commands/graph.hpp"
#include "mocks/machine/chooser.hpp"
#include "mocks/machine/run/shared_work.hpp"
#include "mocks/machine/watch/watch.hpp"

namespace understudy::mocks::machine {

class Timeline {
 public:
  Timeline(std::size_t devices, const Objects& objects, Memory& memory, checker::Checker& checker,
           Watch& watch, SharedWork& shared_work, std::uint64_t seed);

  Watch& watch() { return watch_; }
  SharedWork& shared_work() { return shared_work_; }

  Stream& null_stream(int device) { return *devices_.at(device).null_stream; }

  /// It follows the stream's earlier work, and what the null stream's rules say.
  Position append(Stream& stream, Command&& command);
  /// Only their edges order the steps. Returns those that touch pageable memory.
  Positions append_graph(Stream& stream, std::vector<GraphStep> steps);
  /// Whether making the stream wait for it would order anything.
  bool is_worth_waiting(const Stream& stream, const Position& earlier);
  /// For one that is gone, and was waited for.
  void forget(const Stream& stream);

  /// What a wait for it covers: for the null stream, the blocking streams too.
  Positions work_of(const Stream& stream);
  Positions work_of_device(int device) { return unsettled(devices_[device].used); }
  [[nodiscard]] Positions pending_where(const std::function<bool(const Operation&)>& wanted) const;

  /// Those of them that are pending, with all that they wait for, in no order.
  PooledVector<CommandId> needed_for(const Positions& commands);
  /// Whether those are only markers, which any device would have passed by now.
  bool needs_only_old_markers(const Positions& commands);
  /// Puts the result of `needed_for` into a seeded order in which it can run.
  void shuffle(PooledVector<CommandId>& commands, Chooser& chooser);

  /// Null once it has finished.
  Operation* pending(CommandId command);
  /// Null for none. ROCm has one thread for all callbacks, so no other starts meanwhile.
  [[nodiscard]] const Operation* running_callback() const { return running_callback_; }
  bool can_start(const Operation& operation);
  enum class Started : std::uint8_t {
    finished,
    host_code,  // the caller is to run and finish it
    busy,       // these two are to be started again
    waiting,
  };
  Started start(Operation& operation);
  /// True once after each kernel that a fault has ended.
  bool take_failure() { return std::exchange(has_failure_, false); }
  void finish(Operation& operation);

  std::uint64_t ends_at_ns(CommandId command);
  /// A kernel that watches its clock takes longer than was guessed. Once the marker has finished,
  /// this holds how much later that made it. Null while no kernel is pending.
  [[nodiscard]] std::shared_ptr<std::uint64_t> delay_of_next_marker() const {
    return kernels_ == 0 ? nullptr : make_pooled<std::uint64_t>(spun_ns_);
  }
  [[nodiscard]] CommandId last_id() const { return last_id_; }
  /// False if the stream was so already.
  bool hold(Stream& stream, bool held);
  [[nodiscard]] bool has_gates() const { return gates_ + kernels_ > 0; }
  [[nodiscard]] bool has_noticeable_work() const { return noticeable_ > 0; }

 private:
  struct StreamSet {
    bool Stream::* is_member;  // so that a command needs no search
    PooledMap<Handle, std::shared_ptr<Stream>> members;

    void add(Stream& stream) {
      if (!std::exchange(stream.*is_member, true))
        members[stream.handle] = stream.shared_from_this();
    }
  };

  /// Operations lie in the order of their ids, which keeps a long backlog fast.
  struct Page {
    static constexpr CommandId size = 64;
    Page() {}  // NOLINT(modernize-use-equals-default): that would fill it with zeros
    std::bitset<size> pending;
    std::array<std::optional<Operation>, size> operations;
  };

  struct DeviceStreams {
    std::shared_ptr<Stream> null_stream;
    StreamSet used{&Stream::is_used};
    StreamSet ahead_of_null{&Stream::is_ahead_of_null};  // blocking streams that it does not follow
  };

  /// The time on the host, with what it has slept.
  std::uint64_t now_ns();
  Position add(Stream& stream, Command&& command);
  void begin(Operation& operation);
  Started run_kernel(Operation& operation);
  Positions implied_waits(const Stream& stream);
  /// Finished, and known to the host as such, so that waiting for it changes nothing.
  bool is_settled(const Position& command);
  /// The latest command of each member. Drops the members for which that is settled, or `covered`.
  Positions unsettled(StreamSet& streams, CommandId covered = 0);
  template <class Function>
  bool search_back(const Positions& commands, PooledVector<CommandId>& needed, Function go_on);

  const Objects& objects_;
  Memory& memory_;
  checker::Checker& checker_;
  Watch& watch_;
  SharedWork& shared_work_;
  std::vector<DeviceStreams> devices_;
  PooledHashMap<CommandId, Page> pages_;
  const Operation* running_callback_ = nullptr;
  CommandId last_id_ = 0;
  std::uint64_t searches_ = 0;
  std::size_t noticeable_ = 0;
  int gates_ = 0;  // pending ones, and held streams
  int kernels_ = 0;
  bool has_failure_ = false;
  std::uint64_t seed_;
  std::uint64_t now_ns_ = 0;
  std::uint64_t spun_ns_ = 0;  // by the clocks of all kernels
  std::uint64_t slept_ns_;     // so far, of which now_ns_ knows
};

}  // namespace understudy::mocks::machine
