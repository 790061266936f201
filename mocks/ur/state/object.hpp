#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <ur_mock_helpers.hpp>
#include <vector>

#include "harness/runtime/call_site.hpp"

namespace understudy::mocks::ur {

/// What the mock knows about one handle.
struct Object : std::enable_shared_from_this<Object> {
  enum class Origin : std::uint8_t {
    mock,
    dummy,     // a test's createDummyHandle: it is counted, and may stand for anything
    invented,  // any other value that a callback returned: it is never dereferenced
  };

  Origin origin = Origin::invented;
  void* address = nullptr;
  std::unique_ptr<mock::dummy_handle_t_> block;  // null where invented
  std::string type_name;                         // "queue"
  std::string name;                              // "queue#2"
  std::uint64_t serial = 0;
  std::optional<ur_native_handle_t> native;  // where it was made from a foreign one

  /// The handles that it was made from, such as its context.
  std::vector<std::pair<std::string, std::shared_ptr<Object>>> sources;

  /// False once a hook has changed who owns it. It is then neither leaked nor dead.
  bool count_is_known = false;
  bool released = false;
  findings::CallSite made_by;
  findings::CallSite released_by;
  std::vector<std::function<void()>> on_release;

  [[nodiscard]] bool is_ours() const { return origin == Origin::mock; }
  [[nodiscard]] std::size_t references() const { return block ? block->MRefCounter.load() : 1; }

  template <class Handle>
  [[nodiscard]] Handle handle() const {
    return static_cast<Handle>(address);
  }

  /// The nearest object of that type that it was made from, or null.
  [[nodiscard]] Object* source(std::string_view wanted) const;

  /// Its state as a queue, a buffer and so on. A handle from elsewhere begins with the defaults.
  template <class State>
  State& as() {
    for (std::any& state : states_) {
      if (auto* found = std::any_cast<State>(&state)) return *found;
    }
    return std::any_cast<State&>(states_.emplace_back(State{}));
  }

  void drop_state() { states_.clear(); }

 private:
  std::list<std::any> states_;
};

}  // namespace understudy::mocks::ur
