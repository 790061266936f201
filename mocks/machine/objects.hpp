#pragma once

// Everything that a program holds by a handle.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "mocks/checker/checker.hpp"

namespace understudy::mocks::machine {

enum class Kind : std::uint8_t {
  stream,
  event,
  pool,
  module,
  function,
  context,
  graph,
  node,
  executable,
  user_object,
  physical,
  external,
  array,
  texture,
  surface
};

/// A derived type names its Kind as `static constexpr Kind kind`.
struct Object {
  virtual ~Object() = default;

  Handle handle = 0;
  int device = 0;
  findings::CallSite created;
};

class Objects {
 public:
  explicit Objects(checker::Checker& checker);

  /// Makes a T with a new handle. What the runtime owns has no leak rule, and no `created`.
  template <class T>
  std::shared_ptr<T> create(int device, std::optional<findings::Rule> leak_rule) {
    auto object = std::make_shared<T>();
    object->device = device;
    add(T::kind, object, leak_rule);
    return object;
  }

  /// Null for a handle that is null, dead, foreign or of another kind.
  template <class T>
  [[nodiscard]] T* find(const void* handle) const {
    return static_cast<T*>(find(T::kind, reinterpret_cast<Handle>(handle)));
  }

  /// The program never sees it, so null streams take no number from those that it creates.
  static Handle null_stream_handle(int device);

  /// Kills the handle. The object lives on while anything else shares it.
  void destroy(const Object& object);

  void clear() { alive_.clear(); }

  /// Raises use-after-free, naming the call that destroyed it, if the handle was once alive.
  void report_if_dead(const void* handle) const;

  [[nodiscard]] std::string name_of(Handle handle) const;

  /// By kind, then oldest first.
  [[nodiscard]] std::vector<std::shared_ptr<Object>> alive() const;

 private:
  static constexpr std::size_t kind_count = static_cast<std::size_t>(Kind::surface) + 1;
  static_assert(kind_count < 16, "a handle has four bits for its kind, and null streams take one");

  void add(Kind kind, std::shared_ptr<Object> object, std::optional<findings::Rule> leak_rule);
  [[nodiscard]] Object* find(Kind kind, Handle handle) const;

  checker::Checker& checker_;
  std::array<std::uint64_t, kind_count> serials_before_{};
  std::unordered_map<Handle, std::shared_ptr<Object>> alive_;
};

}  // namespace understudy::mocks::machine
