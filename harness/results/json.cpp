#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "harness/results/results.hpp"
#include "harness/support/input_error.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

// Each record's fields are listed once, for writing and for reading. What is `optional` is left out
// while it is empty. Only what is `required` must be there, so other tools may write these files.

void describe(auto& field, Frame& frame) {
  field.optional("function", frame.function);
  field.optional("file", frame.file);
  field.optional("line", frame.line);
  field.optional("module", frame.module);
  field.optional("offset", frame.offset);
}

void describe(auto& field, CallRecord& call) {
  field.always("call", call.name);
  field.optional("call_text", call.text);
  field.optional("within", call.within);
  field.optional("stack", call.stack);
}

void describe(auto& field, Finding& finding) {
  field.required("rule", finding.rule);
  field.always("message", finding.message);
  describe(field, finding.call);
  field.optional("origin", finding.origin);
  field.always("count", finding.count);
  field.optional("process", finding.process);
}

void describe(auto& field, CaseResult& result) {
  field.required("name", result.name);
  field.always("machine", result.machine);
  field.always("rocm", result.rocm);
  field.always("seed", result.seed);
  field.required("status", result.status);
  field.always("reason", result.reason);
  field.always("replay", result.replay);
  field.always("findings", result.findings);
  field.optional("fault", result.fault);
  field.optional("checks", result.checks);
  field.optional("expectation", result.expectation);
  field.optional("flaky", result.flaky);
  field.optional("last_calls", result.last_calls);
  field.optional("stack", result.stack);
  field.optional("output", result.output);
  field.optional("observations", result.observations);
  field.optional("what_if", result.what_if);
  field.optional("idle_thread_acted", result.idle_thread_acted);
  field.optional("seconds", result.seconds);
}

void describe(auto& field, Subject& subject) {
  field.required("suite", subject.suite);
  field.optional("path", subject.path);
  field.optional("built_for", subject.built_for);
}

void describe(auto& field, Machine& machine) {
  field.required("name", machine.name);
  field.optional("file", machine.file);
}

void describe(auto& field, Shard& shard) {
  field.required("index", shard.index);
  field.required("count", shard.count);
}

void describe_all_but_cases(auto& field, Run& run) {
  field.required("tier", run.tier);
  field.always("command", run.command);
  field.always("complete", run.complete);
  field.always("shard", run.shard);
  field.always("ran_on", run.ran_on);
  field.always("subjects", run.subjects);
  field.always("machines", run.machines);
  field.always("api", run.api);
}

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;
template <class T>
concept Mapping = requires { typename T::mapped_type; };
template <class T>
concept Sequence = std::ranges::range<T> && !Mapping<T> && !Scalar<T>;

template <class T>
Json encode(const T& value);

struct FieldWriter {
  Json object = Json::object();

  void always(const char* key, const auto& value) { object[key] = encode(value); }
  void required(const char* key, const auto& value) { always(key, value); }
  template <class T>
  void optional(const char* key, const T& value) {
    if (value != T{}) always(key, value);
  }
};

template <class T>
Json encode(const T& value) {
  if constexpr (std::is_same_v<T, Status>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return text::printable(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::round(value * 1e6) / 1e6;
  } else if constexpr (Scalar<T>) {
    return value;
  } else if constexpr (Mapping<T>) {
    Json object = Json::object();
    for (const auto& [key, item] : value) object[text::printable(key)] = encode(item);
    return object;
  } else if constexpr (Sequence<T>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(encode(item));
    return array;
  } else {
    FieldWriter writer;
    describe(writer, const_cast<T&>(value));
    return std::move(writer.object);
  }
}

template <class T>
void decode(const Json& json, T& value);

void expect(bool holds, const char* what) {
  if (!holds) throw InputError(fmt::format("expected {}", what));
}

struct FieldReader {
  const Json& object;

  void optional(const char* key, auto& value) const {
    const auto found = object.find(key);
    if (found == object.end() || found->is_null()) return;
    try {
      decode(*found, value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", key, error.what()));
    }
  }
  void always(const char* key, auto& value) const { optional(key, value); }
  void required(const char* key, auto& value) const {
    const auto found = object.find(key);
    if (found == object.end() || found->is_null()) {
      throw InputError(fmt::format("`{}` is missing", key));
    }
    optional(key, value);
  }
};

template <class T>
void decode(const Json& json, T& value) {
  if constexpr (std::is_same_v<T, Status>) {
    const auto status = status_named(json.is_string() ? json.get<std::string>() : "");
    expect(status.has_value(), "pass, fail, skip, crash, timeout, xfail or xpass");
    value = *status;
  } else if constexpr (std::is_same_v<T, std::string>) {
    expect(json.is_string(), "text");
    json.get_to(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    expect(json.is_boolean(), "true or false");
    json.get_to(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    expect(json.is_number(), "a number");
    json.get_to(value);
  } else if constexpr (Scalar<T>) {
    expect(json.is_number_unsigned() && std::in_range<T>(json.get<std::uint64_t>()), "a count");
    json.get_to(value);
  } else if constexpr (Mapping<T>) {
    expect(json.is_object(), "an object");
    for (auto item = json.begin(); item != json.end(); ++item) decode(*item, value[item.key()]);
  } else if constexpr (Sequence<T>) {
    expect(json.is_array(), "a list");
    for (const Json& item : json) {
      typename T::value_type element{};
      decode(item, element);
      value.insert(value.end(), std::move(element));
    }
  } else {
    expect(json.is_object(), "an object");
    const FieldReader reader{json};
    describe(reader, value);
  }
}

Json parse(std::string_view text) {
  // Copying a deeply nested value would overflow the stack.
  const auto refuse_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    expect(depth < 64, "less nesting");
    return true;
  };
  try {
    return Json::parse(text, refuse_depth);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(fmt::format("not JSON: {}", message.substr(message.find(' ') + 1, 200)));
  }
}

Run read_run(const Json& json) {
  expect(json.is_object(), "an object");
  const FieldReader reader{json};
  int format = 0;
  reader.required("format", format);
  if (format != format_version) {
    throw InputError(fmt::format("its format is {}, and this Understudy reads format {}", format,
                                 format_version));
  }
  Run run;
  describe_all_but_cases(reader, run);
  reader.required("cases", run.cases);
  expect(run.shard.index >= 1 && run.shard.index <= run.shard.count, "a shard from 1 to its count");
  return run;
}

}  // namespace

// One case to a line, so that the file can be searched and compared with line-based tools.
std::string to_json(const Run& run) {
  FieldWriter head;
  head.always("format", format_version);
  describe_all_but_cases(head, const_cast<Run&>(run));

  std::string text = "{";
  for (auto item = head.object.begin(); item != head.object.end(); ++item) {
    text += fmt::format("\"{}\": {},\n ", item.key(), item->dump());
  }
  text += "\"cases\": [";
  for (const CaseResult& result : run.cases) {
    text += &result == run.cases.data() ? "\n  " : ",\n  ";
    text += encode(result).dump();
  }
  return text + "\n]}\n";
}

Run from_json(std::string_view text, const std::string& source) {
  try {
    return read_run(parse(text));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", source, error.what()));
  }
}

}  // namespace understudy::results
