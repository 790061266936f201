#pragma once

#include <string>
#include <vector>

#include "harness/report/survey.hpp"

namespace understudy::report {

struct Options {
  std::vector<std::string> folders;
  std::string page = "report.html";
  std::string markdown;  // empty for none
  std::string coverage;  // a page or its folder, or a web address; empty for none
};

/// Writes the files, and returns the verdict as a line. Throws InputError; for a missing shard or
/// an interrupted run, only after writing what there is.
std::string write(const Options& options);

/// One page that needs no other file.
std::string to_html(const Survey& survey, const std::string& coverage_link);

/// Short enough for a pull request.
std::string to_markdown(const Survey& survey);

}  // namespace understudy::report
