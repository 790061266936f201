#include "conformance/ur/support/results.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "conformance/ur/subject/calls.hpp"

namespace understudy::conformance::ur {
namespace {

std::mutex queues_mutex;
std::vector<ur_queue_handle_t> live_queues;

[[noreturn]] void end_case() {
  {
    const std::lock_guard lock(queues_mutex);
    // The case has its verdict already, so the result adds nothing.
    for (ur_queue_handle_t queue : live_queues) static_cast<void>(urQueueFinish(queue));
  }
  // GoogleTest takes this type to mean that the outcome has been reported.
  throw testing::AssertionException({testing::TestPartResult::kFatalFailure, "", 0, ""});
}

std::string function_of(std::string_view call) {
  return std::string(call.substr(0, call.find('(')));
}

void add_failure(const std::string& message, const Where& where) {
  GTEST_MESSAGE_AT_(where.file_name(), static_cast<int>(where.line()), message.c_str(),
                    testing::TestPartResult::kNonFatalFailure);
}

void report_wrong_result(ur_result_t result, const std::string& expected, std::string_view call,
                         const Where& where) {
  add_failure(function_of(call) + " returned " + name_of(result) + "; expected " + expected, where);
}

}  // namespace

void skip_case(const std::string& reason) {
  [&] { GTEST_SKIP() << reason; }();
  end_case();
}

void fail_case(const std::string& message, Where where) {
  add_failure(message, where);
  end_case();
}

void should_succeed(ur_result_t result, std::string_view call, Where where) {
  expect_result(result, {UR_RESULT_SUCCESS}, call, where);
}

void must_succeed(ur_result_t result, std::string_view call, Where where) {
  should_succeed(result, call, where);
  if (result != UR_RESULT_SUCCESS) end_case();
}

void may_decline(ur_result_t result, std::string_view call, Where where) {
  if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
    skip_case("the adapter declines " + function_of(call));
  }
  must_succeed(result, call, where);
}

void expect_result(ur_result_t result, std::initializer_list<ur_result_t> allowed,
                   std::string_view call, Where where) {
  if (std::find(allowed.begin(), allowed.end(), result) != allowed.end()) return;
  std::string expected;
  for (const ur_result_t code : allowed)
    expected += (expected.empty() ? "" : " or ") + name_of(code);
  report_wrong_result(result, expected, call, where);
}

void expect_refused(ur_result_t result, std::string_view call, Where where) {
  if (result == UR_RESULT_SUCCESS) report_wrong_result(result, "an error", call, where);
}

void finish_on_early_end(ur_queue_handle_t queue) {
  const std::lock_guard lock(queues_mutex);
  live_queues.push_back(queue);
}

void forget_queue(ur_queue_handle_t queue) {
  const std::lock_guard lock(queues_mutex);
  std::erase(live_queues, queue);
}

}  // namespace understudy::conformance::ur
