#include "conformance/ur/support/results.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <mutex>
#include <understudy/text.hpp>
#include <vector>

#include "conformance/ur/subject/calls.hpp"
#include "conformance/ur/support/machine.hpp"

namespace understudy::conformance::ur {
namespace {

std::mutex queues_mutex;
std::vector<ur_queue_handle_t> live_queues;

[[noreturn]] void end_case() {
  finish_every_queue();
  // GoogleTest takes this type to mean that the outcome has been reported.
  throw testing::AssertionException({testing::TestPartResult::kFatalFailure, "", 0, ""});
}

std::string function_of(std::string_view call) {
  return std::string(call.substr(0, call.find('(')));
}

std::string short_name_of(ur_result_t result) {
  std::string name = name_of(result);
  for (const std::string_view start : {"UR_RESULT_ERROR_", "UR_RESULT_", "ur_result_t "}) {
    if (name.starts_with(start)) return name.substr(start.size());
  }
  return name;
}

/// `call` is in the case's own words, which may name the function, and its query after " for ".
cases::Blame blame_for(ur_result_t result, std::string_view call) {
  cases::Blame blame{
      .function = result == UR_RESULT_SUCCESS ? last_call_name() : last_failed_call_name(),
      .kind = short_name_of(result)};
  const std::string words = function_of(call);
  const std::vector<std::string_view> names = text::identifiers(words);
  if (!names.empty() && text::is_api_function(names.front())) blame.function = names.front();
  // These two are about the function, whatever it was asked.
  const bool is_missing =
      result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE || result == UR_RESULT_ERROR_UNINITIALIZED;
  if (!is_missing && names.size() == 3 && names[1] == "for" && names[2].starts_with("UR_"))
    blame.query = names[2];
  blame.title = "{} returns " + blame.kind;
  return blame;
}

void report(ur_result_t result, const std::string& expected, std::string_view call,
            const cases::Blame& blame, const Where& where) {
  cases::fail(function_of(call) + " returned " + name_of(result) + "; expected " + expected, blame,
              where);
}

void report_error(ur_result_t result, std::string_view call, bool ends_case, const Where& where) {
  cases::Blame blame = blame_for(result, call);
  blame.ends_case = ends_case;
  report(result, name_of(UR_RESULT_SUCCESS), call, blame, where);
  if (ends_case) end_case();
}

void report_wrong_code(ur_result_t result, const std::string& expected, std::string_view call,
                       const Where& where) {
  cases::Blame blame = blame_for(result, call);
  blame.is_of_claim = true;
  if (result == UR_RESULT_SUCCESS) blame.title = "{} accepts what it should refuse";
  blame.title += "{rule}";
  report(result, expected, call, blame, where);
}

// urAdapterGetLastError: an adapter must store a message before it returns this code.
void expect_a_message(ur_result_t result, std::string_view call, const Where& where) {
  if (result != UR_RESULT_ERROR_ADAPTER_SPECIFIC) return;
  cases::Blame blame = blame_for(result, call);
  const char* message = nullptr;
  std::int32_t code = 0;
  static_cast<void>(urAdapterGetLastError(adapter(), &message, &code));
  if (message != nullptr && *message != '\0') return;
  blame.kind = "no-message";
  blame.title = "{} returns ADAPTER_SPECIFIC and leaves no message";
  report(result, "a message from urAdapterGetLastError as well", call, blame, where);
}

}  // namespace

void skip_case(const std::string& reason) {
  [&] { GTEST_SKIP() << reason; }();
  end_case();
}

void fail_case(const std::string& message, Where where) {
  cases::fail(message, {.ends_case = true}, where);
  end_case();
}

void should_succeed(ur_result_t result, std::string_view call, Where where) {
  if (result != UR_RESULT_SUCCESS) report_error(result, call, false, where);
}

void must_succeed(ur_result_t result, std::string_view call, Where where) {
  if (result != UR_RESULT_SUCCESS) report_error(result, call, true, where);
}

bool needs_a_detour(ur_result_t result, std::string_view call, bool has_one, Where where) {
  if (result == UR_RESULT_SUCCESS) return false;
  // After a HIP call was made to fail, nobody knows what is still pending.
  report_error(result, call, !has_one || cases::a_hip_call_was_failed(), where);
  return true;
}

void may_decline(ur_result_t result, std::string_view call, Where where) {
  if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
    skip_case("the adapter declines " + function_of(call));
  }
  must_succeed(result, call, where);
}

void may_decline_unless(const cases::Need& promise, ur_result_t result, std::string_view call,
                        Where where) {
  if (result != UR_RESULT_ERROR_UNSUPPORTED_FEATURE || !promise.met) {
    return may_decline(result, call, where);
  }
  cases::Blame blame = blame_for(result, call);
  blame.title = "{} is declined, though " + promise.what + " announces it";
  blame.ends_case = true;
  report(result, "success, since " + promise.what + " announces it", call, blame, where);
  end_case();
}

void expect_result(ur_result_t result, std::initializer_list<ur_result_t> allowed,
                   std::string_view call, Where where) {
  expect_a_message(result, call, where);
  if (std::find(allowed.begin(), allowed.end(), result) != allowed.end()) return;
  std::string expected;
  for (const ur_result_t code : allowed)
    expected += (expected.empty() ? "" : " or ") + name_of(code);
  if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
    return report(result, expected, call, blame_for(result, call), where);
  }
  report_wrong_code(result, expected, call, where);
}

void expect_no_memory(ur_result_t result, std::string_view call, Where where) {
  expect_result(result,
                {UR_RESULT_ERROR_INVALID_USM_SIZE, UR_RESULT_ERROR_INVALID_BUFFER_SIZE,
                 UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                 UR_RESULT_ERROR_OUT_OF_RESOURCES, UR_RESULT_ERROR_MEM_OBJECT_ALLOCATION_FAILURE},
                call, where);
}

void expect_refused(ur_result_t result, std::string_view call, Where where) {
  if (result == UR_RESULT_SUCCESS) report_wrong_code(result, "an error", call, where);
  expect_a_message(result, call, where);
}

void finish_every_queue() {
  const std::lock_guard lock(queues_mutex);
  // The case has its verdict already, so the result adds nothing.
  for (ur_queue_handle_t queue : live_queues) static_cast<void>(urQueueFinish(queue));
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
