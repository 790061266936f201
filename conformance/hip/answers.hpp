#pragma once

// How a HIP case states what the runtime must answer, and records it for `understudy compare`.

#include <concepts>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>

#include "conformance/support/devices.hpp"
#include "conformance/support/memory.hpp"
#include "conformance/support/streams.hpp"

namespace understudy::conformance::hip {

using cases::checks;
using cases::expect_finding;

/// Its major and its minor version.
using Release = std::pair<int, int>;

/// The release that the runtime reports.
Release release();

template <class T>
T since(Release first, T newer, T older) {
  return release() >= first ? newer : older;
}

inline std::string as_text(std::string_view text) { return std::string(text); }
inline std::string as_text(hipError_t status) { return status_name(status); }
inline std::string as_text(std::same_as<bool> auto yes) { return yes ? "yes" : "no"; }
template <std::integral T>
  requires(!std::same_as<T, bool>)
std::string as_text(T number) {
  return std::to_string(number);
}

/// For a value that depends on the machine.
void record(std::string_view key, const auto& value) {
  cases::observe_machine(key, as_text(value));
}

bool expect_text(std::string_view key, const std::string& observed, const std::string& on_amd,
                 std::source_location where);

/// Records the value, and fails the case unless it is AMD's answer, or on NVIDIA a declared
/// difference. It returns whether it was AMD's answer.
bool answer(std::string_view key, const auto& observed, const auto& on_amd,
            std::source_location where = std::source_location::current()) {
  return expect_text(key, as_text(observed), as_text(on_amd), where);
}

/// On hardware cases share a process, so each starts with no error left over.
class AnyMachine : public testing::Test {
 protected:
  void SetUp() override;
};

class WithDevice : public AnyMachine {
 protected:
  void SetUp() override;
};

}  // namespace understudy::conformance::hip
