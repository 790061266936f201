#pragma once

// Where NVIDIA's runtime really answers otherwise than AMD's.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::comparison {

struct Difference {
  std::string title;
  std::vector<std::string> values;  // globs over "case/key"
  std::string amd;                  // a glob, since it may depend on the release
  std::string nvidia;
  std::string evidence;
};

/// `source` names the text in errors. Throws InputError.
std::vector<Difference> parse_differences(std::string_view text, const std::string& source);

/// Those of fixtures/platform-differences.toml, which is built in.
const std::vector<Difference>& declared_differences();

/// The one that covers this value of this case where AMD answers `amd`; null if none does.
const Difference* find_difference(const std::vector<Difference>& differences,
                                  const std::string& case_name, std::string_view key,
                                  const std::string& amd,
                                  const std::optional<std::string>& nvidia = {});

}  // namespace understudy::comparison
