#pragma once

// A record lists its fields once, in an overload of fields(), for writing and for reading. What is
// `optional` is left out while it is empty. Only what is `required` must be there.

#include <nlohmann/json.hpp>
#include <understudy/finding.hpp>
#include <understudy/input_error.hpp>

namespace understudy {

void fields(auto& field, Frame& frame) {
  field.optional("function", frame.function);
  field.optional("file", frame.file);
  field.optional("line", frame.line);
  field.optional("module", frame.module);
  field.optional("offset", frame.offset);
}

void fields(auto& field, CallRecord& call) {
  field.always("call", call.name);
  field.optional("call_text", call.text);
  field.optional("within", call.within);
  field.optional("stack", call.stack);
}

void fields(auto& field, Finding& finding) {
  field.required("rule", finding.rule);
  field.always("message", finding.message);
  fields(field, finding.call);
  field.optional("origin", finding.origin);
  field.always("count", finding.count);
  field.optional("process", finding.process);
}

template <class Json>
struct FieldWriter {
  Json object = Json::object();

  void always(const char* key, const auto& value) { object[key] = value; }
  void required(const char* key, const auto& value) { always(key, value); }
  template <class T>
  void optional(const char* key, const T& value) {
    if (value != T{}) always(key, value);
  }
};

/// The library's message, without its "[json.exception...]".
inline std::string cause_of(const nlohmann::json::exception& error) {
  const std::string message = error.what();
  return message.substr(message.find(' ') + 1, 200);
}

/// Throws InputError, with the path of keys to what is wrong.
struct FieldReader {
  explicit FieldReader(const nlohmann::json& json) : object(json) {
    if (!object.is_object()) throw InputError("expected an object");
  }

  template <class T>
  bool optional(const char* key, T& value) const try {
    const auto found = object.find(key);
    if (found == object.end() || found->is_null()) return false;
    // The library would wrap or cut a number that does not fit.
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      if (!found->is_number_unsigned() || !std::in_range<T>(found->get<std::uint64_t>())) {
        throw InputError("expected a count");
      }
    }
    found->get_to(value);
    return true;
  } catch (const nlohmann::json::exception& error) {
    throw InputError(key + (": " + cause_of(error)));
  } catch (const InputError& error) {
    throw InputError(std::string(key) + ": " + error.what());
  }
  void always(const char* key, auto& value) const { optional(key, value); }
  void required(const char* key, auto& value) const {
    if (!optional(key, value)) throw InputError('`' + std::string(key) + "` is missing");
  }

  const nlohmann::json& object;
};

template <class T>
concept HasFields = requires(FieldReader reader, T& record) { fields(reader, record); };

}  // namespace understudy

template <understudy::HasFields T>
struct nlohmann::adl_serializer<T> {
  template <class Json>
  static void to_json(Json& json, const T& record) {
    understudy::FieldWriter<Json> writer;
    fields(writer, const_cast<T&>(record));
    json = std::move(writer.object);
  }

  static void from_json(const nlohmann::json& json, T& record) {
    const understudy::FieldReader reader(json);
    fields(reader, record);
  }
};
