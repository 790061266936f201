#pragma once

// A binary trie by chain, whose nodes never change. So clocks share all that they have in common,
// and the clock at the end of a thousand chained streams costs ten new nodes, not a thousand.

#include <bit>
#include <memory>

#include "mocks/commands/command.hpp"

namespace understudy::mocks {

struct VectorClock {
  using Pointer = std::shared_ptr<const VectorClock>;  // null is the empty clock

  ChainPrefix commands;  // of a leaf; otherwise of any leaf below
  CommandId bit = 0;     // the highest in which the chains below differ; 0 in a leaf
  Pointer low;
  Pointer high;
  mutable bool is_settled = false;  // the host has waited for all of it

  /// The last command that it holds of the chain; 0 for none.
  static CommandId last_of(const VectorClock* clock, CommandId chain) {
    while (clock != nullptr && clock->bit != 0)
      clock = ((chain & clock->bit) != 0 ? clock->high : clock->low).get();
    return clock != nullptr && clock->commands.chain == chain ? clock->commands.last : 0;
  }

  /// It leaves out the parts that it comes by and finds needless, which keeps a clock small.
  static Pointer merge(const Pointer& a, const Pointer& b, const auto& is_needless) {
    const auto is_empty = [&](const Pointer& clock) { return !clock || is_needless(*clock); };
    if (is_empty(a)) return is_empty(b) ? nullptr : b;
    if (a == b || is_empty(b)) return a;
    if (a->bit < b->bit) return merge(b, a, is_needless);
    const CommandId chain = b->commands.chain;
    if (const CommandId bit = std::bit_floor(a->commands.chain ^ chain); bit > a->bit)
      return (chain & bit) != 0 ? branch(bit, a, b) : branch(bit, b, a);
    if (a->bit == 0) return a->commands.last >= b->commands.last ? a : b;

    const bool is_level = a->bit == b->bit;
    const bool is_high = (chain & a->bit) != 0;
    const Pointer none;
    Pointer low = merge(a->low, is_level ? b->low : is_high ? none : b, is_needless);
    Pointer high = merge(a->high, is_level ? b->high : is_high ? b : none, is_needless);
    if (!low || !high) return low ? low : high;
    if (low == a->low && high == a->high) return a;
    if (low == b->low && high == b->high) return b;
    return branch(a->bit, std::move(low), std::move(high));
  }

  /// The first that passes the test, by chain, among those that are not settled. Null for none.
  static const ChainPrefix* find(const VectorClock* clock, const auto& test) {
    if (clock == nullptr || clock->is_settled) return nullptr;
    if (clock->bit == 0) return test(clock->commands) ? &clock->commands : nullptr;
    const ChainPrefix* found = find(clock->low.get(), test);
    return found != nullptr ? found : find(clock->high.get(), test);
  }

  /// Gives `wait_for` each that was not settled yet.
  static void settle(const VectorClock* clock, const auto& wait_for) {
    if (clock == nullptr || std::exchange(clock->is_settled, true)) return;
    if (clock->bit == 0) wait_for(clock->commands);
    settle(clock->low.get(), wait_for);
    settle(clock->high.get(), wait_for);
  }

 private:
  static Pointer branch(CommandId bit, Pointer low, Pointer high) {
    const ChainPrefix any = low->commands;
    return std::make_shared<const VectorClock>(
        VectorClock{any, bit, std::move(low), std::move(high)});
  }
};

}  // namespace understudy::mocks
