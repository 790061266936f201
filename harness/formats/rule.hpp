#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace understudy::findings {

enum class Rule : std::uint8_t {
  leak_memory,
  leak_stream,
  leak_event,
  leak_registration,
  leak_ipc,
  leak_module,
  leak_graph,
  leak_handle,
  bad_free,
  use_after_free,
  out_of_bounds,
  wrong_device,
  no_peer_access,
  host_access,
  race,
  host_race,
  after_fork,
  after_teardown,
  deadlock,
  kernel_fault,
  kernel_race,
  uninitialized,
  spoiled_capture,
  swallowed_error,
  unmodelled,
};

/// The published id, such as "leak-memory". It keeps its meaning for ever.
std::string_view id_of(Rule rule);
std::optional<Rule> rule_named(std::string_view id);
std::span<const std::string_view> rule_ids();

}  // namespace understudy::findings
