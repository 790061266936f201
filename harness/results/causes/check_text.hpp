#pragma once

// GoogleTest's failure messages, as sentences.

#include <string>
#include <string_view>

namespace understudy::results {

struct CheckText {
  std::string expression;  // the source that was checked, without values; empty for a bare message
  std::string sentence;    // "count is 2, not 99"
  std::string remark;      // what the test's author added
};

CheckText read_check(std::string_view message);

/// Without what differs from run to run: "stream#2" becomes "stream", and an address goes.
std::string without_handles(std::string_view text);

/// Also without numbers and paths, for an identity.
std::string without_values(std::string_view text);

}  // namespace understudy::results
