#pragma once

// GoogleMock matchers for a CallLog and for findings.
//
//   EXPECT_THAT(log, HasCalls(2, CallTo<"hipMalloc">().with("size", 64).on_device(1)));
//   EXPECT_THAT(log, HasCallsInOrder(CallTo<"hipEventRecord">(), CallTo<"hipStreamWaitEvent">()));
//   EXPECT_THAT(take_findings(), ElementsAre(HasRule("race")));

#include <gmock/gmock.h>

#include <concepts>
#include <understudy/call_log.hpp>
#include <understudy/detail/log_matchers.hpp>
#include <understudy/finding.hpp>
#include <understudy/hooks.hpp>

namespace understudy {

/// Matches a LoggedCall. Each method returns a narrower matcher.
class CallMatcher {
 public:
  using is_gtest_matcher = void;

  /// The argument that the API's header gives this name is this integer, enumerator or pointer.
  /// A name that the entry point does not have fails the test.
  template <detail::Word Value>
  [[nodiscard]] CallMatcher with(const std::string& argument, Value value) const {
    return with(argument, testing::Matcher<std::uint64_t>(detail::to_word(value)));
  }
  [[nodiscard]] CallMatcher with(const std::string& argument,
                                 const testing::Matcher<std::uint64_t>& value) const {
    return also(detail::on_argument(argument, &LoggedArgument::value, value));
  }
  /// The argument as the log prints it, such as "stream#2".
  [[nodiscard]] CallMatcher with_text(const std::string& argument,
                                      const testing::Matcher<const std::string&>& text) const {
    return also(detail::on_argument(argument, &LoggedArgument::text, text));
  }
  /// A name for an argument that the log prints as a number fails the test.
  template <std::convertible_to<std::string> Text>
  [[nodiscard]] CallMatcher with_text(const std::string& argument, const Text& text) const {
    return also(detail::on_exact_text(argument, text));
  }
  /// For HIP: the device that was current, whichever the call names.
  [[nodiscard]] CallMatcher on_device(int ordinal) const {
    return also({"on device " + std::to_string(ordinal),
                 [=](const LoggedCall& call) { return call.device == ordinal; }});
  }
  [[nodiscard]] CallMatcher on_thread(const testing::Matcher<unsigned>& number) const {
    return also({"whose thread " + testing::DescribeMatcher<unsigned>(number),
                 [=](const LoggedCall& call) { return number.Matches(call.thread); }});
  }
  template <std::convertible_to<int> Status>
  [[nodiscard]] CallMatcher returning(Status status) const {
    return also({"that returns " + testing::PrintToString(status),
                 [=](const LoggedCall& call) { return call.status == static_cast<int>(status); }});
  }

  bool MatchAndExplain(const LoggedCall& call, std::ostream* /*why*/) const {
    if (call.name != name_) return false;
    // No early end, so that a misspelt argument is always noticed.
    bool matches = true;
    for (const auto& condition : conditions_) matches = condition.is_met(call) && matches;
    return matches;
  }
  void DescribeTo(std::ostream* out) const {
    *out << name_;
    for (const auto& condition : conditions_) *out << ' ' << condition.words;
  }
  void DescribeNegationTo(std::ostream* out) const {
    *out << "not ";
    DescribeTo(out);
  }

 private:
  template <detail::Name name>
  friend CallMatcher CallTo();

  explicit CallMatcher(std::string_view name) : name_(name) {}

  [[nodiscard]] CallMatcher also(detail::CallCondition condition) const {
    CallMatcher narrower = *this;
    narrower.conditions_.push_back(std::move(condition));
    return narrower;
  }

  std::string name_;
  std::vector<detail::CallCondition> conditions_;
};

/// Any call of this entry point. A misspelt name does not compile.
template <detail::Name name>
CallMatcher CallTo() {
  static_assert(std::is_function_v<typename detail::Entry<name>::Type>);
  detail::require_logged(name.view());
  return CallMatcher(name.view());
}

/// The number of the log's calls that match is, or matches, `count`.
inline testing::Matcher<const CallLog&> HasCalls(const testing::Matcher<int>& count,
                                                 const testing::Matcher<const LoggedCall&>& call) {
  const std::string words = ", a number of times that " + testing::DescribeMatcher<int>(count);
  return detail::HasCount{count, words, call};
}

inline testing::Matcher<const CallLog&> HasCall(const testing::Matcher<const LoggedCall&>& call) {
  return detail::HasCount{testing::Gt(0), "", call};
}

/// The log has such calls in this order, whatever lies between them.
template <class... Calls>
testing::Matcher<const CallLog&> HasCallsInOrder(const Calls&... calls) {
  return detail::HasOrder{{testing::Matcher<const LoggedCall&>(calls)...}};
}

inline testing::Matcher<const Finding&> HasRule(const std::string& rule) {
  return testing::Field("rule", &Finding::rule, rule);
}

inline void PrintTo(const Finding& finding, std::ostream* out) { *out << '\n' << to_text(finding); }

}  // namespace understudy
