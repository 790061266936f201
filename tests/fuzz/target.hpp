#pragma once

// Each fuzz target states what must hold for any input. libFuzzer or replay_test.cpp drives it.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <understudy/input_error.hpp>

#include "harness/support/text.hpp"

namespace understudy::fuzz {

void machine(std::string_view input);
void expectations(std::string_view input);
void suppressions(std::string_view input);
void results(std::string_view input);
void code_object(std::string_view input);
void kernel(std::string_view input);
void visibility(std::string_view input);
void fault(std::string_view input);
void accept(std::string_view input);
void journal(std::string_view input);

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
};

inline constexpr Target targets[] = {{"machine", machine},
                                     {"expectations", expectations},
                                     {"suppressions", suppressions},
                                     {"results", results},
                                     {"code_object", code_object},
                                     {"visibility", visibility},
                                     {"fault", fault},
                                     {"accept", accept},
                                     {"journal", journal},
                                     {"kernel", kernel}};

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "does not hold: %s\n", claim);
  std::abort();
}

/// Gives what `parse` returns to `use`. A refusal is fine if it is one line that is safe to print.
template <class Parse, class Use>
void if_accepted(Parse parse, Use use) {
  decltype(parse()) parsed;
  try {
    parsed = parse();
  } catch (const InputError& error) {
    const std::string message = error.what();
    require(!message.empty() && message.find('\n') == std::string::npos &&
                text::printable(message) == message,
            "a refusal is one printable line");
    return;
  }
  use(parsed);
}

}  // namespace understudy::fuzz
