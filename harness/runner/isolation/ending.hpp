#pragma once

#include <cstdint>
#include <string>

#include "harness/runner/isolation/channel.hpp"

namespace understudy::isolation {

/// How a supervised process ended.
struct Ending {
  enum class Kind : std::uint8_t { exited, signalled, timed_out };

  Kind kind = Kind::exited;
  int code = 0;  // the exit status, or the signal
  double seconds = 0;
  int stragglers = 0;  // descendants that outlived it and were killed
  std::string output;  // its two ends, where it was captured

  static Ending of_wait_status(int status);
  [[nodiscard]] bool is_success() const { return kind == Kind::exited && code == 0; }
  /// As a shell reports it: 128 + N for a signal.
  [[nodiscard]] int shell_status() const;
};

/// "was killed by SIGSEGV (Segmentation fault)", "exited with status 3".
std::string to_text(const Ending& ending);

/// The same as a word of a cause's identity: "SIGSEGV", "timeout" or "exit-3".
std::string kind_of_death(const Ending& ending);

Message to_message(const Ending& ending);
Ending ending_from(const Message& message);

}  // namespace understudy::isolation
