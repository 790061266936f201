#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "harness/runtime/registry/signature.hpp"
#include "mocks/commands/region.hpp"

namespace understudy::mocks::hip::forward {

/// An argument, or a part of one, in the layout of whichever ABI was called.
struct Value {
  [[nodiscard]] std::uint64_t word() const {
    std::uint64_t whole = 0;
    if (type->size_bytes != sizeof whole) return registry::load_word(*type, at);
    std::memcpy(&whole, at, sizeof whole);
    return whole;
  }
  [[nodiscard]] Value pointee() const { return {type->pointee, pointer_to(word())}; }
  [[nodiscard]] Value field(std::string_view name) const {
    const registry::Field& found = *std::ranges::find(type->fields, name, &registry::Field::name);
    return {found.type, static_cast<const char*>(at) + found.offset_bytes};
  }
  [[nodiscard]] bool is(std::string_view enumerator) const {
    const registry::Enumerator* named = registry::find_enumerator(*type, enumerator);
    return named != nullptr && named->value == static_cast<std::int64_t>(word());
  }

  const registry::Type* type;
  const void* at;
};

}  // namespace understudy::mocks::hip::forward
