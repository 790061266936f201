#include "harness/cli/common/fault_names.hpp"

#include <fmt/format.h>

#include <span>
#include <understudy/input_error.hpp>

#include "generated/hip_names.hpp"
#include "harness/formats/fault.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

#if __has_include("generated/ur_names.hpp")
#include "generated/ur_names.hpp"
#endif

namespace understudy::cli {
namespace {

struct Api {
  const char* name;
  std::span<const char* const> calls;
  std::span<const registry::Enumerator> statuses;
};

constexpr Api apis[] = {
    {"hip", hip_names::fallible_calls, hip_names::statuses},
#if __has_include("generated/ur_names.hpp")
    {"ur", ur_names::fallible_calls, ur_names::statuses},
#endif
};

const Api& api_of(const std::string& call) {
  std::vector<std::string> known;
  for (const Api& api : apis) {
    if (contains(api.calls, call)) return api;
    known.insert(known.end(), api.calls.begin(), api.calls.end());
  }
  throw InputError(fmt::format("--fail: no call named {} can fail; the nearest is {}", call,
                               text::nearest(call, known)));
}

void check_error(const faults::Fault& fault, const Api& api) {
  if (fault.error.empty() || text::parse_number<int>(fault.error).value_or(0) != 0) return;
  std::vector<std::string> known;
  for (const registry::Enumerator& status : api.statuses) {
    if (status.value != 0) known.emplace_back(status.name);
  }
  if (contains(known, fault.error)) return;
  throw InputError(fmt::format("--fail: {} is not an error of {}; the nearest is {}", fault.error,
                               fault.call, text::nearest(fault.error, known)));
}

}  // namespace

std::vector<std::string> checked_faults(const std::vector<std::string>& faults) {
  std::vector<std::string> checked;
  for (const std::string& typed : faults) {
    const faults::Fault fault = faults::parse_fault(typed);
    check_error(fault, api_of(fault.call));
    add_once(checked, to_text(fault));
  }
  return checked;
}

bool is_a_fallible_hip_call(const std::string& name) {
  return contains(hip_names::fallible_calls, name);
}

std::string api_names() {
  std::string lines;
  for (const Api& api : apis) {
    for (const char* call : api.calls) lines += fmt::format("{} call {}\n", api.name, call);
    for (const registry::Enumerator& status : api.statuses) {
      if (status.value != 0) lines += fmt::format("{} error {}\n", api.name, status.name);
    }
  }
  return lines;
}

}  // namespace understudy::cli
