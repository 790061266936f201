#pragma once

// What a run found, as results.json holds it.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <understudy/finding.hpp>
#include <vector>

namespace understudy::results {

enum class Status : std::uint8_t { pass, fail, skip, crash, timeout, xfail, xpass };

/// Against a base. `none` where there is no base, or the base lacks the case.
enum class Change : std::uint8_t { none, broke, worse, better, fixed, same };

/// What the base or an expectation file knows of a failure.
enum class Standing : std::uint8_t {
  unknown,  // nothing
  spread,   // its cause, but not in this case or not this often
  known,
};

std::string_view name_of(Status status);
std::string_view name_of(Change change);
std::string_view name_of(Standing standing);

/// A failure, crash or timeout that no expectation lists.
bool is_failure(Status status);

/// How one cause showed in one case.
struct Failure {
  std::string cause;  // its identity: "kind@function"
  std::string title;
  std::string function;
  std::string file;  // from the root of its checkout, where it is in one
  int line = 0;
  std::string within;   // the subject's entry point that was running
  std::string message;  // what was seen here, in one line
  std::uint64_t count = 1;
  Standing standing = Standing::unknown;
  /// For a sweep: which of the lines that share its `failed_call` and this cause; 0 if unknown.
  std::uint64_t failed_place = 0;
  std::string on_simulator;  // what came of trying a failure of the device tier there
  std::string full_text;     // what an entry's `cause` words are looked for in; not stored

  friend bool operator==(const Failure&, const Failure&) = default;
};

inline constexpr const char* reproduced = "reproduced";
/// The one cause that moves from case to case between two runs of one build.
inline constexpr std::string_view crash_after_others = "crash@after-other-cases";

/// Something that limits what a verdict says.
struct Notice {
  std::string kind;
  std::string message;

  friend auto operator<=>(const Notice&, const Notice&) = default;
};

struct CaseResult {
  std::string name;
  std::string machine;
  std::string rocm;  // "6.3"; empty where it is not known
  std::uint64_t seed = 0;
  Status status = Status::pass;
  std::string reason;
  std::string replay;
  std::string mock_replay;  // tries a failure of the device tier on the captured machine
  std::vector<Finding> findings;

  std::vector<Failure> failures;  // one for each cause
  /// Of a case on a GPU: what the simulator shows of it, and the GPU did not or less often. The GPU
  /// may lose that race in any run, so these fail nothing, but count as known and as not fixed.
  std::vector<Failure> latent;
  Change change = Change::none;
  std::vector<Notice> notices;
  std::string fault;                    // what a sweep injected, as given to --fail
  std::string failed_call;              // where that hit: "hipMalloc in urQueueCreate"
  std::string failed_line;              // the same as "file:line"; not stored
  std::string checks;                   // the rule of the specification
  std::string expectation;              // why an expectation file lists it
  std::string flaky;                    // why it failed at first, where a rerun passed
  std::vector<std::string> last_calls;  // oldest first; kept only for what did not pass
  std::vector<std::string> stack;       // where it crashed or hung
  std::string output;                   // the two ends of what it printed
  std::map<std::string, std::string> observations;
  std::set<std::string> machine_keys;  // of the observations that a machine file holds
  std::uint64_t suppressed = 0;        // how many findings were hidden
  bool unchecked = false;              // it failed before it came to its own claim
  bool also_skipped = false;           // without its failures it would be a skip
  bool varies = false;                 // its seed or its threads decide how often a cause shows
  bool what_if = false;                // `rocm` is not the release that the subject was built for
  bool idle_thread_acted = false;      // so the seed may not reproduce its order
  double seconds = 0;

  friend bool operator==(const CaseResult&, const CaseResult&) = default;
};

struct Subject {
  std::string suite;
  std::string path;       // empty for a suite that tests the runtime itself
  std::string built_for;  // its ROCm release, "6.3" or "6"; empty where it links no HIP
  bool is_ours = false;   // the suite's default, since the user named none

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

/// What the run was judged against.
struct Base {
  std::string source;          // as given to --base; empty for none
  std::vector<Failure> fixed;  // one for each cause that the base has, and this run no longer

  friend bool operator==(const Base&, const Base&) = default;
};

/// For each entry point that was called, the names of the results that it gave.
using Reached = std::map<std::string, std::set<std::string>>;

struct Run {
  std::string command = "check";  // or "run" or "sweep"
  std::string tier = "mock";
  bool complete = true;               // false while it runs, and after it was interrupted
  std::vector<std::string> problems;  // why it does not show what was asked for
  std::vector<Notice> notices;
  Shard shard;
  /// The options and the checksums of the files that decide its results, by option.
  std::map<std::string, std::string> inputs;
  Base base;
  std::map<std::string, std::string> ran_on;  // versions, the system, the runtime
  std::vector<Subject> subjects;
  std::vector<Machine> machines;
  Reached api;
  std::vector<CaseResult> cases;

  /// Empty where it has none.
  [[nodiscard]] std::string input(const std::string& option) const {
    return inputs.contains(option) ? inputs.at(option) : "";
  }

  friend bool operator==(const Run&, const Run&) = default;
};

/// Adds the notices that follow from the result's other fields.
void add_implied_notices(CaseResult& result);

/// Names a latent failure that is not known.
inline constexpr const char* latent_notice = "latent";
/// The result does not show whether its process leaked.
inline constexpr std::string_view leaks_unchecked_notice = "leaks-unchecked";

/// Whether a cause that the result lacks is gone, and did not merely have no chance to show.
bool shows_absence(const CaseResult& result, std::string_view cause);

/// The result as it would be if its latent failures had shown.
CaseResult with_latent_shown(CaseResult result);

/// Visits every text of the run.
void for_each_text(Run& run, const std::function<void(std::string&)>& visit);

std::string to_json(const Run& run);
/// `source` names the text in errors. Throws InputError.
Run from_json(std::string_view text, const std::string& source);

std::string to_junit(const Run& run);

inline constexpr std::string_view results_file = "results.json";

/// Takes a results folder, or the results.json itself. Throws InputError.
Run load(const std::filesystem::path& folder_or_file);

}  // namespace understudy::results
