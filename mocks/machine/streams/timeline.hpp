#pragma once

// What is pending on each stream, what waits for what, and simulated time. Nothing here blocks.

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "mocks/machine/device.hpp"
#include "mocks/machine/streams/operation.hpp"

namespace understudy::mocks::machine {

/// Work to be finished, in no order. It names all that it depends on, too.
using Goal = std::vector<Mark>;

class Timeline {
 public:
  Timeline(std::span<Device> devices, const Objects& objects, std::uint64_t seed);

  /// It follows the stream's earlier work, `also_after`, and what the null stream's rules say.
  std::shared_ptr<Operation> append(Stream& stream, Work work, const Operation* also_after);

  /// Whether the null stream's rules would make its next operation wait for another stream.
  [[nodiscard]] bool waits_implicitly(const Stream& stream) const;

  static void add_to(Goal& goal, const Operation& operation);
  /// For the null stream, that covers the blocking streams.
  [[nodiscard]] Goal goal_for(const Stream& stream) const;
  [[nodiscard]] Goal goal_for_device(int device) const;
  /// What the host can notice without calling the runtime, of the work up to this ticket.
  [[nodiscard]] Goal noticeable_goal(Ticket last) const;

  /// Runs the goal's work in seeded order, and drops from the goal what has finished. It stops when
  /// nothing more can run, or at a host body: that is returned, as running, for the caller to run.
  std::shared_ptr<Operation> advance(Goal& goal);
  [[nodiscard]] bool can_advance(const Goal& goal) const;
  /// Finishes only markers that any device would have passed by now.
  void pass_old_markers(Goal& goal);
  void finish(Operation& operation);
  /// For the child of a fork, where the threads that ran host bodies do not exist.
  void finish_running();

  /// The stream that has yet to reach the mark, or null.
  [[nodiscard]] Stream* behind(const Mark& mark) const;
  [[nodiscard]] Ticket last_ticket() const { return last_ticket_; }
  [[nodiscard]] bool has_noticeable_work() const { return noticeable_ > 0; }
  [[nodiscard]] std::uint64_t finished_count() const { return finished_count_; }

  /// Seeded, and below `bound`.
  std::size_t draw(std::size_t bound);
  Races& races() { return races_; }

 private:
  void order_after(Stream& stream, std::span<const Operation* const> earlier);
  Stream* first_awaited(Operation& operation) const;
  Stream* runnable_towards(Stream& stream) const;

  std::span<Device> devices_;
  const Objects& objects_;
  Races races_;
  std::map<Handle, std::shared_ptr<Stream>> busy_;
  /// For each device, the busy blocking streams with work that its null stream does not follow yet.
  std::vector<std::map<Handle, const Stream*>> ahead_of_null_;
  Ticket last_ticket_ = 0;
  std::uint64_t finished_count_ = 0;
  std::size_t noticeable_ = 0;
  std::uint64_t now_ns_ = 0;  // on the host
  std::array<unsigned short, 3> random_state_{};
};

}  // namespace understudy::mocks::machine
