#include "mocks/checker/leaks.hpp"

#include <fmt/format.h>

#include "harness/runtime/findings.hpp"

namespace understudy::mocks::checker {
namespace {

using findings::Rule;

std::string leaked_memory(const Resource& memory) {
  if (memory.rule == Rule::leak_ipc) return "another process's memory, was never closed";
  if (memory.is_only_reserved) return "reserved addresses, was never freed";
  switch (memory.kind) {
    case MemoryKind::registered:
      return "registered host memory, was never unregistered";
    case MemoryKind::pinned:
      return "pinned host memory, was never freed";
    case MemoryKind::managed:
      return "managed memory, was never freed";
    case MemoryKind::device:
      break;
  }
  return fmt::format("memory on device {}, was never freed", memory.device);
}

}  // namespace

std::uint64_t Leaks::next_serial() {
  static constinit std::uint64_t last = 0;
  return ++last;
}

void Leaks::forget_since(std::uint64_t serial) {
  std::erase_if(alive_, [&](const auto& each) { return each.second.serial > serial; });
}

void Leaks::report(std::string_view within_prefix) {
  for (const auto& [key, leak] : PooledMap<Handle, Resource>(alive_.begin(), alive_.end())) {
    if (!leak.created.within().starts_with(within_prefix)) continue;
    forget(key);
    findings::raise(leak.rule,
                    leak.size_bytes != 0
                        ? fmt::format("{}, {} bytes of {}", buffer_name(key), leak.size_bytes,
                                      leaked_memory(leak))
                        : fmt::format("{} of device {} was never {}", name_of_(key), leak.device,
                                      leak.rule == Rule::leak_module ? "unloaded" : "destroyed"),
                    leak.created);
  }
}

}  // namespace understudy::mocks::checker
