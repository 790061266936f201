#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "adapters/ur-hip/memory/storage.hpp"
#include "adapters/ur-hip/program/signatures.hpp"

namespace understudy::adapters::ur_hip {

/// The arguments of a kernel, as they have been set so far.
class Arguments {
 public:
  using Value = std::vector<std::byte>;
  struct Local {
    std::size_t size_bytes;
  };
  struct BufferRange {
    std::weak_ptr<Storage> storage;  ///< A kernel that is cached must not keep memory alive.
    std::size_t origin;
    Access access;
  };
  using Argument = std::variant<Value, Local, BufferRange>;

  /// Without a signature, indices and sizes are taken on trust.
  explicit Arguments(std::optional<Signature> signature) : signature_(std::move(signature)) {}

  void set_value(std::size_t index, const void* value, std::size_t size_bytes);
  void set_pointer(std::size_t index, const void* pointer);
  void set_local(std::size_t index, std::size_t size_bytes);
  void set_buffer(std::size_t index, ur_mem_handle_t buffer, ur_mem_flags_t access);

  [[nodiscard]] const std::optional<Signature>& signature() const { return signature_; }
  [[nodiscard]] const std::map<std::size_t, Argument>& by_index() const { return by_index_; }

  /// Throws if an argument has been left out.
  void check_complete() const;

  /// Local arguments share the launch's dynamic shared memory, and each is passed as its offset.
  struct LocalLayout {
    std::map<std::size_t, std::uint64_t> offsets;
    std::size_t size_bytes = 0;
  };
  [[nodiscard]] LocalLayout local_layout() const;

 private:
  /// Zero where the binary does not say.
  [[nodiscard]] std::size_t declared_bytes(std::size_t index) const;
  void check_declared_size(std::size_t index,
                           std::initializer_list<std::size_t> accepted_bytes) const;
  void set(std::size_t index, Argument argument);

  std::optional<Signature> signature_;
  std::map<std::size_t, Argument> by_index_;
};

}  // namespace understudy::adapters::ur_hip
