#pragma once

// The rules that only watch. The machine says here what the program does, and each family of rules
// hears what concerns it. They raise findings, and move no byte.

#include "mocks/checker/host_races.hpp"
#include "mocks/checker/leaks.hpp"
#include "mocks/checker/lifetimes.hpp"
#include "mocks/checker/races.hpp"

namespace understudy::mocks::checker {

class Checker {
 public:
  explicit Checker(NameOf name_of) : name_of_(std::move(name_of)) {}
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;

  /// Gives the command its position.
  void submitted(Command& command) {
    command.position = order_.add(command);
    races_.submitted(command);
  }
  void kernel_accessed(Command& kernel, const Access& access, const PlaceOf& place_of = {}) {
    if (access.footprint && !access.is(Footprint::Use::plain)) races_.synchronise(kernel, access);
    if (access.is(Footprint::Use::plain)) host_races_.confirm(kernel, access, place_of);
    races_.check(kernel, access, place_of);
  }
  /// It has looked at a flag that the CPU may set, so that may have gone before it.
  void kernel_heard_from_host(const Command& kernel) {
    races_.heard_from_host(kernel);
    host_races_.forget_suspects();
  }
  /// It orders nothing: only a wait does.
  void finished(const Command& command) {
    races_.finished(command);
    host_races_.finished(command.position.id);
  }

  /// The host knows that the command has run, and so all that it follows.
  void host_waited_for(const Position& command) {
    races_.host_waited_for(command);
    const auto wait_for = [&](const ChainPrefix& commands) {
      order_.host_waited_for(commands);
      history_.host_waited_for(commands);
    };
    VectorClock::settle(command.clock.get(), wait_for);
    wait_for({command.chain, command.id});
  }
  [[nodiscard]] bool host_has_waited_for(const Position& command) const {
    return order_.host_has_waited_for({command.chain, command.id});
  }

  void destroyed(Handle object) {
    leaks_.forget(object);
    lifetimes_.destroyed(object);
  }
  /// No command can name it from now on.
  void freed(AllocationId allocation) { history_.freed(allocation); }

  HostRaces& host_races() { return host_races_; }
  Leaks& leaks() { return leaks_; }
  [[nodiscard]] const Lifetimes& lifetimes() const { return lifetimes_; }

 private:
  NameOf name_of_;
  Order order_;
  AccessHistory history_{order_};
  Races races_{order_, history_, name_of_};
  HostRaces host_races_{order_, history_, name_of_};
  Lifetimes lifetimes_{history_, name_of_};
  Leaks leaks_{name_of_};
};

}  // namespace understudy::mocks::checker
