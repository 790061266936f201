#include "harness/cli/check/known_failures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/common/terminal.hpp"
#include "harness/results/accept.hpp"
#include "harness/results/wording.hpp"
#include "harness/support/input_error.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {

namespace fs = std::filesystem;
using results::Expectation;

std::vector<Expectation> expectations_of(const CheckOptions& options) {
  if (options.accept && options.expectation_files.size() != 1) {
    throw InputError("--accept needs one --expect FILE to write to");
  }
  std::vector<Expectation> all;
  for (const std::string& file : options.expectation_files) {
    std::error_code error;
    if (options.accept && (fs::file_size(file, error) == 0 || !fs::exists(file, error))) {
      if (fs::is_directory(fs::absolute(file).parent_path(), error)) continue;
      throw InputError(fmt::format("cannot write {}: its folder does not exist", file));
    }
    for (Expectation& entry : results::load_expectations(file)) all.push_back(std::move(entry));
  }
  return all;
}

void mention_unknown_cases(const std::vector<Expectation>& expectations, const Plan& plan) {
  const std::vector<std::string>& names = plan.all_cases();
  for (const Expectation& expectation : expectations) {
    for (const std::string& glob : expectation.cases) {
      const bool is_of_a_suite_here = std::ranges::any_of(plan.suites(), [&](const auto& suite) {
        return glob.starts_with(suite.subject.suite + '.');
      });
      const auto matches = [&](const std::string& name) {
        return text::matches_any({&glob, 1}, name);
      };
      if (is_of_a_suite_here && std::ranges::none_of(names, matches)) {
        say(fmt::format("{}: no case is named {}; the nearest is {}", expectation.place(), glob,
                        text::nearest(glob, names)));
      }
    }
  }
}

bool accept_results(const results::Run& run, const Plan& plan, const std::string& file) {
  const results::Withdrawal withdrawal = results::withdraw_passes(run, plan.all_cases(), file);
  for (const std::string& line : withdrawal.done) say(line);
  say(fmt::format("added {} to {}",
                  results::counted(results::accept_failures(run, file), "known failure"), file));
  for (const std::string& line : withdrawal.left) say(line);
  return withdrawal.left.empty();
}

}  // namespace understudy::cli
