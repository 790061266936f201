#include "harness/findings/findings.hpp"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "harness/findings/suppressions.hpp"
#include "harness/journal/writer.hpp"
#include "harness/settings/settings.hpp"
#include "harness/support/fatal.hpp"
#include "harness/support/input_error.hpp"

namespace understudy {
namespace findings {
namespace {

// Recognises a repeat without symbolising it. Only gaps in the simulator differ by their message.
using Occurrence = std::tuple<Rule, std::string_view, StackId, StackId, std::string>;

// Compilers unroll and inline, so one line of source can have many addresses.
bool same_source(const CallRecord& a, const CallRecord& b) {
  const auto same_line = [](const Frame& x, const Frame& y) {
    return x.line != 0 ? x.line == y.line && x.file == y.file : x == y;
  };
  return a.name == b.name && std::ranges::equal(a.stack, b.stack, same_line);
}

std::vector<Suppression> all_suppressions() {
  std::vector<Suppression> all = built_in_suppressions();
  try {
    for (const std::filesystem::path& file : process_settings().suppression_files) {
      std::ranges::move(load_suppressions(file), std::back_inserter(all));
    }
  } catch (const InputError& error) {
    cannot_run(error.what());
  }
  return all;
}

class Ledger {
 public:
  static Ledger& instance() {
    static Ledger* const ledger = new Ledger();
    return *ledger;
  }

  /// False where it has not been seen, and must be added.
  bool count_repeat(const Occurrence& occurrence) {
    const std::scoped_lock lock(mutex_);
    const auto known = causes_.find(occurrence);
    if (known == causes_.end()) return false;
    if (known->second != suppressed) count(known->second);
    return true;
  }

  void add(const Occurrence& occurrence, Finding finding) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::any_of(suppressions_,
                            [&](const auto& each) { return each.matches(finding); })) {
      causes_[occurrence] = suppressed;
      return;
    }
    const auto twin = std::ranges::find_if(
        findings_, [&](const Finding& earlier) { return same_cause(earlier, finding); });
    const std::size_t index = causes_[occurrence] = twin - findings_.begin();
    if (twin != findings_.end()) return count(index);
    journal::write_finding(finding);
    findings_.push_back(std::move(finding));
  }

  std::vector<Finding> current() {
    const std::scoped_lock lock(mutex_);
    return findings_;
  }

  std::vector<Finding> take() {
    const std::scoped_lock lock(mutex_);
    if (!findings_.empty()) journal::write_findings_taken();
    return clear();
  }

 private:
  static constexpr std::size_t suppressed = SIZE_MAX;

  Ledger() {
    // A child answers only for its own findings.
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                   [] {
                     instance().clear();
                     instance().mutex_.unlock();
                   });
  }

  std::vector<Finding> clear() {
    causes_.clear();
    return std::exchange(findings_, {});
  }

  // A write for each repeat would slow a loop down, so most counts wait for the exit.
  void count(std::size_t index) {
    constexpr std::uint64_t always_written = 16;
    const std::uint64_t total = ++findings_[index].count;
    if (total <= always_written || std::has_single_bit(total) || !will_write_counts_at_exit()) {
      journal::write_count(index, total);
    }
  }

  // Registered anew after it has run, since leaks are counted in later exit handlers.
  bool will_write_counts_at_exit() {
    if (!exit_handler_pending_) {
      exit_handler_pending_ = on_exit([](int, void*) { instance().write_counts(); }, nullptr) == 0;
    }
    return exit_handler_pending_;
  }

  void write_counts() {
    const std::scoped_lock lock(mutex_);
    exit_handler_pending_ = false;
    for (std::size_t index = 0; index < findings_.size(); ++index) {
      if (findings_[index].count > 1) journal::write_count(index, findings_[index].count);
    }
  }

  const std::vector<Suppression> suppressions_ = all_suppressions();
  std::mutex mutex_;
  std::map<Occurrence, std::size_t> causes_;  // an index into findings_
  std::vector<Finding> findings_;
  bool exit_handler_pending_ = false;
};

}  // namespace

bool same_cause(const Finding& a, const Finding& b) {
  return a.rule == b.rule && same_source(a.call, b.call) && same_source(a.origin, b.origin) &&
         (a.rule != id_of(Rule::unmodelled) || a.message == b.message);
}

void raise(Rule rule, std::string message, const CallSite& call, const CallSite& origin) {
  const Occurrence occurrence{rule, call.name(), call.stack(), origin.stack(),
                              rule == Rule::unmodelled ? message : ""};
  Ledger& ledger = Ledger::instance();
  if (ledger.count_repeat(occurrence)) return;
  // Naming the arguments takes the seam's lock, so ours must not be held.
  ledger.add(occurrence,
             {std::string(id_of(rule)), std::move(message), call.record(), origin.record()});
}

}  // namespace findings

std::vector<Finding> current_findings() { return findings::Ledger::instance().current(); }

std::vector<Finding> take_findings() { return findings::Ledger::instance().take(); }

}  // namespace understudy
