#pragma once

// What <understudy/matchers.hpp> is made of.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <understudy/call_log.hpp>

namespace understudy::detail {

template <class T>
concept Word =
    std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T> || std::is_null_pointer_v<T>;

template <Word T>
std::uint64_t to_word(T value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <class Self>
struct MatcherBase {
  using is_gtest_matcher = void;

  void DescribeNegationTo(std::ostream* out) const {
    *out << "is none that ";
    static_cast<const Self*>(this)->DescribeTo(out);
  }

 private:
  MatcherBase() = default;
  friend Self;
};

/// One thing that a call must meet, with the words that follow its name in a message.
struct CallCondition {
  std::string words;
  std::function<bool(const LoggedCall&)> is_met;
};

/// Fails the test where the call has no such argument.
inline const LoggedArgument* argument_of(const LoggedCall& call, const std::string& name) {
  std::string names;
  for (const LoggedArgument& each : call.arguments) {
    if (each.name == name) return &each;
    names += " " + each.name;
  }
  ADD_FAILURE() << call.name << " has no argument \"" << name << "\"; it has:" << names;
  return nullptr;
}

template <class Value, class Member>
CallCondition on_argument(const std::string& name, Member member,
                          const testing::Matcher<Value>& matcher) {
  return {"whose " + name + " " + testing::DescribeMatcher<Value>(matcher),
          [=](const LoggedCall& call) {
            const LoggedArgument* const argument = argument_of(call, name);
            return argument != nullptr && matcher.Matches(argument->*member);
          }};
}

inline CallCondition on_exact_text(const std::string& name, const std::string& text) {
  const bool is_number = text.find_first_not_of("-0123456789") == std::string::npos;
  return {"whose " + name + " is " + testing::PrintToString(text), [=](const LoggedCall& call) {
            const LoggedArgument* const argument = argument_of(call, name);
            if (argument != nullptr && argument->is_plain_integer && !is_number) {
              ADD_FAILURE() << call.name << " takes \"" << name
                            << "\" as a plain integer, which no text such as \"" << text
                            << "\" can match; use .with(\"" << name << "\", value)";
            }
            return argument != nullptr && argument->text == text;
          }};
}

class HasCount : public MatcherBase<HasCount> {
 public:
  HasCount(testing::Matcher<int> count, std::string words, testing::Matcher<const LoggedCall&> call)
      : count_(std::move(count)), words_(std::move(words)), call_(std::move(call)) {}

  bool MatchAndExplain(const CallLog& log, std::ostream* why) const {
    const auto found = std::ranges::count_if(log.calls(), testing::Matches(call_));
    if (why != nullptr) *why << "which has " << found;
    return count_.Matches(static_cast<int>(found));
  }
  void DescribeTo(std::ostream* out) const {
    *out << "has a call of ";
    call_.DescribeTo(out);
    *out << words_;
  }

 private:
  testing::Matcher<int> count_;
  std::string words_;
  testing::Matcher<const LoggedCall&> call_;
};

class HasOrder : public MatcherBase<HasOrder> {
 public:
  explicit HasOrder(std::vector<testing::Matcher<const LoggedCall&>> calls)
      : calls_(std::move(calls)) {}

  bool MatchAndExplain(const CallLog& log, std::ostream* why) const {
    std::size_t found = 0;
    for (const LoggedCall& call : log.calls()) {
      if (found < calls_.size() && calls_[found].Matches(call)) ++found;
    }
    if (why != nullptr && found < calls_.size()) {
      *why << "which has the first " << found << ", and after them no ";
      calls_[found].DescribeTo(why);
    }
    return found == calls_.size();
  }
  void DescribeTo(std::ostream* out) const {
    *out << "has, in this order:";
    for (const auto& call : calls_) {
      *out << "\n  ";
      call.DescribeTo(out);
    }
  }

 private:
  std::vector<testing::Matcher<const LoggedCall&>> calls_;
};

}  // namespace understudy::detail
