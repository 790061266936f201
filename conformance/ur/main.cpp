#include <filesystem>
#include <map>
#include <understudy/case.hpp>

#include "conformance/ur/subject/calls.hpp"
#include "conformance/ur/subject/held_handles.hpp"
#include "conformance/ur/subject/queue_audit.hpp"

namespace understudy::conformance::ur {
namespace {

/// The function that should have released what leaked; "" where several could.
std::string releaser_of(const Finding& leak) {
  static const std::map<std::string, std::string> by_rule = {
      {"leak-stream", "urQueueRelease"},
      {"leak-module", "urProgramRelease"},
      {"leak-graph", "urCommandBufferReleaseExp"},
      {"leak-event", "urEventRelease or urQueueRelease"}};
  const std::string& maker = leak.call.within;
  if (leak.rule == "leak-memory" && maker.starts_with("urUSM")) return "urUSMFree";
  if (leak.rule == "leak-memory" && maker.find("Mem") != std::string::npos) return "urMemRelease";
  const auto found = by_rule.find(leak.rule);
  return found == by_rule.end() || maker.starts_with("urDevice") ? "" : found->second;
}

cases::Blame blame_finding(const Finding& finding) {
  if (finding.rule.starts_with("leak-")) {
    if (const std::optional<cases::Blame> own = held_handles::forgotten()) return *own;
  }
  cases::Blame blame;
  if (finding.rule == "leak-stream") blame = queue_audit::keeper().value_or(blame);
  blame.other_suspects = releaser_of(finding);
  return blame;
}

/// "ur" for suite-ur and suite-ur.hip7, and a user's program's own name.
std::string suite_name(const std::filesystem::path& program) {
  constexpr std::string_view prefix = "suite-";
  const std::string name = program.stem();
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

}  // namespace
}  // namespace understudy::conformance::ur

int main(int argc, char** argv) {
  namespace ur = understudy::conformance::ur;
  const std::string name = ur::suite_name(argv[0]);
  return understudy::cases::run_suite(argc, argv,
                                      {.name = name,
                                       .load_subject = ur::load_subject,
                                       .begin_case = ur::forget_calls,
                                       .blame_finding = ur::blame_finding});
}
