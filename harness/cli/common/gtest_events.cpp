#include "harness/cli/common/gtest_events.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>
#include <span>

#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

using TestOutcome = ProgramTest::Outcome;

/// "event=TestEnd&passed=1", with "%0A" for a newline.
std::map<std::string, std::string> fields_of(std::string_view line) {
  std::map<std::string, std::string> fields;
  for (const std::string_view field : text::split(line, '&')) {
    const std::size_t equals = std::min(field.find('='), field.size());
    std::string& value = fields[std::string(field.substr(0, equals))];
    for (std::size_t at = equals + 1; at < field.size(); ++at) {
      unsigned char byte = field[at];
      if (byte == '%' && at + 2 < field.size()) {
        std::from_chars(&field[at + 1], &field[at + 1] + 2, byte, 16);
        at += 2;
      }
      value += static_cast<char>(byte);
    }
  }
  return fields;
}

class EventReader {
 public:
  TestProcess process;

  void take(const std::string& line) {
    // A label is about the test that has just ended.
    if (std::exchange(awaits_label_, false) && (line == "skipped" || line == "failed")) {
      if (line == "skipped") process.tests.back().outcome = TestOutcome::skipped;
      labels_failures_ |= line == "failed";
      unlabelled_.pop_back();
      return;
    }
    auto fields = fields_of(line);
    const std::string& event = fields["event"];
    const bool passed = fields["passed"] == "1";
    const bool is_in_test =
        !process.tests.empty() && process.tests.back().outcome == TestOutcome::unfinished;
    if (line.starts_with("program=")) {
      process.program = std::filesystem::path(line.substr(line.find('=') + 1)).filename();
    } else if (event == "TestProgramStart") {
      process.has_begun = true;
    } else if (event == "TestCaseStart") {
      suite_ = fields["name"];
    } else if (event == "TestStart") {
      process.tests.push_back({.suite = suite_, .name = fields["name"]});
    } else if (event == "TestPartResult" && !fields["message"].starts_with("Succeeded")) {
      (is_in_test ? process.tests.back().messages : process.messages)
          .push_back({fields["file"], text::parse_number<int>(fields["line"]).value_or(0),
                      fields["message"]});
    } else if (event == "TestEnd" && is_in_test) {
      end_test(passed, std::strtod(fields["elapsed_time"].c_str(), nullptr) / 1000);
    } else if (event == "TestCaseEnd") {
      end_suite(passed);
    } else if (event == "TestProgramEnd") {
      process.has_ended = true;
      process.has_passed = passed;
    }
  }

 private:
  void end_test(bool passed, double seconds) {
    process.tests.back().outcome = passed ? TestOutcome::passed : TestOutcome::failed;
    process.tests.back().seconds = seconds;
    awaits_label_ = !passed;
    if (!passed) unlabelled_.push_back(process.tests.size() - 1);
  }

  // With --gtest_brief, or a printer of the program's own, a skip gets no label.
  void end_suite(bool passed) {
    for (const std::size_t index : std::exchange(unlabelled_, {})) {
      if (passed || labels_failures_) process.tests[index].outcome = TestOutcome::skipped;
    }
  }

  std::string suite_;
  std::vector<std::size_t> unlabelled_;
  bool awaits_label_ = false;
  bool labels_failures_ = false;
};

}  // namespace

TestProcess read_test_events(const std::filesystem::path& file) {
  EventReader reader;
  reader.process.pid = text::parse_number<int>(file.stem().string()).value_or(0);
  std::ifstream input(file);
  for (std::string line; std::getline(input, line);) reader.take(line);
  return std::move(reader.process);
}

}  // namespace understudy::cli
