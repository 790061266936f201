#pragma once

// A code object in a device's memory.

#include <memory>
#include <optional>
#include <string>
#include <understudy/code_object.hpp>

#include "mocks/machine/memory/memory.hpp"

namespace understudy::mocks::gpu {
class Program;
}

namespace understudy::mocks::machine {

class LoadedCode {
 public:
  /// Null where memory ran out. Throws code_object::Malformed.
  static std::shared_ptr<LoadedCode> load(std::string file, std::string_view target, Memory& memory,
                                          int device);

  /// Empty for no such symbol.
  [[nodiscard]] Range symbol(std::string_view name) const;
  /// Makes a variable that is a pointer lead to managed memory.
  void point_at_managed(std::string_view name, Address memory);
  /// The file and line of the instruction at this offset; none where it was built without `-g`.
  Frame source_of(std::uint32_t offset);

  std::shared_ptr<gpu::Program> program;  // null for an architecture that we do not run
  std::shared_ptr<Allocation> image;
  std::shared_ptr<Backing> backing;  // as in ROCm, a pending kernel keeps it after an unload
  std::vector<Address> managed;

 private:
  std::string file_;
  code_object::Image layout_;
  std::string path_;               // of a copy of the file, once a finding has needed one
  std::optional<bool> has_lines_;  // found on first use, since the file may be large
};

/// Why this host cannot run code for that target, as a noun; "" if it can.
std::string obstacle_to_running(std::string_view target);

}  // namespace understudy::mocks::machine

namespace understudy::mocks {

struct KernelCode {
  std::shared_ptr<machine::LoadedCode> module;
  code_object::Kernel kernel;
  std::string name;  // as its source has it
};

}  // namespace understudy::mocks
