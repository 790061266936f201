#include "mocks/checker/order.hpp"

#include <algorithm>

namespace understudy::mocks::checker {

bool follows(const Position& later, const Position& earlier) {
  if (later.chain == earlier.chain) return later.id >= earlier.id;
  return VectorClock::last_of(later.clock.get(), earlier.chain) >= earlier.id;
}

Position Order::add(const Command& command) {
  const auto can_continue = [&](const ChainPrefix& earlier) {
    const auto chain = chains_.find(earlier.chain);
    return chain != chains_.end() && chain->second.last == earlier.last &&
           chain->second.stream == command.stream;
  };
  const auto is_waited_for = [&](const VectorClock& part) {
    return part.is_settled || (part.bit == 0 && host_has_waited_for(part.commands));
  };
  Position position{.chain = ++last_id_};
  bool continues = false;
  for (const Position& earlier : command.after) {
    const ChainPrefix commands{earlier.chain, earlier.id};
    if (!continues && can_continue(commands)) {
      continues = true;
      position.chain = earlier.chain;
    } else if (host_has_waited_for(commands)) {
      continue;
    } else {
      position.clock = VectorClock::merge(
          position.clock, std::make_shared<const VectorClock>(VectorClock{commands}),
          is_waited_for);
    }
    position.clock = VectorClock::merge(position.clock, earlier.clock, is_waited_for);
  }
  // Any chain will do that it follows to the end, so a graph's next launch needs no new ones.
  if (!continues && command.node != 0) {
    if (const ChainPrefix* own = VectorClock::find(position.clock.get(), can_continue))
      position.chain = own->chain;
  }
  position.id = last_id_;
  Chain& chain = chains_[position.chain];
  chain = {command.stream, position.id, chain.waited_for};
  return position;
}

void Order::host_waited_for(const ChainPrefix& commands) {
  const auto chain = chains_.find(commands.chain);
  if (chain == chains_.end()) return;
  chain->second.waited_for = std::max(chain->second.waited_for, commands.last);
  if (chain->second.last == commands.last) chains_.erase(chain);
}

bool Order::host_has_waited_for(const ChainPrefix& commands) const {
  const auto chain = chains_.find(commands.chain);
  return chain == chains_.end() || chain->second.waited_for >= commands.last;
}

}  // namespace understudy::mocks::checker
