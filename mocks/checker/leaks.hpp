#pragma once

// The `leak-*` rules.

#include <cstdint>

#include "harness/formats/rule.hpp"
#include "mocks/commands/command.hpp"

namespace understudy::mocks::checker {

/// Something that the program must release.
struct Resource {
  findings::Rule rule;
  int device;
  findings::CallSite created;
  MemoryKind kind{};
  std::uint64_t size_bytes = 0;  // 0 unless it is memory
  std::uint64_t serial = 0;
  bool is_only_reserved = false;
};

/// A resource's key is its handle or its allocation's id. No handle is as small as an id.
class Leaks {
 public:
  explicit Leaks(const NameOf& name_of) : name_of_(name_of) {}

  void created(Handle key, const Resource& resource) {
    alive_.try_emplace(key, resource).first->second.serial = next_serial();
  }
  /// For what was released, or is excused.
  void forget(Handle key) { alive_.erase(key); }
  /// The same for all that was created since `next_serial` gave this. 0: all.
  void forget_since(std::uint64_t serial);
  /// It goes on counting across machines.
  static std::uint64_t next_serial();

  /// Raises a finding for each that is left, once. With a prefix, only for those that were made
  /// inside a call whose name has it.
  void report(std::string_view within_prefix = "");

 private:
  const NameOf& name_of_;
  PooledHashMap<Handle, Resource> alive_;
};

}  // namespace understudy::mocks::checker
