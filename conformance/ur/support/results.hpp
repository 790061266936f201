#pragma once

// Judging what a UR call returned. A call that fails ends the case with an exception, so that all
// it made is released. The runner sees each result through the registry, and so can tell that from
// a wrong effect after calls that all succeeded.

#include <ur_api.h>

#include <initializer_list>
#include <source_location>
#include <string>
#include <string_view>
#include <understudy/case.hpp>

namespace understudy::conformance::ur {

using Where = std::source_location;

[[noreturn]] void skip_case(const std::string& reason);
/// For a wrong effect that the case cannot go on after.
[[noreturn]] void fail_case(const std::string& message, Where where = Where::current());

/// `call` may be the whole expression: only the function's name is shown.
void must_succeed(ur_result_t result, std::string_view call, Where where = Where::current());
void should_succeed(ur_result_t result, std::string_view call, Where where = Where::current());
void may_decline(ur_result_t result, std::string_view call, Where where = Where::current());
void may_decline_unless(const cases::Need& promise, ur_result_t result, std::string_view call,
                        Where where = Where::current());
/// For a helper that can do its job another way, so that one bug does not stop every case that
/// uses it. An error fails the case, and ends it unless the helper `has_one`.
bool needs_a_detour(ur_result_t result, std::string_view call, bool has_one = true,
                    Where where = Where::current());
void expect_result(ur_result_t result, std::initializer_list<ur_result_t> allowed,
                   std::string_view call, Where where = Where::current());
/// For a request that no machine could meet.
void expect_no_memory(ur_result_t result, std::string_view call, Where where = Where::current());
void expect_refused(ur_result_t result, std::string_view call, Where where = Where::current());

/// A case that ends early first finishes these queues, whose work may touch its local variables.
void finish_every_queue();
void finish_on_early_end(ur_queue_handle_t queue);
void forget_queue(ur_queue_handle_t queue);

}  // namespace understudy::conformance::ur

/// Ends the case unless the call succeeds.
#define MUST(call) ::understudy::conformance::ur::must_succeed((call), #call)
/// Fails the case but goes on, as a destructor has to.
#define SHOULD(call) ::understudy::conformance::ur::should_succeed((call), #call)
/// As MUST, for an optional feature: UNSUPPORTED_FEATURE skips the case.
#define MAY_DECLINE(call) ::understudy::conformance::ur::may_decline((call), #call)
/// As MUST where the adapter's own answers promise the feature, and otherwise as MAY_DECLINE.
#define MAY_DECLINE_UNLESS(promise, call)                                       \
  do {                                                                          \
    const ::understudy::cases::Need& promised = (promise);                      \
    ::understudy::conformance::ur::may_decline_unless(promised, (call), #call); \
  } while (false)
/// The call returns one of these codes.
#define EXPECT_RESULT(call, ...) \
  ::understudy::conformance::ur::expect_result((call), {__VA_ARGS__}, #call)
/// The call returns an error, where the specification does not say which.
#define EXPECT_REFUSED(call) ::understudy::conformance::ur::expect_refused((call), #call)
