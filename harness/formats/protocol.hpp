#pragma once

// What the command line asks of a worker, such as a suite's runner, and what it answers. All else
// comes through the journal.

#include <cstdint>
#include <string>
#include <string_view>
#include <understudy/finding.hpp>
#include <vector>

#include "harness/formats/exit_status.hpp"

namespace understudy::runner {

/// A suite that is started with `serve_option`, `protocol_version` and a scratch folder answers
/// requests on its standard input. The version changes with anything in this file or the journal.
inline constexpr std::string_view serve_option = "--understudy-serve";
inline constexpr std::string_view protocol_version = "5";

struct Request {
  enum class Kind : std::uint8_t { list, load_subject, run, signal };

  Kind kind = Kind::run;
  std::string subject;
  std::vector<std::string> cases;  // in the order of the list; one process runs them all
  std::vector<std::string> faults;
  double timeout_seconds = 0;      // for each case; 0: no limit
  int site_repeats = 0;            // for a sweep's clean run: as faults::arm takes it
  bool blames_swallowing = false;  // a sweep's trial of a case whose checks hold without the fault
  int signal = 0;                  // to pass on to the running child; it gets no reply
  std::string omitted_call;        // for --mutate: as faults::omit takes them
  std::vector<Frame> omitted_from;
};

struct Listing {
  std::string suite;
  std::vector<std::string> cases;
  bool is_simulated = false;
  bool has_subject = false;  // it tests a library, and not the runtime itself
};

struct Reply {
  ExitStatus exit;
  Listing listing;
  std::string open_call;                // the outermost that had not returned
  std::vector<std::string> last_calls;  // where it was cut short
};

/// The journal notes of a suite's process, each with its value; and its detail. What follows
/// `began` is about that case.
namespace keys {
inline constexpr const char* bad_input = "bad-input";  // the message of an InputError
inline constexpr const char* began = "began";          // the case's name
inline constexpr const char* ended = "ended";          // its seconds
inline constexpr const char* returned = "returned";    // the child has done all that it was asked
inline constexpr const char* failure = "failure";      // the message; a Blame
inline constexpr const char* finding_blame = "finding-blame";  // a finding's message; a Blame
inline constexpr const char* suspect = "suspect";              // the function that it is about
inline constexpr const char* varies = "varies";
inline constexpr const char* skipped = "skipped";    // why
inline constexpr const char* checks = "checks";      // the rule of the specification
inline constexpr const char* expected = "expected";  // a rule id
inline constexpr const char* allowed = "allowed";    // one that only the simulator is sure to see
inline constexpr const char* of_machine = "of-machine";  // an observed key
inline constexpr const char* observed = "observed";      // a key; its value
inline constexpr const char* reached = "reached";        // an entry point; its result
inline constexpr const char* calls = "calls";            // those that led to a failure, one a line
inline constexpr const char* failed_release = "failed-release";    // a call that a fault made fail
inline constexpr const char* refused_release = "refused-release";  // by the subject; its result
}  // namespace keys

}  // namespace understudy::runner
