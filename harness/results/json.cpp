#include <fmt/format.h>

#include <cmath>
#include <understudy/input_error.hpp>

#include "harness/formats/json_fields.hpp"
#include "harness/formats/json_limits.hpp"
#include "harness/results/causes/identity.hpp"
#include "harness/results/results.hpp"
#include "harness/results/summary.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

// Reading needs no order, and an ordered object copies its values as it grows.
using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

constexpr int format_version = 1;

constexpr Status last_of(Status /*any*/) { return Status::xpass; }
constexpr Change last_of(Change /*any*/) { return Change::same; }
constexpr Standing last_of(Standing /*any*/) { return Standing::known; }
constexpr Verdict last_of(Verdict /*any*/) { return Verdict::incomplete; }

template <class T>
concept StoredByName = std::is_enum_v<T> && requires(T value) { last_of(value); };

}  // namespace

void fields(auto& field, Failure& failure) {
  field.required("cause", failure.cause);
  field.always("title", failure.title);
  field.optional("function", failure.function);
  field.optional("file", failure.file);
  field.optional("line", failure.line);
  field.optional("within", failure.within);
  field.optional("message", failure.message);
  field.always("count", failure.count);
  field.always("standing", failure.standing);
  field.optional("failed_place", failure.failed_place);
  field.optional("on_simulator", failure.on_simulator);
}

void fields(auto& field, Notice& notice) {
  field.always("kind", notice.kind);
  field.always("message", notice.message);
}

void fields(auto& field, Base& base) {
  field.always("source", base.source);
  field.always("fixed", base.fixed);
}

void fields(auto& field, CaseResult& result) {
  field.required("name", result.name);
  field.always("machine", result.machine);
  field.always("rocm", result.rocm);
  field.always("seed", result.seed);
  field.required("status", result.status);
  field.always("reason", result.reason);
  field.always("replay", result.replay);
  field.optional("mock_replay", result.mock_replay);
  field.always("findings", result.findings);
  field.optional("failures", result.failures);
  field.optional("latent", result.latent);
  field.optional("change", result.change);
  field.optional("notices", result.notices);
  field.optional("fault", result.fault);
  field.optional("failed_call", result.failed_call);
  field.optional("checks", result.checks);
  field.optional("expectation", result.expectation);
  field.optional("flaky", result.flaky);
  field.optional("last_calls", result.last_calls);
  field.optional("stack", result.stack);
  field.optional("output", result.output);
  field.optional("observations", result.observations);
  field.optional("machine_keys", result.machine_keys);
  field.optional("suppressed", result.suppressed);
  field.optional("unchecked", result.unchecked);
  field.optional("also_skipped", result.also_skipped);
  field.optional("varies", result.varies);
  field.optional("what_if", result.what_if);
  field.optional("idle_thread_acted", result.idle_thread_acted);
  field.optional("seconds", result.seconds);
}

void fields(auto& field, Subject& subject) {
  field.required("suite", subject.suite);
  field.optional("path", subject.path);
  field.optional("built_for", subject.built_for);
  field.optional("is_ours", subject.is_ours);
}

void fields(auto& field, Machine& machine) {
  field.required("name", machine.name);
  field.optional("file", machine.file);
}

void fields(auto& field, Shard& shard) {
  field.required("index", shard.index);
  field.required("count", shard.count);
}

void heading_fields(auto& field, Run& run) {
  field.required("tier", run.tier);
  field.always("command", run.command);
  field.always("complete", run.complete);
  field.always("problems", run.problems);
  field.always("notices", run.notices);
  field.always("shard", run.shard);
  field.always("inputs", run.inputs);
  field.optional("base", run.base);
  field.always("ran_on", run.ran_on);
  field.always("subjects", run.subjects);
  field.always("machines", run.machines);
  field.always("api", run.api);
}

}  // namespace understudy::results

template <understudy::results::StoredByName T>
struct nlohmann::adl_serializer<T> {
  static void to_json(auto& json, T value) { json = name_of(value); }

  static void from_json(const nlohmann::json& json, T& value) {
    std::string names;
    for (int number = 0; number <= static_cast<int>(understudy::results::last_of(value));
         ++number) {
      const std::string name(name_of(value = static_cast<T>(number)));
      if (json == name) return;
      names += (number == 0 ? "" : " or ") + name;
    }
    throw understudy::InputError("expected " + names);
  }
};

namespace understudy::results {
namespace {

using Writer = FieldWriter<OrderedJson>;

/// Valid UTF-8 without control characters, and times to the microsecond.
void make_storable(OrderedJson& json) {
  if (json.is_string()) json = text::printable(json.get_ref<const std::string&>());
  if (json.is_number_float()) json = std::round(json.get<double>() * 1e6) / 1e6;
  if (!json.is_structured()) return;
  std::for_each(json.begin(), json.end(), make_storable);
  const auto has_odd_key = [](const auto& item) {
    return item.first != text::printable(item.first);
  };
  if (json.is_array() || std::ranges::none_of(json.get_ref<OrderedJson::object_t&>(), has_odd_key))
    return;
  OrderedJson object;
  for (const auto& [key, item] : json.get_ref<OrderedJson::object_t&>())
    object[text::printable(key)] = item;
  json = std::move(object);
}

std::string text_of(OrderedJson json) {
  make_storable(json);
  return json.dump();
}

struct TextVisitor {
  const std::function<void(std::string&)>& visit;

  template <class T>
  void always(const char* /*key*/, T& value) const {
    if constexpr (std::is_same_v<T, std::string>) {
      visit(value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto& [key, item] : value) always("", item);
    } else if constexpr (std::ranges::contiguous_range<T>) {
      for (auto& item : value) always("", item);
    } else if constexpr (HasFields<T>) {
      fields(*this, value);
    }
  }
  void required(const char* key, auto& value) const { always(key, value); }
  void optional(const char* key, auto& value) const { always(key, value); }
};

void expect(bool holds, const char* what) {
  if (!holds) throw InputError(fmt::format("expected {}", what));
}

Json parse(std::string_view text) try {
  JsonLimits limits;
  Json::sax_parse(text, &limits);
  expect(limits.depth <= JsonLimits::deepest, "less nesting");
  return Json::parse(text);
} catch (const Json::exception& error) {
  throw InputError("not JSON: " + cause_of(error));
}

// A tool between us may drop fields, so a verdict that is not green is stored in several of them.
void check_for_lost_fields(const FieldReader& reader, Run& run) {
  if (run.ran_on.contains("understudy")) {
    run.complete &= reader.object.contains("complete");
    if (!reader.object.contains("shard")) run.problems.emplace_back("a file has lost its `shard`");
  }
  Verdict stored = Verdict::passed;
  reader.optional("verdict", stored);
  if (stored != Verdict::passed && summarise(run).verdict == Verdict::passed) {
    run.problems.push_back(fmt::format("a file says that its run {}, and has lost the reason",
                                       stored == Verdict::failed ? "failed" : "was incomplete"));
  }
}

Run read_run(const Json& json) {
  const FieldReader reader(json);
  int format = 0;
  reader.required("format", format);
  if (format != format_version) {
    throw InputError(fmt::format("its format is {}, and this Understudy reads format {}", format,
                                 format_version));
  }
  Run run;
  heading_fields(reader, run);
  reader.required("cases", run.cases);
  expect(run.shard.index >= 1 && run.shard.index <= run.shard.count, "a shard from 1 to its count");
  for (CaseResult& result : run.cases) {
    add_implied_notices(result);
    if (result.failures.empty() && result.status != Status::pass && result.status != Status::skip) {
      add_failures_from_text(result);
    }
  }
  check_for_lost_fields(reader, run);
  return run;
}

OrderedJson encode_cause(const Cause& cause) {
  Writer field;
  field.always("id", cause.id());
  field.always("title", cause.title);
  field.always("function", cause.failure->function);
  field.always("file", cause.failure->file);
  field.always("line", cause.failure->line);
  field.always("standing", cause.standing);
  field.optional("within", cause.within);
  field.always("cases", cause.cases);
  return std::move(field.object);
}

OrderedJson encode_case(const CaseResult& result) {
  OrderedJson json = result;
  json["causes"] = each_as(result.failures, [](const Failure& failure) { return failure.cause; });
  return json;
}

// One to a line, so that the file can be searched and compared with line-based tools.
std::string lines_of(const auto& items, auto encode_item) {
  std::string lines;
  for (const auto& item : items)
    lines += (lines.empty() ? "\n  " : ",\n  ") + text_of(encode_item(item));
  return '[' + lines + "\n]";
}

}  // namespace

void for_each_text(Run& run, const std::function<void(std::string&)>& visit) {
  const TextVisitor visitor{visit};
  heading_fields(visitor, run);
  visitor.always("cases", run.cases);
}

std::string to_json(const Run& run) {
  const Summary summary = summarise(run);
  Writer head;
  head.always("format", format_version);
  head.always("verdict", summary.verdict);
  heading_fields(head, const_cast<Run&>(run));

  std::string text = "{";
  for (auto item = head.object.begin(); item != head.object.end(); ++item) {
    text += fmt::format("\"{}\": {},\n ", item.key(), text_of(std::move(*item)));
  }
  return text + "\"causes\": " + lines_of(summary.causes, encode_cause) +
         ",\n \"cases\": " + lines_of(run.cases, encode_case) + "}\n";
}

Run from_json(std::string_view text, const std::string& source) {
  try {
    return read_run(parse(text));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", source, error.what()));
  }
}

}  // namespace understudy::results
