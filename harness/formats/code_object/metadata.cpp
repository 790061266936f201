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

}  // namespace

std::vector<std::uint8_t> encode_metadata(const CodeObject& object) {
  Json kernels = Json::array();
  for (const Kernel& kernel : object.kernels) kernels.push_back(encode_kernel(kernel));
  return Json::to_msgpack({{"amdhsa.version", {1, 2}},
                           {"amdhsa.target", std::string(triple) + object.target},
                           {"amdhsa.kernels", kernels}});
}

void decode_metadata(Bytes note, CodeObject& object) try {
  const auto* const first = reinterpret_cast<const std::uint8_t*>(note.data());
  const auto* const last = first + note.size();
  JsonLimits check{.longest_list = note.size()};
  if (!Json::sax_parse(first, last, &check, Json::input_format_t::msgpack, false)) {
    throw Malformed("its metadata is not MessagePack");
  }
  const Json metadata = Json::from_msgpack(first, last, false);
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
