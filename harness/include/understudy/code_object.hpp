#pragma once

// What a runtime needs to know about AMD GPU code in order to launch it.

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::code_object {

using Bytes = std::span<const std::byte>;

/// For an argument's size and its offset. It is far above what any GPU takes.
inline constexpr std::uint32_t max_argument_bytes = 1 << 20;

struct Argument {
  std::uint32_t offset_bytes = 0;
  std::uint32_t size_bytes = 0;

  friend bool operator==(const Argument&, const Argument&) = default;
};

struct Kernel {
  std::string name;
  std::vector<Argument> arguments;  // the caller's, without those that the runtime adds
  std::uint32_t max_block_threads = 1024;
  std::uint32_t shared_bytes = 0;   // what it declares, before any that a launch adds
  std::uint32_t private_bytes = 0;  // for each thread
  std::uint32_t vector_registers = 0;
  std::uint32_t scalar_registers = 0;
  std::uint32_t wavefront_size = 0;  // 0: the device's
  bool needs_whole_blocks = false;
  bool has_dynamic_stack = false;
  std::uint32_t accumulator_registers = 0;
  std::uint32_t argument_bytes = 0;
  std::map<std::string, Argument> hidden_arguments;  // by kind, such as "hidden_block_count_x"
  /// Those of its code object that printf names by a hash. Null where there are none.
  std::shared_ptr<const std::map<std::uint64_t, std::string>> printf_formats;

  friend bool operator==(const Kernel&, const Kernel&) = default;
};

struct Global {
  std::string name;
  std::uint64_t size_bytes = 0;
  std::vector<std::byte> initial;  // zeros follow

  friend bool operator==(const Global&, const Global&) = default;
};

struct CodeObject {
  std::string target;  // "gfx90a:xnack-"
  std::vector<Kernel> kernels;
  std::vector<Global> globals;

  friend bool operator==(const CodeObject&, const CodeObject&) = default;
};

/// A code object as it lies in a device's memory. All offsets count from its start.
struct Image {
  struct Symbol {
    std::uint64_t offset = 0;
    std::uint64_t size_bytes = 0;
  };
  /// The 8 bytes at `offset` are to hold the address of `target`.
  struct Relocation {
    std::uint64_t offset = 0;
    std::uint64_t target = 0;
  };

  std::vector<std::byte> bytes;  // zeros follow, up to `size_bytes`
  std::uint64_t size_bytes = 0;
  std::uint32_t code_start = 0;
  std::uint32_t code_end = 0;
  std::map<std::string, Symbol, std::less<>> symbols;  // its variables, and each "KERNEL.kd"
  std::vector<Relocation> relocations;
};

/// The bytes are not what they claim to be.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What stands before the target in metadata and in a bundle's entries.
inline constexpr std::string_view triple = "amdgcn-amd-amdhsa--";
inline constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";

/// Arguments of these sizes, each at its natural alignment.
std::vector<Argument> packed_arguments(const std::vector<std::uint32_t>& sizes_bytes);

/// For tests without a GPU compiler. Its kernels do nothing.
std::vector<std::byte> write_elf(const CodeObject& object);
/// A clang offload bundle with one such entry for each.
std::vector<std::byte> write_bundle(const std::vector<CodeObject>& objects);

}  // namespace understudy::code_object
