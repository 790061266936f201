#include "harness/formats/rule.hpp"

#include <algorithm>
#include <array>

namespace understudy::findings {
namespace {

constexpr auto id_table = std::to_array<std::string_view>({
    "leak-memory",   "leak-stream",   "leak-event",      "leak-registration", "leak-ipc",
    "leak-module",   "leak-graph",    "leak-handle",     "bad-free",          "use-after-free",
    "out-of-bounds", "wrong-device",  "no-peer-access",  "host-access",       "race",
    "host-race",     "after-fork",    "after-teardown",  "deadlock",          "kernel-fault",
    "kernel-race",   "uninitialized", "spoiled-capture", "swallowed-error",   "unmodelled",
});
static_assert(id_table.size() == static_cast<std::size_t>(Rule::unmodelled) + 1, "one id per Rule");

}  // namespace

std::string_view id_of(Rule rule) { return id_table.at(static_cast<std::size_t>(rule)); }

std::optional<Rule> rule_named(std::string_view id) {
  const auto* const found = std::ranges::find(id_table, id);
  if (found == id_table.end()) return std::nullopt;
  return static_cast<Rule>(found - id_table.begin());
}

std::span<const std::string_view> rule_ids() { return id_table; }

}  // namespace understudy::findings
