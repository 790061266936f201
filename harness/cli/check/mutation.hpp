#pragma once

// --mutate: omitting each of the subject's HIP calls, to learn whether any case would miss it.

#include <compare>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/cli/check/plan.hpp"
#include "harness/cli/common/recorder.hpp"

namespace understudy::cli {

class Mutation {
 public:
  Mutation(const CheckOptions& options, WorkerPool& pool) : options_(options), pool_(pool) {}

  /// A case's run with nothing omitted, and the calls that the subject made in it.
  void add_clean_run(const Stage& stage, const results::CaseResult& result,
                     const std::vector<journal::CallSite>& calls);

  /// Tries each site, and adds what it found to the heading's notices.
  void run(Recorder& recorder);

 private:
  /// A call on a line of source. The compiler may have put it at several addresses.
  struct Place {
    std::string file;  // or the module and offset, without debug information
    int line = 0;
    std::string call;

    friend auto operator<=>(const Place&, const Place&) = default;
  };
  struct CleanRun {
    const Stage* stage;
    results::CaseResult result;
    std::size_t calls;
  };
  struct Site {
    std::string function;
    std::vector<Frame> addresses;
    std::vector<const CleanRun*> reached_by;
    std::string noticed_by;  // a case
  };

  /// Null where none of the callers is the subject's own code.
  Site* site_of(const std::string& call, std::span<const Frame> callers);
  void add_unreached_sites();
  void try_from(std::size_t index, const std::string& call, Site& site);
  void report(results::Run& heading) const;

  const CheckOptions& options_;
  WorkerPool& pool_;
  std::deque<CleanRun> clean_runs_;
  std::map<Place, Site> sites_;
  std::map<std::pair<std::string, std::uint64_t>, std::vector<Frame>> names_;
  std::optional<results::Baseline> baseline_;
  std::size_t decided_ = 0;
};

}  // namespace understudy::cli
