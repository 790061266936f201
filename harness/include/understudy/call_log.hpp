#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace understudy {

struct LoggedArgument {
  std::string name;
  std::string text;         ///< With enumerator names and stable handle names, such as "stream#2".
  std::uint64_t value = 0;  ///< The integer, enumerator or address that was passed.
  bool is_plain_integer = false;  ///< Its type has no names for its values.
};

/// A finished call of any UR or HIP entry point.
struct LoggedCall {
  std::string name;
  std::vector<LoggedArgument> arguments;
  std::string result;         ///< "hipSuccess"; empty for a function that returns nothing.
  int status = 0;             ///< The error code, where the function returns one.
  unsigned thread = 0;        ///< Threads count from 1, in the order of their first logged call.
  unsigned depth = 0;         ///< How many other calls this one was made from.
  std::optional<int> device;  ///< For HIP: the device that was current when the call began.
};

/// "hipMalloc(&buffer#1, 64) = hipSuccess  [device 1]"
std::string to_text(const LoggedCall& call);
std::ostream& operator<<(std::ostream& out, const LoggedCall& call);

/// Records the calls of all threads for as long as it lives. Logs may overlap.
class CallLog {
 public:
  CallLog();
  ~CallLog();
  CallLog(const CallLog&) = delete;
  CallLog& operator=(const CallLog&) = delete;

  /// In the order in which they returned.
  [[nodiscard]] std::vector<LoggedCall> calls() const;
  void clear();

 private:
  class Recorder;
  std::unique_ptr<Recorder> recorder_;
};

std::ostream& operator<<(std::ostream& out, const CallLog& log);

}  // namespace understudy
