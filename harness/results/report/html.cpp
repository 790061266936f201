// The page is fixed. All that varies goes into it as one JSON value, which page.js shows as text.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>
#include <understudy/input_error.hpp>
#include <unordered_map>

#include "harness/formats/machine_file/machine_spec.hpp"
#include "harness/results/redaction.hpp"
#include "harness/results/report/report.hpp"
#include "harness/results/result_text.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/text.hpp"

namespace understudy::report {

extern const char* const page_template;

namespace {

using Json = nlohmann::json;
using results::CaseResult;
using results::Status;
using text::printable;

using Positions = std::unordered_map<const CaseResult*, std::size_t>;

Json describe_result(const CaseResult& result, std::size_t run) {
  Json json = {{"name", printable(result.name)},     {"machine", printable(result.machine)},
               {"rocm", printable(result.rocm)},     {"status", name_of(result.status)},
               {"replay", printable(result.replay)}, {"run", run}};
  if (result.what_if) json["whatIf"] = true;
  if (fails_the_run(result)) json["isRed"] = true;
  if (result.unchecked) json["unchecked"] = true;
  if (result.change != results::Change::none) json["change"] = name_of(result.change);
  if (!result.flaky.empty()) json["flaky"] = printable(result.flaky);
  if (result.status != Status::pass) json["headline"] = results::headline(result);
  if (!result.failures.empty() || !result.notices.empty()) {
    json["details"] = results::details(result);
  }
  return json;
}

Json describe_cause(const results::Cause& cause, const Positions& positions) {
  Json json = {{"id", printable(cause.id())},
               {"title", printable(cause.title)},
               {"label", cause.label},
               {"isRed", cause.is_red},
               {"isBug", cause.is_bug()},
               {"place", printable(place_of(*cause.failure))},
               {"extent", extent_of(cause)},
               {"cases", cause.cases.size()},
               {"message", printable(cause.failure->message)},
               {"example", positions.at(cause.example)}};
  if (!cause.failure->on_simulator.empty())
    json["onSimulator"] = results::mock_label({cause.failure, 1});
  for (const CaseResult* result : cause.results) json["results"].push_back(positions.at(result));
  return json;
}

Json describe_run(const results::StoredRun& stored) {
  const results::Run& run = stored.run;
  std::string facts;
  for (const auto& [key, value] : run.ran_on) facts += fmt::format("{}: {}\n", key, value);
  for (const results::Subject& subject : run.subjects) {
    if (!subject.path.empty())
      facts += fmt::format("{} subject: {}\n", subject.suite, subject.path);
  }
  const std::string shard =
      run.shard.count > 1 ? fmt::format(", shard {}/{}", run.shard.index, run.shard.count) : "";
  return {{"tier", printable(run.tier)},
          {"title", printable(run.command + shard)},
          {"file", printable(results::without_home(stored.file))},
          {"tally", results::tally(summarise(run).results)},
          {"facts", printable(facts)}};
}

Json describe_machine(const std::string& name, const std::string& file) {
  Json json = {{"name", printable(name)}, {"devices", Json::array()}, {"links", Json::array()}};
  try {
    const auto built_in = machine_file::built_in_machine_names();
    // A name from a results file is never opened as a path.
    if (file.empty() && !contains(built_in, name))
      throw InputError("the results do not describe it");
    const auto machine =
        file.empty() ? machine_file::load_machine(name) : machine_file::parse_machine(file, name);
    json["description"] = printable(machine.description);
    for (const auto& device : machine.devices) {
      json["devices"].push_back(
          printable(fmt::format("{}, {}, {:.4g} GiB", device.name, device.architecture,
                                static_cast<double>(device.memory_bytes) / (1 << 30))));
    }
    for (const auto& link : machine.links) {
      json["links"].push_back(
          {link.from, link.to, link.type == machine_file::LinkType::xgmi ? "xgmi" : "pcie"});
    }
  } catch (const InputError& error) {
    json["problem"] = printable(error.what());
  }
  return json;
}

Json describe_machines(const Contents& contents) {
  std::map<std::string, std::string> files;
  for (const results::StoredRun& stored : contents.runs) {
    for (const CaseResult& result : stored.run.cases) files.try_emplace(result.machine);
    for (const results::Machine& machine : stored.run.machines) {
      if (files[machine.name].empty()) files[machine.name] = machine.file;
    }
  }
  files.erase("");
  Json machines = Json::array();
  for (const auto& [name, file] : files) machines.push_back(describe_machine(name, file));
  return machines;
}

Json describe(const Contents& contents, const std::string& coverage_link) {
  const results::Summary& summary = contents.summary;
  Json described = Json::array();
  Positions positions;
  for (std::size_t run = 0; run < contents.runs.size(); ++run) {
    for (const CaseResult& result : contents.runs[run].run.cases) {
      positions.emplace(&result, described.size());
      described.push_back(describe_result(result, run));
    }
  }
  const auto cause = [&](const results::Cause& each) { return describe_cause(each, positions); };
  const auto fixed = [](const results::Failure* each) -> Json {
    return {{"title", printable(each->title)}, {"place", printable(place_of(*each))}};
  };
  const auto disagreement = [&](const comparison::Mismatch& each) -> Json {
    return {{"device", positions.at(each.first)},
            {"mock", positions.at(each.second)},
            {"difference", printable(between_tiers(each))}};
  };
  Json json = {{"verdict", name_of(summary.verdict)},
               {"headline", summary.headline()},
               {"tested", summary.tested()},
               {"tally", results::tally(summary.results)},
               {"base", printable(summary.base)},
               {"againstBase", summary.against_base()},
               {"coverage", printable(coverage_link)},
               {"problems", each_as(summary.problems, printable)},
               {"notes", each_as(summary.notices, printable)},
               {"causes", each_as(summary.causes, cause)},
               {"fixed", each_as(summary.fixed, fixed)},
               {"compared", contents.tiers.cases},
               {"disagreements", each_as(contents.tiers.unexplained(), disagreement)},
               {"declared", each_as(contents.tiers.declared(), disagreement)},
               {"machines", describe_machines(contents)},
               {"runs", each_as(contents.runs, describe_run)}};
  json["results"] = std::move(described);
  return json;
}

}  // namespace

std::string to_html(const Contents& contents, const std::string& coverage_link) {
  const std::string json =
      describe(contents, coverage_link).dump(-1, ' ', false, Json::error_handler_t::replace);
  // Without a "<", nothing in the data can end its script element.
  const std::string data = fmt::to_string(fmt::join(text::split(json, '<'), "\\u003c"));
  constexpr std::string_view slot = "{{data}}";
  std::string page = page_template;
  return page.replace(page.find(slot), slot.size(), data);
}

}  // namespace understudy::report
