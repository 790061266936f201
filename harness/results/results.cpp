#include "harness/results/results.hpp"

#include <algorithm>
#include <array>

#include "harness/results/result_text.hpp"
#include "harness/support/files.hpp"
#include "harness/support/numbers.hpp"

namespace understudy::results {

std::string_view name_of(Status status) {
  constexpr std::array names{"pass", "fail", "skip", "crash", "timeout", "xfail", "xpass"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Change change) {
  constexpr std::array names{"none", "broke", "worse", "better", "fixed", "same"};
  return names.at(static_cast<std::size_t>(change));
}

std::string_view name_of(Standing standing) {
  constexpr std::array names{"new", "spread", "known"};
  return names.at(static_cast<std::size_t>(standing));
}

bool is_failure(Status status) {
  return status == Status::fail || status == Status::crash || status == Status::timeout;
}

void add_implied_notices(CaseResult& result) {
  const auto add = [&](const std::string& kind, std::string message) {
    if (std::ranges::find(result.notices, kind, &Notice::kind) == result.notices.end()) {
      result.notices.push_back({kind, std::move(message)});
    }
  };
  if (const auto skipped = result.observations.find("kernels_skipped");
      skipped != result.observations.end()) {
    add("kernel-skipped", counted(text::leading_number<std::size_t>(skipped->second), "kernel") +
                              " skipped, so do not trust what the program computed");
  }
  if (result.what_if) {
    add("what-if", "what-if: built for another ROCm release, and so with its workarounds");
  }
  if (result.idle_thread_acted) {
    add("idle-thread",
        "work ran while the program was idle, so a replay may differ, and a missing wait for that "
        "work would not show");
  }
  if (!result.flaky.empty()) {
    add("flaky", result.name + " passed when run again; at first: " + one_line(result.flaky));
  }
}

bool shows_absence(const CaseResult& result, std::string_view cause) {
  const bool leaks_are_unchecked =
      std::ranges::count(result.notices, leaks_unchecked_notice, &Notice::kind) != 0;
  return (result.status == Status::pass || result.status == Status::fail) && !result.unchecked &&
         !result.varies && result.suppressed == 0 &&
         !(leaks_are_unchecked && cause.starts_with("leak-"));
}

CaseResult with_latent_shown(CaseResult result) {
  for (Failure& latent : std::exchange(result.latent, {})) {
    const auto shown = std::ranges::find(result.failures, latent.cause, &Failure::cause);
    if (shown == result.failures.end()) {
      result.failures.push_back(std::move(latent));
    } else {
      shown->count = std::max(shown->count, latent.count);
    }
    if (result.status == Status::pass) result.status = Status::fail;
  }
  return result;
}

Run load(const std::filesystem::path& folder_or_file) {
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::is_directory(folder_or_file, ignored)
                                         ? folder_or_file / results_file
                                         : folder_or_file;
  return from_json(files::read_text(file), file.string());
}

}  // namespace understudy::results
