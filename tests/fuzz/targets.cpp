#include <algorithm>
#include <pugixml.hpp>
#include <set>

#include "harness/formats/code_object/reader.hpp"
#include "harness/formats/fault.hpp"
#include "harness/formats/journal.hpp"
#include "harness/formats/machine_file/describe.hpp"
#include "harness/formats/packing.hpp"
#include "harness/formats/rule.hpp"
#include "harness/formats/suppressions.hpp"
#include "harness/results/causes/check_text.hpp"
#include "harness/results/expectations/expectations.hpp"
#include "harness/results/redaction.hpp"
#include "harness/results/result_text.hpp"
#include "harness/runner/gtest_events.hpp"
#include "harness/support/files.hpp"
#include "mocks/hip/simulated/devices/visibility.hpp"
#include "tests/fuzz/target.hpp"

namespace understudy::fuzz {

void machine(std::string_view input) {
  using namespace machine_file;
  if_accepted([&] { return parse_machine(input, "input.toml"); },
              [](const MachineSpec& spec) {
                require(parse_machine(to_toml(spec), "input.toml") == spec, "it loads back equal");
                const std::string shown = describe(spec);
                require(text::printable(shown) == shown, "it is safe to show");
              });
}

void expectations(std::string_view input) {
  using namespace understudy::results;
  if_accepted([&] { return parse_expectations(input, "input.toml"); },
              [](const std::vector<Expectation>& known) {
                CaseResult result{"ur.p2p.Enables", "pair", "6.3", 0, Status::fail};
                result.failures.push_back({.cause = "bytes@urQueueFinish"});
                results::Expectations(known).apply("mock", result);
                require(result.status == Status::fail ||
                            (result.status != Status::pass && !result.expectation.empty()),
                        "a failure stays one, or is excused with a reason");
              });
}

void accept(std::string_view input) {
  using namespace understudy::results;
  const files::ScratchFolder folder;
  const std::filesystem::path file = folder.path() / "known.toml";
  files::write_atomically(file, input);
  Run run{.cases = {{"ur.p2p.Enables", "pair", "6.3", 0, Status::fail}, {"ur.p2p.Passes", "pair"}}};
  run.cases[0].failures.push_back({.cause = "bytes@urQueueFinish", .title = "Wrong bytes"});
  if_accepted([&] { return results::accept(run, {}, file); },
              [&](const std::vector<std::string>& /*changes*/) {
                const Expectations known(load_expectations(file));
                for (CaseResult& result : run.cases) known.apply("mock", result);
                require(run.cases[0].failures[0].standing == Standing::known,
                        "what was accepted is known");
                require(run.cases[1].status == Status::pass, "no entry is left for what passed");
              });
}

// A program under test can write anything into its journal.
void journal(std::string_view input) {
  for (const auto& note : understudy::journal::parse_notes(input)) {
    if (const auto finding = unpack<understudy::journal::Raised>(note.detail)) {
      const std::string shown = to_text(*finding);
      require(text::printable(shown) == shown, "a finding is safe to show");
    }
    TestProcess process;
    read_test_events(note.detail, process);
    for (const ProgramTest& test : process.tests) {
      for (const TestMessage& message : test.messages) {
        const auto said = understudy::results::read_check(message.text);
        const std::string shown = said.sentence + understudy::results::without_values(said.remark);
        require(text::printable_line(shown) == shown, "a failed check is one printable line");
      }
    }
  }
}

void suppressions(std::string_view input) {
  if_accepted([&] { return findings::parse_suppressions(input, "input.toml"); },
              [](const std::vector<findings::Suppression>& known) {
                for (const findings::Suppression& each : known) {
                  require(std::ranges::any_of(findings::rule_ids(),
                                              [&](std::string_view id) {
                                                return text::matches_glob(each.rule,
                                                                          std::string(id));
                                              }),
                          "it is about a rule that exists");
                }
              });
}

void results(std::string_view input) {
  using namespace understudy::results;
  if_accepted([&] { return from_json(input, "results.json"); },
              [](const Run& run) {
                const std::string saved = to_json(run);
                require(to_json(from_json(saved, "results.json")) == saved,
                        "it is saved the same again");
                pugi::xml_document document;
                require(document.load_string(to_junit(run).c_str()), "its JUnit report is XML");
                Run published = run;
                redact(published);
                for (const CaseResult& result : published.cases) {
                  const std::string shown = headline(result) + details(result);
                  require(text::printable(shown) == shown, "it is safe to show");
                }
              });
}

void code_object(std::string_view input) {
  // A copy of exactly the input's size lets a sanitizer see any read past it.
  const std::span bytes = std::as_bytes(std::span(input));
  const std::vector<std::byte> image(bytes.begin(), bytes.end());
  try {
    auto selection = understudy::code_object::select_code(image, "gfx90a:sramecc+:xnack-");
    require(!selection.code || !selection.targets.empty(), "code is for some target");
    if (!selection.code) return;
    const understudy::code_object::Image layout = understudy::code_object::lay_out(selection.file);
    require(layout.bytes.size() <= layout.size_bytes && layout.code_end <= layout.bytes.size(),
            "its code is in its image");
    for (const auto& [offset, target] : layout.relocations)
      require(offset + sizeof target <= layout.size_bytes, "a relocation is in its image");
    for (const auto& [name, symbol] : layout.symbols)
      require(symbol.offset + symbol.size_bytes <= layout.size_bytes, "a variable is in its image");
  } catch (const understudy::code_object::Malformed& error) {
    require(*error.what() != '\0', "a refusal has a cause");
  }
}

// The lines are the four variables; the first byte chooses which are set, and the release.
void visibility(std::string_view input) {
  if (input.empty()) return;
  const auto choice = static_cast<unsigned char>(input[0]);
  input.remove_prefix(1);
  mocks::hip::DeviceEnvironment environment;
  unsigned bit = 1;
  for (auto* variable : {&environment.rocr_visible_devices, &environment.hip_visible_devices,
                         &environment.cuda_visible_devices, &environment.hsa_xnack}) {
    const std::string_view line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(line.size() + 1, input.size()));
    if ((choice & bit) != 0) *variable = line;
    bit <<= 1;
  }
  static const machine_file::MachineSpec node = machine_file::load_machine("mi250x-node");
  const auto visible =
      mocks::hip::visible_machine(node, environment, default_rocm_version(5 + (choice >> 4) % 3));

  const int count = static_cast<int>(visible.devices.size());
  std::set<std::string> distinct;
  for (const machine_file::DeviceSpec& device : visible.devices) {
    require(distinct.insert(device.uuid).second, "no device is seen twice");
    require(std::ranges::count(node.devices, device.uuid, &machine_file::DeviceSpec::uuid) == 1,
            "each device exists");
  }
  require(
      std::ranges::all_of(visible.links,
                          [&](const auto& link) { return link.from < count && link.to < count; }),
      "links join visible devices");
}

void fault(std::string_view input) {
  if_accepted([&] { return faults::parse_fault(input); },
              [](const faults::Fault& parsed) {
                require(faults::parse_fault(faults::to_text(parsed)) == parsed,
                        "it replays as itself");
              });
}

}  // namespace understudy::fuzz
