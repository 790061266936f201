#pragma once

// What the command line and a suite's runner say to each other.

#include <cstdint>
#include <string>
#include <string_view>
#include <understudy/finding.hpp>
#include <vector>

#include "harness/runner/blame.hpp"
#include "harness/runner/isolation/channel.hpp"
#include "harness/runner/isolation/ending.hpp"

namespace understudy::runner {

/// A suite that is started with `serve_option`, `protocol_version` and a scratch folder answers
/// requests on its standard input, and then removes that folder. The version changes with anything
/// in this file.
inline constexpr std::string_view serve_option = "--understudy-serve";
inline constexpr std::string_view protocol_version = "2";

struct Request {
  enum class Kind : std::uint8_t { list, load_subject, run };

  Kind kind = Kind::run;
  std::string subject;
  std::vector<std::string> cases;  // in the order of the list; one process runs them all
  std::vector<std::string> faults;
  double timeout_seconds = 0;      // for each case
  int site_repeats = 0;            // for a sweep's clean run: as faults::record_sites takes it
  bool blames_swallowing = false;  // a sweep's trial of a case whose checks hold without the fault
};

/// One thing that happened in the child. What follows `began` is about that case.
struct Record {
  enum class Kind : char {
    suite_name = 'a',
    listed,           // a case's name
    simulated,        // the simulator is loaded
    has_subject,      // the suite tests a library, and not the runtime itself
    bad_input,        // the message of an InputError
    began,            // name
    ended,            // microseconds
    returned,         // the child has done all that it was asked to
    failure,          // message, packed blame
    finding_blame,    // a finding's message, packed blame
    suspect,          // the function that the case is about
    varies,           // its seed or its threads decide how often a cause shows
    skipped,          // reason
    escaped,          // what an exception said, the entry point that it left
    checks,           // the rule of the specification
    expected,         // a rule id
    observed,         // key, value
    reached,          // entry point, result
    call,             // one of the last calls
    open_call,        // the outermost call that had not returned
    frame,            // of the stack on which it died, packed
    fatal_signal,     // its number
    findings_kept,    // how many the journal must hold
    failed_release,   // an API call that a fault made fail, and that should have released something
    refused_release,  // one that failed though no fault struck in it; its result
  };

  Kind kind;
  std::string text;
  std::string detail = {};
};

struct Reply {
  isolation::Ending ending;
  std::vector<Record> records;
};

isolation::Message to_message(const Request& request);
Request request_from(const isolation::Message& message);

std::string pack(const cases::Blame& blame);
cases::Blame blame_from(std::string_view packed);
std::string pack(const Frame& frame);
Frame frame_from(std::string_view packed);

/// Packed records can be joined end to end. Reading stops where they make no sense.
std::string pack(const Record& record);
isolation::Message reply_message(const isolation::Ending& ending, std::string packed_records);
Reply reply_from(const isolation::Message& message);

}  // namespace understudy::runner
