#include "harness/runner/suite/child.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <understudy/input_error.hpp>

#include "harness/formats/packing.hpp"
#include "harness/runner/isolation/supervisor.hpp"
#include "harness/runner/suite/call_history.hpp"
#include "harness/runner/suite/fault_watch.hpp"
#include "harness/runner/suite/suspects.hpp"
#include "harness/runtime/crash_handler.hpp"
#include "harness/runtime/findings.hpp"
#include "harness/runtime/injection.hpp"
#include "harness/runtime/simulator.hpp"
#include "harness/support/text.hpp"

namespace understudy::runner {
namespace {

bool is_forked_for_cases = false;
bool leaks_wait_for_the_exit = false;

void announce_return() {
  crashes::expect_exit();
  note(keys::returned);
}

class Listener final : public testing::EmptyTestEventListener {
 public:
  Listener(const Request& request, const cases::Suite& suite) : request_(request), suite_(suite) {}

  void OnTestStart(const testing::TestInfo& test) override {
    has_failed_ = false;
    suspects::begin_case();
    if (suite_.begin_case) suite_.begin_case();
    // The loading of the subject belongs to the first case.
    if (std::exchange(has_begun_a_case_, true)) {
      findings::close_case();
      call_history::begin_case();
    }
    note(keys::began, case_name(suite_, test));
  }

  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (part.skipped()) {
      // Skips are counted by reason, which the scopes around one are no part of.
      const std::string_view reason = part.message();
      note(keys::skipped, text::trimmed(reason.substr(0, reason.find("\nGoogle Test trace:"))));
    }
    if (!part.failed()) return;
    if (!std::exchange(has_failed_, true)) call_history::note_latest();

    // GoogleTest reports an exception from inside its handler, and without a place.
    if (part.file_name() != nullptr || !std::current_exception()) {
      fault_watch::check_failed();
      write_failure(failure_text(part), part.fatally_failed());
    } else if (suite_.subject_throws) {
      cases::subject_returned_error();
      write_failure("the subject threw " + crashes::describe_current_exception(), true);
    } else {
      note(journal::keys::exception, crashes::describe_current_exception());
    }
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    if (!is_case_process()) return;
    fault_watch::conclude(request_.blames_swallowing);
    if (controls::leak_watch() != nullptr) look_for_leaks();
    if (!has_failed_ && !findings::raised().empty()) call_history::note_latest();
    note(keys::ended, fmt::format("{:.6f}", call_history::end_case()));
    // After a device fault every later call fails, so the rest of a batch needs a fresh process.
    if (has_failed_ && request_.cases.size() > 1) {
      announce_return();
      std::exit(EXIT_SUCCESS);
    }
  }

 private:
  void write_failure(const std::string& text, bool is_fatal) {
    // A case that fails without end must not fill the disk.
    constexpr std::size_t most_bytes = std::size_t{16} << 20;
    cases::Blame blame = suspects::blame_for(text, suite_.load_subject != nullptr);
    blame.ends_case |= is_fatal;
    if (failure_bytes_ > most_bytes) return;
    const std::string packed = pack(blame);
    failure_bytes_ += text.size() + packed.size();
    note(keys::failure, text, packed);
  }

  void look_for_leaks() const {
    if (leaks_wait_for_the_exit) return controls::leak_watch()->report_leaks_at_exit();
    controls::leak_watch()->report_leaks();
    if (!suite_.blame_finding) return;
    for (const Finding& finding : findings::raised()) {
      note(keys::finding_blame, finding.message, pack(suite_.blame_finding(finding)));
    }
  }

  const Request& request_;
  const cases::Suite& suite_;
  bool has_begun_a_case_ = false;
  bool has_failed_ = false;
  std::size_t failure_bytes_ = 0;
};

std::string gtest_filter(const Request& request, const cases::Suite& suite) {
  std::string filter;
  for (const std::string& name : request.cases) {
    std::string pattern = name.substr(suite.name.size() + 1);
    std::ranges::replace_if(
        pattern, [](char letter) { return letter == '-' || letter == ':' || letter == '*'; }, '?');
    filter += (filter.empty() ? "" : ":") + pattern;
  }
  return filter;
}

void arm_faults(const Request& request, const cases::Suite& suite) {
  if (!request.omitted_call.empty()) faults::omit(request.omitted_call, request.omitted_from);
  if (request.faults.empty() && request.site_repeats == 0) return;
  // A case checks effects with HIP calls of its own, and those must tell the truth.
  if (suite.load_subject) faults::spare_the_main_program();
  faults::arm(request.faults, request.site_repeats);
  fault_watch::start();
}

void run_cases(const Request& request, const cases::Suite& suite) {
  testing::GTEST_FLAG(filter) = gtest_filter(request, suite);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  auto* listener = new Listener(request, suite);
  listeners.Append(listener);
  [[maybe_unused]] const int told_through_the_listener = RUN_ALL_TESTS();
  delete listeners.Release(listener);
}

}  // namespace

std::string case_name(const cases::Suite& suite, const testing::TestInfo& test) {
  return fmt::format("{}.{}.{}", suite.name, test.test_suite_name(), test.name());
}

bool is_case_process() { return is_forked_for_cases; }

void note(const char* key, std::string_view value, std::string_view detail) {
  constexpr std::size_t longest_value_bytes = 8000;
  if (is_forked_for_cases) journal::note(key, text::shortened(value, longest_value_bytes), detail);
}

void carry_out(const Request& request, const cases::Suite& suite) {
  is_forked_for_cases = true;
  pthread_atfork(nullptr, nullptr, [] { is_forked_for_cases = false; });
  crashes::record_hangs_and_exits(isolation::dump_stack_signal);
  if (!request.cases.empty()) {
    // Without a name, since GoogleTest chooses the order.
    note(keys::began);
    call_history::begin_case();
  }
  try {
    call_history::start();
    arm_faults(request, suite);
    if (suite.load_subject) suite.load_subject(request.subject);
    if (request.kind == Request::Kind::run) run_cases(request, suite);
  } catch (const InputError& error) {
    note(keys::bad_input, error.what());
  }
  announce_return();
}

}  // namespace understudy::runner

void understudy::cases::check_leaks_at_exit() { runner::leaks_wait_for_the_exit = true; }
