#pragma once

// Which suite programs run, and on which subjects.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/cli/check/check.hpp"
#include "harness/cli/common/elf_file.hpp"
#include "harness/results/results.hpp"

namespace understudy::cli {

struct SuiteProgram {
  std::filesystem::path file;
  std::optional<int> hip_abi;
  results::Subject subject;
  bool subject_is_ours = true;
  ElfFile library;                     // of the subject, where that has a path
  std::vector<std::string> arguments;  // the options that select it again

  // Filled in by asking it.
  std::vector<std::string> cases;
  bool has_subject = false;  // one that it links has no path
};

/// Where the subject's function begins; a frame without a file if that is not known.
Frame locate(const SuiteProgram& suite, const std::string& function);

/// Reads files only, and loads none. Throws InputError.
std::vector<SuiteProgram> find_suites(const CheckOptions& options);

}  // namespace understudy::cli
