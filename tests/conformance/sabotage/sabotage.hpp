#pragma once

// Small faults that hooks put into a correct adapter. The suite must catch each.

#include <span>
#include <string_view>
#include <understudy/hooks.hpp>

namespace understudy::sabotage {

struct Sabotage {
  const char* name;
  const char* caught_by;  // a case, without "ur."
  const char* cause;      // a glob for the identity of a cause that the case must report
  Hook (*install)();
  const char* machine = "pair";
  const char* rocm = "6.3";
};

/// These change what the adapter's HIP calls do, as if it had made others.
std::span<const Sabotage> in_hip_calls();
/// These change what it is asked, or what it answers.
std::span<const Sabotage> in_ur_calls();
/// The same, for features that our adapter declines and the mock adapter has.
std::span<const Sabotage> in_the_mock_adapter();

/// For a HIP hook: the call is made by the adapter, in a UR call whose name starts so.
bool made_by(std::string_view ur_call = "ur");

/// Their names, with commas between.
inline constexpr const char* variable = "SABOTAGE";

}  // namespace understudy::sabotage
