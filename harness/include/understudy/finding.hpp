#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace understudy {

/// One frame of a stack. What could not be found is empty, or 0.
struct Frame {
  std::string function;
  std::string file;
  int line = 0;
  std::string module;
  std::uint64_t offset = 0;

  friend bool operator==(const Frame&, const Frame&) = default;
};

/// An API call, and where the user's code made it.
struct CallRecord {
  std::string name;    ///< "hipFree"; empty where there was no call.
  std::string text;    ///< "hipFree(buffer#1)"
  std::string within;  ///< The outermost API call in progress, such as "urUSMFree".
  std::vector<Frame> stack;

  friend bool operator==(const CallRecord&, const CallRecord&) = default;
};

/// What the CPU did, where the rule and the calls of a finding do not tell.
enum class CpuAccess : std::uint8_t {
  other,
  early_read,  ///< It read bytes that pending work has yet to write.
  after_free,  ///< It touched memory that has been freed.
};

/// One cause of trouble, however often it occurred.
struct Finding {
  std::string rule;  ///< A stable id, such as "leak-event".
  std::string message;
  CallRecord call;
  CallRecord origin;  ///< The earlier call that set the trap, if any.
  std::uint64_t count = 1;
  std::string process;  ///< Set where a run had several processes.
  CpuAccess cpu_access = CpuAccess::other;
  Frame in_kernel;  ///< The kernel's name and line, where its own instruction is at fault.

  friend bool operator==(const Finding&, const Finding&) = default;
};

/// The finding as the command line prints it: several lines, each ending in a newline.
std::string to_text(const Finding& finding);

/// What this process has raised and nobody has taken, oldest first.
std::vector<Finding> current_findings();

/// The same, and forgets them: the caller has dealt with them.
std::vector<Finding> take_findings();

}  // namespace understudy
