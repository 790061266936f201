#include "mocks/machine/kernels/loaded_code.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "harness/formats/code_object/reader.hpp"
#include "harness/formats/code_object/target.hpp"
#include "harness/stacks/stack.hpp"
#include "mocks/gpu/program.hpp"

namespace understudy::mocks::machine {

std::string obstacle_to_running(std::string_view target) {
  const std::string_view processor = code_object::processor_of(target);
  if (!gpu::architecture_named(processor)) return fmt::format("the machine code of {}", processor);
  return gpu::has_vector_unit() ? "" : "machine code on a CPU without AVX2";
}

std::shared_ptr<LoadedCode> LoadedCode::load(std::string file, std::string_view target,
                                             Memory& memory, int device) {
  auto loaded = std::make_shared<LoadedCode>();
  loaded->file_ = std::move(file);
  const code_object::Image& layout = loaded->layout_ = code_object::lay_out(loaded->file_);
  Allocation* image = memory.allocate_zeroed(MemoryKind::device, device, layout.size_bytes,
                                             Allocation::Owner::module, layout.bytes);
  if (image == nullptr) return nullptr;
  loaded->image = image->shared_from_this();
  loaded->backing = image->mapping.backing;
  for (const auto& [offset, target_offset] : layout.relocations) {
    const Address address = image->base() + target_offset;
    std::memcpy(loaded->backing->bytes_at(offset), &address, sizeof address);
  }
  for (const auto& [name, symbol] : layout.symbols)
    image->variables.push_back(loaded->symbol(name));
  std::ranges::sort(image->variables, {}, &Range::end);
  if (const auto architecture = gpu::architecture_named(code_object::processor_of(target)))
    loaded->program = std::make_shared<gpu::Program>(*architecture, layout);
  return loaded;
}

Range LoadedCode::symbol(std::string_view name) const {
  const auto found = layout_.symbols.find(name);
  if (found == layout_.symbols.end()) return {};
  const Address start = image->base() + found->second.offset;
  return {start, start + found->second.size_bytes};
}

void LoadedCode::point_at_managed(std::string_view name, Address memory) {
  const Range pointer = symbol(name);
  if (pointer.end - pointer.start != sizeof memory) return;
  std::memcpy(backing->bytes_at(pointer.start - image->base()), &memory, sizeof memory);
  managed.push_back(memory);
}

Frame LoadedCode::source_of(std::uint32_t offset) {
  if (!has_lines_) has_lines_ = file_.find(".debug_line") != std::string::npos;
  if (!*has_lines_) return {};
  if (path_.empty()) {
    // It stays open, since names are remembered by path.
    const int copy = memfd_create("understudy-code", MFD_CLOEXEC);
    if (copy < 0 || write(copy, file_.data(), file_.size()) != std::ssize(file_)) return {};
    path_ = fmt::format("/proc/{}/fd/{}", getpid(), copy);
  }
  const Frame address{.module = path_, .offset = offset};
  Frame place;
  for (const Frame& frame : stacks::ask_for_names({&address, 1})) {
    if (frame.line == 0) continue;
    place = {.file = frame.file, .line = frame.line};
    const auto is_in = [&](const char* folder) {
      return frame.file.find(folder) != std::string::npos;
    };
    if (std::ranges::none_of(std::array{"/include/hip/", "/include/sycl/", "/lib/clang/"}, is_in))
      break;
  }
  return place;
}

}  // namespace understudy::mocks::machine
