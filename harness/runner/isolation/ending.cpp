#include "harness/runner/isolation/ending.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstring>

namespace understudy::isolation {

Ending Ending::of_wait_status(int status) {
  if (WIFSIGNALED(status)) return {.kind = Kind::signalled, .code = WTERMSIG(status)};
  return {.kind = Kind::exited, .code = WEXITSTATUS(status)};
}

int Ending::shell_status() const { return kind == Kind::exited ? code : 128 + code; }

std::string to_text(const Ending& ending) {
  if (ending.kind == Ending::Kind::exited) return fmt::format("exited with status {}", ending.code);
  if (ending.kind == Ending::Kind::timed_out) return "ran out of time";
  const char* name = sigabbrev_np(ending.code);
  if (name == nullptr) return fmt::format("was killed by signal {}", ending.code);
  return fmt::format("was killed by SIG{} ({})", name, sigdescr_np(ending.code));
}

std::string kind_of_death(const Ending& ending) {
  if (ending.kind == Ending::Kind::exited) return fmt::format("exit-{}", ending.code);
  if (ending.kind == Ending::Kind::timed_out) return "timeout";
  const char* name = sigabbrev_np(ending.code);
  return name == nullptr ? fmt::format("signal-{}", ending.code) : fmt::format("SIG{}", name);
}

Message to_message(const Ending& ending) {
  return {std::to_string(static_cast<int>(ending.kind)), std::to_string(ending.code),
          std::to_string(ending.seconds), std::to_string(ending.stragglers), ending.output};
}

Ending ending_from(const Message& message) {
  return {.kind = static_cast<Ending::Kind>(std::stoi(message.at(0))),
          .code = std::stoi(message.at(1)),
          .seconds = std::stod(message.at(2)),
          .stragglers = std::stoi(message.at(3)),
          .output = message.at(4)};
}

}  // namespace understudy::isolation
