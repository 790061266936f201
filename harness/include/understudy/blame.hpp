#pragma once

#include <cstdint>
#include <string>

namespace understudy::cases {

/// What a suite knows about the cause of a failure. What is left empty is worked out from the
/// check's text, the case's claim and its calls.
struct Blame {
  std::string function;  // the subject's function to look at first
  /// What went wrong, as a word of the cause's identity. Stored expectation files hold it.
  std::string kind;
  std::string title;              // "{}" stands for the function, and "{rule}" for the case's rule
  std::string query;              // the enumerator that the function was asked for
  bool is_of_claim = false;       // the same words under another claim are another cause
  bool ends_case = false;         // what comes after it in the case is not checked
  std::string other_suspects;     // for the title: the call that made the object, or releases it
  std::uint64_t extent = 1;       // what it adds to its cause's count
  bool is_the_cases_own = false;  // the case misuses `function`, and the subject is not at fault

  friend bool operator==(const Blame&, const Blame&) = default;
};

}  // namespace understudy::cases
