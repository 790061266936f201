#include "harness/cli/sweep/trials.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/faults/fallible_calls.hpp"
#include "harness/faults/fault.hpp"
#include "harness/faults/sites.hpp"
#include "harness/findings/findings.hpp"

namespace understudy::cli {

std::vector<std::string> sites_in(const Evidence& evidence) {
  return evidence.notes(faults::site_note);
}

std::vector<Trial> TrialPlanner::trials_for(const std::vector<std::string>& sites) {
  std::vector<Trial> planned;
  // A fault strikes in every process, so two may name the same one.
  std::set<std::pair<std::string, std::uint64_t>> seen_calls;
  for (const std::string& note : sites) {
    const faults::Site site = faults::parse_site(note);
    int& tries = tries_[site.call + site.identity];
    if (tries == repeats_ || !seen_calls.emplace(site.call, site.nth).second) continue;
    ++tries;
    for (const std::string_view error : faults::errors_of(site.call)) {
      for (const bool persists : {false, true}) {
        const faults::Fault fault{site.call, site.nth, persists, std::string(error)};
        planned.push_back({to_text(fault), site.place});
      }
    }
  }
  return planned;
}

double trial_seconds(double clean_seconds) { return 10 + std::floor(20 * clean_seconds); }

std::vector<Finding> findings_beyond(std::vector<Finding> findings,
                                     const std::vector<Finding>& clean_findings) {
  for (Finding& finding : findings) {
    for (const Finding& clean : clean_findings) {
      if (findings::same_cause(finding, clean))
        finding.count -= std::min(finding.count, clean.count);
    }
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.count == 0; });
  return findings;
}

void mark_if_unreached(const Evidence& evidence, results::CaseResult& result) {
  if (result.status == results::Status::pass &&
      evidence.notes(faults::fault_reached_note).empty()) {
    result.status = results::Status::skip;
    result.reason = "the fault was never reached: the calls vary, or a hook answers first";
  }
}

}  // namespace understudy::cli
