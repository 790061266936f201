#pragma once

// Where a user's program crashed. Its heap may be what broke, so the dying process only notes
// addresses, and the process that started it looks them up.

#include <array>
#include <csignal>
#include <filesystem>
#include <string>
#include <understudy/finding.hpp>
#include <vector>

namespace understudy::crashes {

/// Those by which a process dies of its own doing.
inline constexpr std::array fatal_signals = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};

struct Crash {
  int signal = 0;
  std::vector<Frame> frames;  // innermost first, each with only its module and offset

  friend bool operator==(const Crash&, const Crash&) = default;
};

/// From now on a fatal signal is noted, and then kills this process as it would have. One that the
/// program or a sanitizer handles is left to them.
void record_into(const std::filesystem::path& journal_folder);

/// Those of every process, oldest first.
std::vector<Crash> read(const std::filesystem::path& journal_folder);

/// The user's innermost frames, as "function  file:line".
std::vector<std::string> stack_lines(const Crash& crash);
/// The same for frames that have been looked up.
std::vector<std::string> stack_lines(const std::vector<Frame>& frames);

}  // namespace understudy::crashes
