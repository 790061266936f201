#include "harness/cli/sweep/trials.hpp"

#include <algorithm>
#include <cmath>

#include "harness/faults/fallible_calls.hpp"
#include "harness/faults/fault.hpp"
#include "harness/faults/sites.hpp"
#include "harness/findings/findings.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

void forgive_failed_releases(const faults::Fault& fault, std::size_t struck_processes,
                             std::vector<Finding>& findings) {
  const std::string rule(faults::leak_rule_of(fault.call));
  if (rule.empty()) return;
  const auto is_of_its_kind = [&](const Finding& finding) {
    return text::matches_glob(rule, finding.rule);
  };
  std::uint64_t leaked = 0;
  for (const Finding& finding : findings) leaked += is_of_its_kind(finding) ? finding.count : 0;
  // One failed free excuses one buffer. If more are left, something gave up on the rest.
  const bool releases_many = rule.ends_with('*');
  if (fault.persists || releases_many || leaked <= struck_processes) {
    std::erase_if(findings, is_of_its_kind);
  }
}

}  // namespace

std::vector<std::string> sites_in(const Evidence& evidence) {
  return evidence.notes(faults::site_note);
}

std::vector<Trial> TrialPlanner::trials_for(const std::vector<std::string>& sites) {
  std::vector<Trial> planned;
  // A fault strikes in every process, so two may name the same one.
  std::set<std::pair<std::string, std::uint64_t>> seen_calls;
  for (const std::string& note : sites) {
    const faults::Site site = faults::parse_site(note);
    if (!seen_sites_.insert(site.call + site.identity).second) continue;
    if (!seen_calls.emplace(site.call, site.nth).second) continue;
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

bool is_leak(const Finding& finding) { return finding.rule.starts_with("leak-"); }

std::vector<Finding> findings_due_to(const std::string& fault, const Evidence& evidence,
                                     std::vector<Finding> findings,
                                     const std::vector<Finding>& clean_findings) {
  for (Finding& finding : findings) {
    for (const Finding& clean : clean_findings) {
      if (findings::same_cause(finding, clean))
        finding.count -= std::min(finding.count, clean.count);
    }
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.count == 0; });
  forgive_failed_releases(faults::parse_fault(fault),
                          evidence.notes(faults::fault_reached_note).size(), findings);
  return findings;
}

void mark_if_unreached(const Evidence& evidence, results::CaseResult& result) {
  if (result.status == results::Status::pass &&
      evidence.notes(faults::fault_reached_note).empty()) {
    result.status = results::Status::skip;
    result.reason = "the fault was never reached, so the calls differ from run to run";
  }
}

}  // namespace understudy::cli
