#include "harness/runner/case.hpp"

#include "harness/controls/simulator.hpp"
#include "harness/findings/rule.hpp"
#include "harness/runner/suite/fault_watch.hpp"
#include "harness/runner/suite/logbook.hpp"

namespace understudy::cases {

using runner::Record;
namespace logbook = runner::logbook;

Need simulator() { return {controls::simulator() != nullptr, "the simulator"}; }

void checks(std::string_view rule) { logbook::write({Record::Kind::checks, std::string(rule)}); }

void expect_finding(std::string_view rule_id) {
  ASSERT_TRUE(findings::rule_named(rule_id)) << "no rule has the id " << rule_id;
  if (simulator().met) logbook::write({Record::Kind::expected, std::string(rule_id)});
}

void observe(std::string_view key, std::string_view value) {
  logbook::write({Record::Kind::observed, std::string(key), std::string(value)});
}

void begin_leak_scope() {
  if (controls::Simulator* loaded = controls::simulator()) loaded->begin_leak_scope();
}

void abandon(const std::string& message, std::source_location where) {
  const int line = static_cast<int>(where.line());
  GTEST_MESSAGE_AT_(where.file_name(), line, message.c_str(),
                    testing::TestPartResult::kFatalFailure);
  // GoogleTest takes this exception for a failure that it has already been told of.
  throw testing::AssertionException(testing::TestPartResult(
      testing::TestPartResult::kFatalFailure, where.file_name(), line, message.c_str()));
}

void exception_escaped(const std::string& description) {
  logbook::write({Record::Kind::escaped, description});
  runner::fault_watch::subject_returned_error();
  abandon(description);
}

void subject_returned_error(std::string_view call) {
  runner::fault_watch::subject_returned_error(call);
}

}  // namespace understudy::cases
