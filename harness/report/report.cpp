#include "harness/report/report.hpp"

#include <fmt/core.h>

#include <cctype>

#include "harness/results/wording.hpp"
#include "harness/support/files.hpp"
#include "harness/support/input_error.hpp"

namespace understudy::report {
namespace {

namespace fs = std::filesystem;

/// Relative to the page, so that the two can be moved together.
std::string coverage_link(const Options& options) {
  const std::string& given = options.coverage;
  if (given.empty() || given.starts_with("https://") || given.starts_with("http://")) return given;
  std::error_code error;
  const fs::path target =
      fs::is_directory(given, error) ? fs::path(given) / "index.html" : fs::path(given);
  if (!fs::exists(target, error)) throw InputError("there is no coverage page " + target.string());
  std::string link;
  for (const unsigned char byte :
       fs::proximate(target, fs::absolute(options.page).parent_path()).string()) {
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/.-_").find(byte) != std::string::npos;
    link += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return link;
}

void save(const fs::path& file, const std::string& content) {
  std::error_code reported_by_the_write;
  if (fs::is_directory(file, reported_by_the_write))
    throw InputError(file.string() + " is a folder; name a file");
  fs::create_directories(file.parent_path(), reported_by_the_write);
  files::write_atomically(file, content);
}

}  // namespace

std::string write(const Options& options) {
  const Survey all = survey(options.folders);
  for (const Source& source : all.sources) {
    for (const std::string& output : {options.page, options.markdown}) {
      std::error_code absent;
      if (fs::equivalent(source.file, output, absent))
        throw InputError(output + " is an input, and would be overwritten");
    }
  }
  save(options.page, to_html(all, coverage_link(options)));
  if (!options.markdown.empty()) save(options.markdown, to_markdown(all));
  if (!all.gaps.empty()) throw InputError(all.gaps.front());
  return fmt::format("{}: {}. See {}", all.verdict(), results::tally(all.cases), options.page);
}

}  // namespace understudy::report
