#include <fmt/format.h>

#include <filesystem>

#include "harness/results/redaction.hpp"
#include "harness/results/report/report.hpp"
#include "harness/support/text.hpp"

namespace understudy::report {
namespace {

std::string escaped(const std::string& words, std::string_view special) {
  std::string result;
  for (const char letter : text::printable(results::without_home(words))) {
    const bool is_special = special.find(letter) != std::string_view::npos;
    result +=
        is_special ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return result;
}

std::string as_message(const std::string& words) { return escaped(words, "%\r\n"); }
std::string as_property(const std::string& words) { return escaped(words, "%\r\n:,"); }

/// A checkout that was fetched as an archive has no .git to find its root by.
std::string in_workspace(const std::filesystem::path& file) {
  const std::string below = file.lexically_relative(text::variable("GITHUB_WORKSPACE"));
  return file.is_relative() || below.empty() || below.starts_with("..") ? file.string() : below;
}

}  // namespace

std::string to_annotations(const results::Summary& summary) {
  std::string lines;
  for (const results::Cause& cause : summary.causes) {
    if (!cause.is_red) continue;
    const results::Failure& failure = *cause.failure;
    const std::string place =
        failure.file.empty()
            ? ""
            : fmt::format("file={},line={},", as_property(in_workspace(failure.file)),
                          std::max(failure.line, 1));
    lines += fmt::format(
        "::error {}title={}::{}\n", place, as_property(cause.title),
        as_message(fmt::format("{} ({})\nExample: {}: {}", cause.title, extent_of(cause),
                               cause.example->name, failure.message)));
  }
  return lines;
}

}  // namespace understudy::report
