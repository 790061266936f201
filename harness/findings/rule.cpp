#include "harness/findings/rule.hpp"

#include <algorithm>
#include <array>

namespace understudy::findings {
namespace {

constexpr auto ids = std::to_array<std::string_view>({
    "leak-memory",
    "leak-stream",
    "leak-event",
    "leak-registration",
    "leak-ipc",
    "leak-module",
    "leak-handle",
    "bad-free",
    "use-after-free",
    "out-of-bounds",
    "wrong-device",
    "no-peer-access",
    "host-access",
    "race",
    "deadlock",
    "swallowed-error",
    "unmodelled",
});
static_assert(ids.size() == static_cast<std::size_t>(Rule::unmodelled) + 1, "one id per Rule");

}  // namespace

std::string_view id_of(Rule rule) { return ids.at(static_cast<std::size_t>(rule)); }

std::optional<Rule> rule_named(std::string_view id) {
  const auto* const found = std::ranges::find(ids, id);
  if (found == ids.end()) return std::nullopt;
  return static_cast<Rule>(found - ids.begin());
}

std::span<const std::string_view> rule_ids() { return ids; }

}  // namespace understudy::findings
