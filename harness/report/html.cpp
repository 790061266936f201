// The page is fixed. All that varies goes into it as one JSON value, which page.js shows as text.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "harness/machine_file/machine_spec.hpp"
#include "harness/report/report.hpp"
#include "harness/results/wording.hpp"
#include "harness/support/input_error.hpp"
#include "harness/support/text.hpp"

namespace understudy::report {

extern const char* const page_template;

namespace {

using Json = nlohmann::json;
using results::Status;
using text::printable;

Json describe_result(const results::CaseResult& result, std::size_t source) {
  Json json = {{"name", printable(result.name)},     {"machine", printable(result.machine)},
               {"rocm", printable(result.rocm)},     {"status", name_of(result.status)},
               {"replay", printable(result.replay)}, {"run", source}};
  if (result.what_if) json["whatIf"] = true;
  if (!result.flaky.empty()) json["flaky"] = printable(result.flaky);
  if (result.status != Status::pass) json["headline"] = results::headline(result);
  if (result.status != Status::pass && result.status != Status::skip)
    json["details"] = results::details(result);
  return json;
}

Json describe_run(const Source& source) {
  const results::Run& run = source.run;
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
          {"file", printable(source.file.string())},
          {"tally", results::tally(run.cases)},
          {"facts", printable(facts)}};
}

Json describe_machine(const std::string& name, const std::string& file) {
  Json json = {{"name", printable(name)}, {"devices", Json::array()}, {"links", Json::array()}};
  try {
    const auto built_in = machine_file::built_in_machine_names();
    // A name from a results file is never opened as a path.
    if (file.empty() && std::ranges::find(built_in, name) == built_in.end())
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

Json describe_machines(const Survey& survey) {
  std::map<std::string, std::string> files;
  for (const results::CaseResult& result : survey.cases) files.emplace(result.machine, "");
  for (const Source& source : survey.sources) {
    for (const results::Machine& machine : source.run.machines) {
      if (files[machine.name].empty()) files[machine.name] = machine.file;
    }
  }
  files.erase("");
  Json machines = Json::array();
  for (const auto& [name, file] : files) machines.push_back(describe_machine(name, file));
  return machines;
}

Json describe(const Survey& survey, const std::string& coverage_link) {
  Json json = {{"verdict", survey.verdict()},
               {"tally", results::tally(survey.cases)},
               {"coverage", printable(coverage_link)},
               {"machines", describe_machines(survey)}};
  for (const char* list : {"gaps", "runs", "results", "causes", "disagreements"})
    json[list] = Json::array();
  for (const std::string& gap : survey.gaps) json["gaps"].push_back(printable(gap));
  for (const Source& source : survey.sources) json["runs"].push_back(describe_run(source));
  for (std::size_t position = 0; position < survey.cases.size(); ++position) {
    json["results"].push_back(describe_result(survey.cases[position], survey.source_of[position]));
  }
  for (const auto& group : results::group_by_cause(survey.cases)) {
    Json& positions = json["causes"].emplace_back(Json::array());
    for (const results::CaseResult* result : group)
      positions.push_back(result - survey.cases.data());
  }
  for (const Disagreement& each : survey.disagreements) {
    json["disagreements"].push_back(
        {{"device", each.device}, {"mock", each.mock}, {"difference", printable(each.difference)}});
  }
  return json;
}

}  // namespace

std::string to_html(const Survey& survey, const std::string& coverage_link) {
  std::string data;
  // Without a "<", nothing in the data can end its script element.
  for (const char letter :
       describe(survey, coverage_link).dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (letter == '<') {
      data += "\\u003c";
    } else {
      data += letter;
    }
  }
  constexpr std::string_view slot = "{{data}}";
  std::string page = page_template;
  return page.replace(page.find(slot), slot.size(), data);
}

}  // namespace understudy::report
