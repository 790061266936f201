#include "harness/results/causes/titles.hpp"

#include <fmt/format.h>

#include <map>

#include "harness/results/result_text.hpp"

namespace understudy::results {
namespace {

constexpr std::string_view rule_slot = "{rule}";

std::string or_the_program(const std::string& function) {
  return function.empty() ? "the program" : function;
}

/// What follows "urQueueFinish: ".
std::string_view rule_in(std::string_view claim) {
  claim = claim.substr(0, claim.find('\n'));
  const std::size_t colon = claim.find(": ");
  return colon == std::string_view::npos ? claim : claim.substr(colon + 2);
}

}  // namespace

std::string with_function(std::string title, std::string_view function) {
  const std::size_t slot = title.find("{}");
  return slot == std::string::npos ? title : title.replace(slot, 2, function);
}

std::string title_of_death(std::string_view kind, const std::string& function) {
  const std::string who = or_the_program(function);
  if (kind == "timeout") return who + " does not end in time";
  if (kind == "exception") return who + " lets an exception out";
  if (kind == "exit") return who + " ends the process";
  if (kind == "SIGABRT") return who + " aborts";
  if (kind.starts_with("exit-")) return fmt::format("{} exits with status {}", who, kind.substr(5));
  return fmt::format("{} crashes with {}", who, kind);
}

std::string title_of_check(const cases::Blame& blame, const CheckText& said, std::string_view claim,
                           bool names_query) {
  const std::string query = names_query ? blame.query : "many queries";
  const bool has_maker = !blame.query.empty() && !blame.other_suspects.empty();
  const std::string who = has_maker || blame.other_suspects.empty()
                              ? blame.function
                              : blame.function + " or " + blame.other_suspects;
  std::string title;
  if (!blame.title.empty()) {
    title = with_function(blame.title, who) + (blame.query.empty() ? "" : " for " + query);
    const std::size_t slot = title.find(rule_slot);
    const bool has_rule = blame.query.empty() && !claim.empty();
    if (slot != std::string::npos) {
      title.replace(slot, rule_slot.size(),
                    has_rule ? fmt::format(" (rule: {})", rule_in(claim)) : "");
    }
  } else if (!blame.query.empty()) {
    title = fmt::format("{} answers wrongly for {}", who, query);
    if (has_maker) title += fmt::format(" of what {} made", blame.other_suspects);
  } else if (!said.remark.empty() && (said.expression.empty() || claim.empty())) {
    title = without_handles(said.remark);
    if (title.find(blame.function) == std::string::npos) title = who + ": " + title;
  } else if (!claim.empty()) {
    title = fmt::format("{} breaks a rule: {}", who.empty() ? "The subject" : who, rule_in(claim));
  } else {
    title = said.sentence.empty() ? "A check fails" : without_handles(said.sentence);
  }
  return one_line(title);
}

std::string title_of_finding(const Finding& finding, const std::string& function,
                             const std::string& earlier_function, const std::string& releaser) {
  static const std::map<std::string_view, std::string_view> titles = {
      {"leak-memory", "Memory that {0} allocates is not freed"},
      {"leak-stream", "A stream that {0} creates is not destroyed"},
      {"leak-event", "An event that {0} creates is not destroyed"},
      {"leak-registration", "Memory that {0} registers is not unregistered"},
      {"leak-ipc", "Shared memory that {0} opens is not closed"},
      {"leak-module", "A module that {0} loads is not unloaded"},
      {"leak-graph", "A graph that {0} makes is not destroyed"},
      {"leak-handle", "A handle that {0} gets from {1} is not released"},
      {"bad-free", "{0} gives {1} memory that it cannot free"},
      {"use-after-free", "{0} gives {1} something that is gone"},
      {"out-of-bounds", "{1} in {0} goes out of bounds"},
      {"wrong-device", "{0} calls {1} with another device's object"},
      {"no-peer-access", "A kernel of {0} touches another device without peer access"},
      {"host-access", "{0} touches device memory from the CPU"},
      {"kernel-fault", "A kernel that {0} launches faults"},
      {"kernel-race", "The waves of a kernel that {0} launches race"},
      {"spoiled-capture", "{1} in {0} spoils a stream capture"},
      {"uninitialized", "{1} in {0} reads memory that nothing has written"},
      {"race", "{1} in {0} does not wait for {3} in {2}"},
      {"host-race", "{0} touches memory that {3} in {2} still needs"},
      {"after-fork", "{0} calls {1} in the child of a fork"},
      {"after-teardown", "{0} calls {1} after the runtime has shut down"},
      {"deadlock", "{1} in {0} waits for ever"},
      {"swallowed-error", "{0} reports success after {1} failed"},
      {"unmodelled", "{0} uses {1} in a way that the simulator does not model"}};
  if (finding.rule == "host-race" && finding.origin.name.empty()) {
    return fmt::format("The CPU changes memory that {} in {} still needs", finding.call.name,
                       or_the_program(function));
  }
  if (finding.rule == "host-race" && function == "the case" && !releaser.empty()) {
    return fmt::format("After {}, {} is still pending on the caller's memory", releaser,
                       finding.origin.name);
  }
  if (finding.cpu_access == CpuAccess::after_free)
    return fmt::format("{} touches memory that is gone", or_the_program(function));
  const auto known = titles.find(finding.rule);
  if (known == titles.end()) return fmt::format("{} in {}", finding.rule, or_the_program(function));
  std::string title =
      fmt::format(fmt::runtime(known->second), or_the_program(function), finding.call.name,
                  earlier_function.empty() ? "the case" : earlier_function, finding.origin.name);
  if (releaser.empty() || !finding.rule.starts_with("leak-")) return title;
  // What the case made, it has handed over to the subject.
  return title + (function == "the case" ? " after " : " by ") + releaser;
}

}  // namespace understudy::results
