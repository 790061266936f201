#include "harness/formats/platform_differences.hpp"

#include <algorithm>

#include "harness/support/text.hpp"
#include "harness/support/toml_file.hpp"

namespace understudy::comparison {
namespace {

constexpr std::string_view built_in_text =
#include "generated/platform_differences.inc"
    ;

std::vector<std::string> value_globs(const toml::table& entry) {
  const toml::array* list = entry["values"].as_array();
  if (!list || !list->is_homogeneous<std::string>()) {
    toml_file::refuse(entry, "`values` must list at least one \"case/key\"");
  }
  std::vector<std::string> globs;
  for (const toml::node& glob : *list) globs.push_back(glob.as_string()->get());
  return globs;
}

}  // namespace

std::vector<Difference> parse_differences(std::string_view text, const std::string& source) {
  const toml::table file = toml_file::parse(text, source, 1);
  toml_file::allow_only(file, {"format", "difference"});
  std::vector<Difference> differences;
  for (const toml::table* entry : toml_file::tables(file, "difference")) {
    toml_file::allow_only(*entry, {"title", "values", "amd", "nvidia", "evidence"});
    differences.push_back({.title = toml_file::required_text(*entry, "title"),
                           .values = value_globs(*entry),
                           .amd = toml_file::required_text(*entry, "amd"),
                           .nvidia = toml_file::required_text(*entry, "nvidia"),
                           .evidence = toml_file::required_text(*entry, "evidence")});
  }
  return differences;
}

const std::vector<Difference>& declared_differences() {
  static const auto differences = parse_differences(built_in_text, "platform-differences.toml");
  return differences;
}

const Difference* find_difference(const std::vector<Difference>& differences,
                                  const std::string& case_name, std::string_view key,
                                  const std::string& amd,
                                  const std::optional<std::string>& nvidia) {
  const std::string value = case_name + "/" + std::string(key);
  const auto covers = [&](const Difference& difference) {
    return text::matches_glob(difference.amd, amd) &&
           nvidia.value_or(difference.nvidia) == difference.nvidia &&
           text::matches_any(difference.values, value);
  };
  const auto found = std::ranges::find_if(differences, covers);
  return found == differences.end() ? nullptr : &*found;
}

}  // namespace understudy::comparison
