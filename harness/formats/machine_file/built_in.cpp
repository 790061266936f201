#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <understudy/input_error.hpp>

#include "harness/formats/machine_file/values.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace understudy::machine_file {
namespace {

struct BuiltIn {
  std::string_view name;
  std::string_view text;
};

constexpr std::array built_ins{
#include "generated/built_in_machines.inc"
};

constexpr std::uintmax_t max_file_mib = 4;

MachineSpec load_from_results(const std::string& file) {
  const auto run = nlohmann::json::parse(files::read_text(file), nullptr, false);
  const nlohmann::json::json_pointer place("/machines/0/file");
  if (!run.contains(place) || !run[place].is_string() || run["machines"].size() != 1) {
    throw InputError(
        fmt::format("{} is not the results of a run on one machine, or that run could not start",
                    text::printable(file)));
  }
  return parse_machine(run[place].get<std::string>(), "device");
}

MachineSpec load_file(const std::string& file) {
  if (file.ends_with(".json")) return load_from_results(file);
  std::error_code no_size;
  const std::uintmax_t size_bytes = std::filesystem::file_size(file, no_size);
  if (!no_size && size_bytes > max_file_mib << 20) {
    throw InputError(fmt::format("{}: a machine file may be at most {} MiB", text::printable(file),
                                 max_file_mib));
  }
  return parse_machine(files::read_text(file), file);
}

/// In any letter case, and with `_` for `-`.
std::optional<MachineSpec> find_built_in(std::string_view name) {
  std::string wanted = text::lower_case(text::trimmed(name));
  std::ranges::replace(wanted, '_', '-');
  const auto* found = std::ranges::find(built_ins, wanted, &BuiltIn::name);
  if (found == built_ins.end()) return std::nullopt;
  return parse_machine(found->text, wanted + ".toml");
}

std::string unknown_machine(std::string_view name) {
  return fmt::format("unknown machine \"{}\"; the nearest built-in one is \"{}\"",
                     text::printable(name), text::nearest(name, built_in_machine_names()));
}

}  // namespace

std::vector<std::string> built_in_machine_names() {
  return each_as(built_ins, [](const BuiltIn& machine) { return std::string(machine.name); });
}

std::optional<MachineSpec> built_in_named_by(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) return std::nullopt;
  const std::string name = word_in(*node, key);
  auto machine = find_built_in(name);
  if (!machine) toml_file::refuse(*node, unknown_machine(name));
  return machine;
}

MachineSpec load_machine(const std::string& name_or_file) {
  if (auto machine = find_built_in(name_or_file)) return *machine;
  std::error_code ignored;
  const bool is_file = name_or_file.find('/') != std::string::npos ||
                       text::lower_case(name_or_file).ends_with(".toml") ||
                       std::filesystem::exists(name_or_file, ignored);
  if (!is_file) throw InputError(unknown_machine(name_or_file));
  return load_file(name_or_file);
}

}  // namespace understudy::machine_file
