#include "harness/runtime/findings.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <understudy/detail/test_glue.hpp>
#include <understudy/input_error.hpp>
#include <utility>

#include "harness/formats/packing.hpp"
#include "harness/runtime/cannot_run.hpp"
#include "harness/runtime/death_tests.hpp"
#include "harness/runtime/process_end.hpp"
#include "harness/runtime/registry/observer.hpp"
#include "harness/runtime/settings.hpp"
#include "harness/runtime/simulator.hpp"
#include "harness/stacks/filter.hpp"
#include "harness/support/immortal.hpp"
#include "harness/support/text.hpp"

namespace understudy {
namespace findings {
namespace {

using journal::Raised;
using stacks::StackId;

// Recognises a repeat without naming its frames. The text tells apart gaps in the simulator, and
// the calls of other processes.
using Occurrence = std::tuple<Rule, std::string_view, StackId, StackId, int, std::string>;
// The same by lines of source, within a test.
using RepeatKey = std::pair<std::string, int>;

std::vector<Suppression> all_suppressions() try {
  std::vector<Suppression> all;
  for (const std::filesystem::path& file : process_settings().suppression_files) {
    std::ranges::move(load_suppressions(file), std::back_inserter(all));
  }
  std::ranges::move(built_in_suppressions(), std::back_inserter(all));
  return all;
} catch (const InputError& error) {
  cannot_run(error.what());
}

/// With names, without the suppressed, and with repeats joined.
std::vector<Finding> for_the_user(std::vector<Raised> all) {
  std::vector<Frame> addresses;
  for (const Raised& each : all) {
    addresses.insert(addresses.end(), each.call.stack.begin(), each.call.stack.end());
    addresses.insert(addresses.end(), each.origin.stack.begin(), each.origin.stack.end());
  }
  stacks::ask_for_names(addresses);  // so that one process names them all
  std::vector<Finding> shown;
  std::map<RepeatKey, std::size_t> positions;
  for (Raised& each : all) {
    stacks::name_stacks(each, stacks::ask_for_names);
    if (each.suppression() != nullptr) continue;
    const auto [entry, is_new] =
        positions.try_emplace({each.repeat_key(), each.context.test.events}, shown.size());
    if (is_new) {
      shown.push_back(each);
    } else {
      shown[entry->second].count += each.count;
    }
  }
  return shown;
}

class FindingStore {
 public:
  static FindingStore& instance() { return immortal<FindingStore>(); }

  FindingStore() {
    // A child answers only for its own findings.
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                   [] {
                     instance().clear();
                     instance().mutex_.unlock();
                   });
  }

  /// False where it has not been seen, and must be added.
  bool count_repeat(const Occurrence& occurrence) {
    const std::scoped_lock lock(mutex_);
    const auto known = positions_.find(occurrence);
    if (known != positions_.end()) count(known->second);
    return known != positions_.end();
  }

  void add(const Occurrence& occurrence, Raised finding) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = positions_.try_emplace(occurrence, findings_.size());
    if (!is_new) return count(entry->second);
    std::ranges::copy_if(
        suppressions_, std::back_inserter(finding.suppressions),
        [&](const auto& each) { return text::matches_glob(each.rule, finding.rule); });
    has_journal_ = journal::note(journal::keys::finding, "", pack(finding));
    show(findings_.emplace_back(std::move(finding)));
  }

  std::vector<Raised> current() {
    const std::scoped_lock lock(mutex_);
    return findings_;
  }

  /// Those that only a test framework took still count for the run.
  std::vector<Raised> take(bool still_count) {
    const std::scoped_lock lock(mutex_);
    if (!findings_.empty()) {
      write_counts();
      journal::note(journal::keys::taken, still_count ? "" : "dropped");
      death_tests::withdraw_findings();
    }
    return clear();
  }

 private:
  std::vector<Raised> clear() {
    positions_.clear();
    shown_.clear();
    return std::exchange(findings_, {});
  }

  /// To whoever reads no journal: standard error, or a death test's parent.
  void show(Raised finding) {
    if (has_journal_ && !death_tests::is_child()) return;
    stacks::name_stacks(finding, stacks::ask_for_names);
    if (finding.suppression() != nullptr) return;
    if (!shown_.emplace(finding.repeat_key(), finding.context.test.events).second) return;
    if (!has_journal_) std::fputs(("understudy: " + to_text(finding)).c_str(), stderr);
    // That one is followed by the signal which such a test expects.
    if (finding.rule != id_of(Rule::host_access)) death_tests::pass_on_finding(to_text(finding));
  }

  // A write for each repeat would slow a loop down, so most counts wait for the exit.
  void count(std::size_t index) {
    constexpr std::uint64_t always_written = 16;
    const std::uint64_t total = ++findings_[index].count;
    const bool outgrows_a_suppression = total == findings_[index].device_count + 1;
    if (outgrows_a_suppression) show(findings_[index]);
    if (total <= always_written || outgrows_a_suppression || std::has_single_bit(total) ||
        !will_write_counts_at_exit()) {
      write_count(index);
    }
  }

  // Registered anew after it has run, since leaks are counted in later exit handlers.
  bool will_write_counts_at_exit() {
    const auto at_exit = [](int /*status*/, void* /*unused*/) {
      const std::scoped_lock lock(instance().mutex_);
      instance().exit_handler_pending_ = false;
      instance().write_counts();
    };
    if (!exit_handler_pending_) exit_handler_pending_ = on_exit(at_exit, nullptr) == 0;
    return exit_handler_pending_;
  }

  void write_count(std::size_t index) {
    journal::note(journal::keys::count, std::to_string(index),
                  std::to_string(findings_[index].count));
  }

  void write_counts() {
    for (std::size_t index = 0; index < findings_.size(); ++index) {
      if (findings_[index].count > 1) write_count(index);
    }
  }

  const std::vector<Suppression> suppressions_ = all_suppressions();
  std::mutex mutex_;
  std::map<Occurrence, std::size_t> positions_;  // in findings_
  std::vector<Raised> findings_;
  std::set<RepeatKey> shown_;
  bool has_journal_ = false;
  bool exit_handler_pending_ = false;
};

std::atomic<bool> has_raised = false;

// With no `understudy run` to read a journal, only the exit status can tell.
[[gnu::constructor]] void fail_the_process_last() {
  at_process_end([](int status) {
    if (status != 0 || !has_raised || !process_settings().journal_file.empty() ||
        current_findings().empty()) {
      return;
    }
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  });
}

/// `origin` gives a CallRecord, and is called only for a finding that is no repeat.
void raise_once(Rule rule, Finding said, const CallSite& call, StackId origin_stack,
                const std::string& distinction, const auto& origin) {
  if (registry::Unobserved::is_on()) return;
  const Occurrence occurrence{
      rule, call.name(), call.stack(), origin_stack, call.context().test.events, distinction};
  has_raised = true;
  FindingStore& store = FindingStore::instance();
  if (store.count_repeat(occurrence)) return;
  // Naming the arguments and counting devices take the seam's lock, so ours must not be held.
  said.rule = id_of(rule);
  said.call = call.record();
  said.origin = origin();
  Raised finding{std::move(said), call.context()};
  if (controls::leak_watch() != nullptr && finding.rule.starts_with("leak-")) {
    finding.device_count = controls::leak_watch()->device_count();
  }
  store.add(occurrence, std::move(finding));
}

}  // namespace

void raise(Rule rule, std::string message, const CallSite& call, const CallSite& origin,
           CpuAccess cpu_access) {
  raise(rule, {.message = std::move(message), .cpu_access = cpu_access}, call, origin);
}

void raise(Rule rule, Finding said, const CallSite& call, const CallSite& origin) {
  const std::string distinction = rule == Rule::unmodelled ? said.message : "";
  raise_once(rule, std::move(said), call, origin.stack(), distinction,
             [&] { return origin.record(); });
}

void raise_across_processes(Rule rule, std::string message, const CallSite& call,
                            const CallRecord& origin) {
  raise_once(rule, {.message = std::move(message)}, call, StackId::none, pack(origin.stack),
             [&] { return origin; });
}

void close_case() { FindingStore::instance().take(true); }

std::vector<Raised> raised() { return FindingStore::instance().current(); }

}  // namespace findings

std::vector<Finding> current_findings() { return findings::for_the_user(findings::raised()); }

std::vector<Finding> take_findings() {
  return findings::for_the_user(findings::FindingStore::instance().take(false));
}

std::vector<std::string> detail::take_failures() {
  std::vector<std::string> messages = findings::death_tests::take_from_children();
  for (const Finding& finding :
       findings::for_the_user(findings::FindingStore::instance().take(true))) {
    messages.push_back(to_text(finding));
  }
  return messages;
}

}  // namespace understudy
