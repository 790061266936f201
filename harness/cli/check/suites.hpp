#pragma once

// Which suite programs run, and on which subjects.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/cli/check/shims/shim.hpp"
#include "harness/cli/common/elf_file.hpp"
#include "harness/cli/common/verbs.hpp"
#include "harness/results/results.hpp"

namespace understudy::cli {

struct SuiteProgram {
  std::filesystem::path file;
  std::optional<int> hip_abi;
  bool has_moved = false;  // away from the Understudy that it was built against
  results::Subject subject;
  bool subject_is_ours = true;
  std::optional<shims::Shim> shim;
  ElfFile library;                     // of the subject, where that has a path
  std::vector<std::string> arguments;  // the options that select it again

  // Filled in by asking it.
  std::vector<std::string> cases;
  bool has_subject = false;  // one that it links has no path

  /// What the suite is told to load; empty where it has no subject.
  [[nodiscard]] std::string loaded_file() const;
  /// What `library` describes.
  [[nodiscard]] std::string code_file() const;
};

/// Where the subject's function begins; a frame without a file if that is not known.
Frame locate(const SuiteProgram& suite, const std::string& function);

/// Those that the options name or imply; none for all. Throws InputError.
std::vector<std::string> requested_suites(const CheckOptions& options);

/// MPICH_ROOT, where it is set but the mpl suite does not use it.
std::optional<results::Notice> unused_mpich_root(const SuiteProgram& suite);

/// Compiles the shims that subjects need, and loads nothing. Throws InputError and Interrupted.
std::vector<SuiteProgram> find_suites(const CheckOptions& options);

}  // namespace understudy::cli
