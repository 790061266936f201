#include "harness/formats/code_object/metadata.hpp"

#include <array>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "harness/formats/json_limits.hpp"

namespace understudy::code_object {
namespace {

using Json = nlohmann::json;

constexpr std::array<std::pair<const char*, std::uint32_t Kernel::*>, 7> numbers{{
    {".max_flat_workgroup_size", &Kernel::max_block_threads},
    {".group_segment_fixed_size", &Kernel::shared_bytes},
    {".private_segment_fixed_size", &Kernel::private_bytes},
    {".vgpr_count", &Kernel::vector_registers},
    {".sgpr_count", &Kernel::scalar_registers},
    {".agpr_count", &Kernel::accumulator_registers},
    {".wavefront_size", &Kernel::wavefront_size},
}};

std::uint32_t number_at(const Json& map, const char* key, std::uint32_t highest) {
  const Json& value = map.at(key);
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > highest) {
    throw Malformed(std::string("its metadata has an impossible ") + key);
  }
  return value.get<std::uint32_t>();
}

Kernel decode_kernel(const Json& entry) {
  Kernel kernel{.name = entry.at(".name").get<std::string>()};
  for (const auto& [key, member] : numbers) {
    if (entry.contains(key))
      kernel.*member = number_at(entry, key, std::numeric_limits<int>::max());
  }
  kernel.needs_whole_blocks = entry.value(".uniform_work_group_size", 0) != 0;
  kernel.has_dynamic_stack = entry.value(".uses_dynamic_stack", Json(false)) == true;
  if (entry.contains(".kernarg_segment_size"))
    kernel.argument_bytes = number_at(entry, ".kernarg_segment_size", max_argument_bytes);
  for (const Json& argument : entry.value(".args", Json::array())) {
    const Argument place{number_at(argument, ".offset", max_argument_bytes),
                         number_at(argument, ".size", max_argument_bytes)};
    if (const auto kind = argument.at(".value_kind").get<std::string>();
        kind.starts_with("hidden_")) {
      kernel.hidden_arguments[kind] = place;
    } else {
      kernel.arguments.push_back(place);
    }
  }
  return kernel;
}

Json encode_kernel(const Kernel& kernel) {
  Json entry = {{".name", kernel.name},
                {".symbol", kernel.name + ".kd"},
                {".uniform_work_group_size", kernel.needs_whole_blocks ? 1 : 0}};
  for (const auto& [key, member] : numbers) entry[key] = kernel.*member;
  for (const Argument& argument : kernel.arguments) {
    entry[".args"].push_back({{".offset", argument.offset_bytes},
                              {".size", argument.size_bytes},
                              {".value_kind", "by_value"}});
  }
  return entry;
}

/// Tensile's own entries have small numbers as keys, which JSON cannot hold. They become "".
Json parse(Bytes note) {
  constexpr int most_number_keys = 64;
  constexpr int expected_a_string = 113;
  struct Check : JsonLimits {
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the parser is a template.
    bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                     const Json::exception& error) {
      if (error.id == expected_a_string) bad_key = bytes_read - 1;
      return false;
    }
    std::size_t bad_key = SIZE_MAX;
  };
  const auto* const first = reinterpret_cast<const std::uint8_t*>(note.data());
  std::vector<std::uint8_t> bytes(first, first + note.size());
  for (int keys = 0; keys <= most_number_keys; ++keys) {
    Check check{{.longest_list = bytes.size()}};
    if (Json::sax_parse(bytes, &check, Json::input_format_t::msgpack, false))
      return Json::from_msgpack(bytes, false);
    if (check.bad_key >= bytes.size() || bytes[check.bad_key] >= 0x80) break;
    bytes[check.bad_key] = 0xa0;
  }
  throw Malformed("its metadata is not MessagePack");
}

}  // namespace

std::vector<std::uint8_t> encode_metadata(const CodeObject& object) {
  Json kernels = Json::array();
  for (const Kernel& kernel : object.kernels) kernels.push_back(encode_kernel(kernel));
  return Json::to_msgpack({{"amdhsa.version", {1, 2}},
                           {"amdhsa.target", std::string(triple) + object.target},
                           {"amdhsa.kernels", kernels}});
}

void decode_metadata(Bytes note, CodeObject& object) try {
  const Json metadata = parse(note);
  const std::string target = metadata.value("amdhsa.target", "");
  if (target.starts_with(triple)) object.target = target.substr(triple.size());
  // Each is "0:0:HASH,FORMAT".
  auto formats = std::make_shared<std::map<std::uint64_t, std::string>>();
  for (const std::string& each : metadata.value("amdhsa.printf", std::vector<std::string>())) {
    if (each.starts_with("0:0:"))
      (*formats)[std::strtoull(&each[4], nullptr, 16)] = each.substr(each.find(',') + 1);
  }
  if (formats->empty()) formats.reset();
  for (const Json& kernel : metadata.value("amdhsa.kernels", Json::array())) {
    object.kernels.emplace_back(decode_kernel(kernel)).printf_formats = formats;
  }
} catch (const Json::exception& error) {
  throw Malformed(std::string("its metadata is incomplete: ") + error.what());
}

}  // namespace understudy::code_object
