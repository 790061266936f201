#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "mocks/ur/state/object.hpp"

namespace understudy::mocks::ur {

/// Every handle that the mock has made or seen.
class Handles {
 public:
  using Numbering = std::map<std::string, unsigned, std::less<>>;

  /// Where a scope began.
  struct Checkpoint {
    std::uint64_t serial = 0;
    Numbering numbering;
  };

  /// Its count is known, so it can leak.
  Object& create(const std::string& type_name);
  /// It lives as long as the process, as a root device does.
  Object& create_permanent(const std::string& type_name, unsigned number);
  Object& create_dummy(unsigned char* data, std::size_t size_bytes);

  [[nodiscard]] Object* find(const void* handle) const;
  /// Takes on a handle that it has not seen as an invented one.
  Object& operator[](const void* handle);

  /// Raises use-after-free, and returns false, for a handle whose last reference is gone.
  bool check_alive(const void* handle);
  void retain(Object& object);
  void release(Object& object);

  /// The handle, for an info query to return. A client may ask an event for its queue after
  /// releasing that queue, and use the answer: real adapters keep parents alive.
  void* handle_for_query(Object& object);

  [[nodiscard]] Checkpoint checkpoint() const { return {next_serial_, numbering_}; }
  void report_leaks(const Checkpoint& since);
  void roll_back(const Checkpoint& to);

 private:
  Object& add(Object::Origin origin);
  void quarantine(Object& object);

  std::unordered_map<const void*, std::shared_ptr<Object>> objects_;
  /// Released ones keep their addresses for a while, so that a late use is recognised.
  std::deque<std::shared_ptr<Object>> quarantine_;
  Numbering numbering_;
  std::uint64_t next_serial_ = 1;
};

}  // namespace understudy::mocks::ur
