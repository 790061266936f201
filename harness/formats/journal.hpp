#pragma once

// What the notes of a journal hold. The same build writes and reads them, so they have no version.

#include <string>
#include <string_view>
#include <understudy/finding.hpp>
#include <vector>

#include "harness/formats/journal_file.h"
#include "harness/formats/suppressions.hpp"

namespace understudy::journal {

struct Note {
  int pid = 0;
  std::string key;
  std::string value;
  std::string detail;  // any bytes
};

std::vector<Note> parse_notes(std::string_view bytes);

/// Each with its note's value; and its detail.
namespace keys {
inline constexpr const char* process = "process";  // its name, before libunderstudy.so's first note
inline constexpr const char* finding = "finding";  // ; a Raised
inline constexpr const char* count = "count";  // which finding since the last `taken`; how often
inline constexpr const char* taken = "taken";  // "dropped", unless they still count
inline constexpr const char* crash = "crash";  // the signal, or 0 for none; "meant" if it is no bug
inline constexpr const char* frame = "frame";  // of that crash: the offset; the module
inline constexpr const char* exception = "exception";          // what one that escaped said
inline constexpr const char* fault_reached = "fault-reached";  // the fault, when it is first hit
inline constexpr const char* first_hit = "first-hit";          // ; a FirstHit
inline constexpr const char* call_site = "call-site";          // ; a CallSite
inline constexpr const char* simulator_loaded = "simulator-loaded";    // its ABI
inline constexpr const char* simulator_started = "simulator-started";  // at first use: "6.3"
inline constexpr const char* leaks_checked = "leaks-checked";          // at exit
inline constexpr const char* idle_thread_acted = "idle-thread-acted";  // once
inline constexpr const char* kernels_skipped = "kernels-skipped";      // a count; notes add up
inline constexpr const char* notice = "notice";                        // its kind; its message
inline constexpr const char* cannot_run = "cannot-run";                // why
}  // namespace keys

/// Where a call was made, as far as it matters for its findings.
struct Context {
  UnderstudyTestPosition test = {};
  bool is_off_main_thread = false;
};

/// A finding as its process records it: its frames have only their modules and offsets.
struct Raised : Finding {
  Context context;                                  // of its call
  std::vector<findings::Suppression> suppressions;  // those of its rule
  std::uint64_t device_count = 1;
  std::string case_name;  // of a suite; the reader fills it in

  /// The one that hides it, once its frames have names; null if none does.
  [[nodiscard]] const findings::Suppression* suppression() const;
  /// Equal for repeats of one finding: those from the same lines of source, in any process.
  [[nodiscard]] std::string repeat_key() const;
};

/// The first call that a fault made fail.
struct FirstHit {
  CallRecord call;
  UnderstudyTestPosition test = {};
};

/// Where a clean run makes a HIP call, so that a sweep can fail it.
struct CallSite {
  std::string call;
  std::uint64_t nth = 0;       // as --fail counts
  std::uint64_t identity = 0;  // equal for the same stack, in any process
  std::vector<Frame> callers;  // the innermost few, without names
};

}  // namespace understudy::journal
