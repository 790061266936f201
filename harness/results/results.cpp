#include "harness/results/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/support/files.hpp"
#include "harness/support/input_error.hpp"

namespace understudy::results {
namespace {

constexpr std::array<std::string_view, 7> status_names = {"pass",    "fail",  "skip", "crash",
                                                          "timeout", "xfail", "xpass"};
constexpr std::string_view json_name = "results.json";

}  // namespace

std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

std::optional<Status> status_named(std::string_view name) {
  const auto* found = std::ranges::find(status_names, name);
  if (found == status_names.end()) return std::nullopt;
  return static_cast<Status>(found - status_names.begin());
}

bool is_failure(Status status) {
  return status == Status::fail || status == Status::crash || status == Status::timeout;
}

bool is_unexpected(Status status) { return is_failure(status) || status == Status::xpass; }

std::size_t count(std::span<const CaseResult> cases, Status status) {
  return std::ranges::count(cases, status, &CaseResult::status);
}

void save(const Run& run, const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw InputError(
        fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  }
  files::write_atomically(folder / json_name, to_json(run));
  if (run.command == "check") files::write_atomically(folder / "junit.xml", to_junit(run));
}

Run load(const std::filesystem::path& folder_or_file) {
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::is_directory(folder_or_file, ignored)
                                         ? folder_or_file / json_name
                                         : folder_or_file;
  return from_json(files::read_text(file), file.string());
}

}  // namespace understudy::results
