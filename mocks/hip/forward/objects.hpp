#pragma once

// The real runtime's handles, under the names that the simulator would give them. A real handle is
// an address that may be given out again, so the checker knows an object by a Handle of ours.

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "mocks/checker/checker.hpp"

namespace understudy::mocks::hip::forward {

struct Object {
  Handle handle = 0;
  int device = 0;
  bool is_alive = true;
  findings::CallSite created;
  Position recorded;            // of an event
  bool is_shared = false;       // an event that another process may record
  Handle module = 0;            // of a function
  std::int64_t references = 1;  // the program's
};

/// All objects of one type.
struct Family {
  /// Dead or alive.
  Object* find(Address real) {
    if (last_found != nullptr && last_found->first == real) return &last_found->second;
    const auto found = objects.find(real);
    return found == objects.end() ? nullptr : &(last_found = &*found)->second;
  }
  Handle next_handle() { return ++last_handle; }

  std::string_view type_name;
  Handle last_handle;
  std::unordered_map<Address, Object> objects;
  std::pair<const Address, Object>* last_found = nullptr;
};

class Objects {
 public:
  explicit Objects(checker::Checker& checker) : checker_(checker) {}

  /// By the name of its type in a signature: "stream", "graph_exec".
  Family& family(std::string_view type_name);

  /// With a rule, the program must release it.
  Object& create(Family& family, Address real, int device, std::optional<findings::Rule> leak_rule);
  /// `handle` is what it had before the call, since another thread may have its address by now.
  void destroy(Family& family, Address real, Handle handle);
  /// They went with the device's context, or may have.
  void forget_device(int device);
  void forgive_leak(Address real);

  static Handle null_stream_handle(int device) { return null_streams + device; }
  [[nodiscard]] std::string name_of(Handle handle) const;

 private:
  static constexpr int family_shift = 48;
  static constexpr Handle null_streams = Handle{1} << family_shift;

  checker::Checker& checker_;
  std::deque<Family> families_;
};

}  // namespace understudy::mocks::hip::forward
