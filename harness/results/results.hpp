#pragma once

// What a run found, as results.json holds it.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <understudy/finding.hpp>
#include <vector>

namespace understudy::results {

enum class Status : std::uint8_t { pass, fail, skip, crash, timeout, xfail, xpass };

std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);

/// A failure, crash or timeout that no expectation lists.
bool is_failure(Status status);
/// It makes the exit status 1: a failure, or an unexpected pass.
bool is_unexpected(Status status);

struct CaseResult {
  std::string name;
  std::string machine;
  std::string rocm;  // "6.3"; empty where it is not known
  std::uint64_t seed = 0;
  Status status = Status::pass;
  std::string reason;
  std::string replay;
  std::vector<Finding> findings;

  std::string fault;                    // what a sweep injected, as given to --fail
  std::string checks;                   // the rule of the specification
  std::string expectation;              // why an expectation file lists it
  std::string flaky;                    // why it failed at first, where a rerun passed
  std::vector<std::string> last_calls;  // oldest first; kept only for what did not pass
  std::vector<std::string> stack;       // where it crashed or hung
  std::string output;                   // the two ends of what it printed
  std::map<std::string, std::string> observations;
  bool what_if = false;            // `rocm` is not the release that the subject was built for
  bool idle_thread_acted = false;  // so the seed may not reproduce its order
  double seconds = 0;

  friend bool operator==(const CaseResult&, const CaseResult&) = default;
};

struct Subject {
  std::string suite;
  std::string path;       // empty for a suite that tests the runtime itself
  std::string built_for;  // its ROCm release, "6.3" or "6"; empty where it links no HIP

  friend bool operator==(const Subject&, const Subject&) = default;
};

struct Machine {
  std::string name;
  std::string file;  // the text of a machine file, for machine_file::parse_machine

  friend bool operator==(const Machine&, const Machine&) = default;
};

struct Shard {
  int index = 1;  // from 1
  int count = 1;

  friend bool operator==(const Shard&, const Shard&) = default;
};

/// For each entry point that was called, the names of the results that it gave.
using Reached = std::map<std::string, std::set<std::string>>;

struct Run {
  std::string command = "check";  // or "run" or "sweep"
  std::string tier = "mock";
  bool complete = true;  // false while it runs, and after it was interrupted
  Shard shard;
  std::map<std::string, std::string> ran_on;  // versions, the system, the runtime
  std::vector<Subject> subjects;
  std::vector<Machine> machines;
  Reached api;
  std::vector<CaseResult> cases;

  friend bool operator==(const Run&, const Run&) = default;
};

std::size_t count(std::span<const CaseResult> cases, Status status);

std::string to_json(const Run& run);
/// `source` names the text in errors. Throws InputError.
Run from_json(std::string_view text, const std::string& source);

std::string to_junit(const Run& run);

/// Writes results.json, and junit.xml for `check`, making the folder. Throws InputError.
void save(const Run& run, const std::filesystem::path& folder);
/// Takes a results folder, or the results.json itself. Throws InputError.
Run load(const std::filesystem::path& folder_or_file);

}  // namespace understudy::results
