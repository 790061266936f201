#include "harness/cli/check/suites.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <understudy/input_error.hpp>

#include "harness/cli/common/installation.hpp"
#include "harness/cli/device/runtime.hpp"
#include "harness/stacks/debug_info.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/files.hpp"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view program_prefix = "suite-";

/// A part that this build lacks. A run that did not ask for it goes on without.
class NotBuilt : public InputError {
 public:
  using InputError::InputError;
};

std::vector<std::string> known_suites() {
  std::vector<std::string> names = {"hip", "ur", "mpl", "hardware"};
  std::set<std::string> others;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(installation::suites_folder(), ignored)) {
    const std::string file = entry.path().filename();
    if (file.starts_with(program_prefix) && !entry.path().has_extension()) {
      others.insert(file.substr(program_prefix.size()));
    }
  }
  for (const std::string& name : others) add_once(names, name);
  return names;
}

fs::path built_in_program(const std::string& name) {
  fs::path file = installation::suites_folder() / (std::string(program_prefix) + name);
  if (exists(file)) return file;
  const std::vector<std::string> known = known_suites();
  if (!contains(known, name)) {
    throw InputError(fmt::format("there is no suite named '{}'; the nearest of {} is {}", name,
                                 fmt::join(known, ", "), text::nearest(name, known)));
  }
  throw NotBuilt(fmt::format("the {} suite was not built; {}", name,
                             name == "ur"
                                 ? "it needs Unified Runtime, so install micromamba, mamba "
                                   "or conda, or set UR_ROOT, and run scripts/check"
                                 : "scripts/check builds it"));
}

/// Empty for a suite that has no subject of its own, and was given none.
fs::path subject_of(const fs::path& program, const std::string& name, const std::string& chosen) {
  if (!chosen.empty()) return fs::absolute(chosen);
  const fs::path pointer = program.string() + ".subject";
  if (!exists(pointer)) return {};
  fs::path own = (program.parent_path() / files::read_text(pointer)).lexically_normal();
  if (is_regular_file(own)) return own;
  if (program.parent_path() != installation::suites_folder()) return {};
  throw NotBuilt(
      fmt::format("our own subject for the {} suite was not built; run scripts/setup and "
                  "build again, or name yours with {}",
                  name, name == "ur" ? "--adapter" : "--subject"));
}

/// A ROCm install has its release in its name, as in /opt/rocm-6.2.1/lib.
std::string release_of(const ElfFile& library, int abi) {
  const std::string marker = fmt::format("rocm-{}.", abi);
  const std::size_t at = library.search_path.find(marker);
  if (at == std::string::npos) return std::to_string(abi);
  return fmt::format("{}.{}", abi,
                     text::leading_number(library.search_path.substr(at + marker.size())));
}

// With two ABIs in one process, calls would go to the wrong runtime, with the wrong layouts.
void match_abi(SuiteProgram& suite, int abi) {
  if (installation::hip_release(abi).empty()) {
    throw InputError(
        fmt::format("{} links libamdhip64.so.{}, but only HIP ABI {} was built; set "
                    "HIP_ROOT to its ROCm and build again",
                    suite.subject.path, abi, fmt::join(installation::hip_abis(), " and ")));
  }
  if (suite.hip_abi && suite.hip_abi != abi) {
    suite.file += fmt::format(".hip{}", abi);
    if (!exists(suite.file)) {
      throw InputError(
          fmt::format("{} links libamdhip64.so.{}, but the {} suite was built for HIP "
                      "ABI {} only; set HIP_ROOT to its ROCm and build again",
                      suite.subject.path, abi, suite.subject.suite, *suite.hip_abi));
    }
  }
  suite.hip_abi = abi;
}

void inspect_subject(SuiteProgram& suite) {
  const ElfFile& library = suite.library = read_elf(suite.code_file());
  if (!library.is_library) {
    throw InputError(fmt::format("{} is not a shared library", suite.subject.path));
  }
  if (const std::optional<int> abi = read_elf(suite.loaded_file()).hip_abi()) {
    match_abi(suite, *abi);
    suite.subject.built_for =
        suite.subject_is_ours ? installation::hip_release(*abi) : release_of(library, *abi);
  }
}

std::string mpich_root() {
  if (const char* root = std::getenv("MPICH_ROOT"); root != nullptr && *root != '\0') return root;
  const fs::path configured = installation::suites_folder() / "mpl-configured.subject";
  return exists(configured) ? files::read_text(configured) : "";
}

/// Empty for our own.
std::string chosen_subject(const std::string& suite, const CheckOptions& options) {
  if (!options.adapter.empty()) return options.adapter;
  if (!options.subject.empty() || suite != "mpl" || mpich_root().empty()) return options.subject;
  if (shims::suite_for(mpich_root()) == "mpl") return mpich_root();
  // On a cluster it often names an installed MPICH, for other programs.
  if (options.suites.empty()) return "";
  throw InputError(fmt::format(
      "MPICH_ROOT is {}, which is not a folder where MPICH was built; name one with --subject, or "
      "unset it to check our own MPL",
      mpich_root()));
}

bool is_gone(std::string_view folder) {
  return folder.starts_with('/') && access(std::string(folder).c_str(), X_OK) != 0;
}

SuiteProgram find_suite(const std::string& typed, const CheckOptions& options) {
  const bool is_file = typed.find('/') != std::string::npos;
  const std::string name = is_file ? fs::path(typed).filename().string() : text::lower_case(typed);
  const std::string chosen = chosen_subject(name, options);
  if (const std::string& base = options.simulation.base;
      chosen.empty() && !shims::suite_for(base).empty()) {
    throw InputError(fmt::format(
        "the base {} would be compared with our own subject; name yours with --subject", base));
  }
  const bool needs_shim = !is_file && !chosen.empty() && shims::is_needed(name, chosen);

  SuiteProgram suite{.file = is_file ? fs::absolute(typed) : built_in_program(name)};
  if (is_file && !is_regular_file(suite.file)) {
    throw InputError(fmt::format("there is no suite program {}", typed));
  }
  if (!is_file && !options.is_mock_tier()) suite.file = built_for_real_runtime(suite.file);
  const ElfFile program = read_elf(suite.file);
  suite.hip_abi = program.hip_abi();
  suite.has_moved = is_file && std::ranges::any_of(text::split(program.search_path, ':'), is_gone);
  suite.subject = {.suite = name, .path = subject_of(suite.file, name, chosen)};
  if (needs_shim) {
    suite.shim = name == "mpl" ? shims::build_for_mpl(suite.subject.path, options.is_of_base)
                               : shims::build_for_tensile(suite.subject.path);
  }
  if (is_file || options.adapter.empty()) {
    suite.arguments = {"--suite", is_file ? suite.file.string() : name};
  }
  if (!chosen.empty()) {
    suite.subject_is_ours = false;
    suite.arguments.emplace_back(options.adapter.empty() ? "--subject" : "--adapter");
    suite.arguments.push_back(suite.subject.path);
  }
  if (!suite.subject.path.empty()) inspect_subject(suite);
  return suite;
}

bool may_select_cases_of(const std::string& suite, const CheckOptions& options) {
  const std::string prefix = suite + '.';
  const auto may_match = [&](const std::string& glob) {
    const std::string fixed = glob.substr(0, glob.find_first_of("*?["));
    return fixed.starts_with(prefix) || (prefix.starts_with(fixed) && fixed != glob);
  };
  const auto excludes_all = [&](const std::string& glob) {
    return glob.ends_with('*') && prefix.starts_with(glob.substr(0, glob.size() - 1));
  };
  return (options.filters.empty() || std::ranges::any_of(options.filters, may_match)) &&
         std::ranges::none_of(options.exclusions, excludes_all);
}

}  // namespace

std::string SuiteProgram::loaded_file() const { return shim ? shim->file.string() : subject.path; }

std::string SuiteProgram::code_file() const { return shim ? shim->code.string() : subject.path; }

std::vector<std::string> requested_suites(const CheckOptions& options) {
  std::vector<std::string> names;
  for (const std::string& name : options.suites) {
    add_once(names, name);
    const bool is_ur = text::lower_case(name) == "ur" || name.find('/') != std::string::npos;
    if (!options.adapter.empty() && !is_ur) {
      throw InputError(fmt::format("--adapter is for the ur suite; for {}, use --subject", name));
    }
  }
  // The base is another build of one library.
  const std::string& base = options.simulation.base;
  const bool has_adapter =
      !options.adapter.empty() ||
      (options.subject.empty() && (is_a_build(base) || !shims::suite_for(base).empty()));
  if (has_adapter && names.empty()) names.emplace_back("ur");
  if (const std::string meant = shims::suite_for(options.subject);
      names.empty() && !meant.empty()) {
    names.push_back(meant);
  }
  if (!options.subject.empty() && names.size() != 1) {
    throw InputError("--subject needs one --suite to say what it is");
  }
  return names;
}

std::optional<results::Notice> unused_mpich_root(const SuiteProgram& suite) {
  if (suite.subject.suite != "mpl" || !suite.subject_is_ours || mpich_root().empty()) return {};
  return results::Notice{
      "unused-mpich-root",
      "MPICH_ROOT is not a folder where MPICH was built, so the mpl suite checked our own MPL"};
}

Frame locate(const SuiteProgram& suite, const std::string& function) {
  const auto found = suite.library.functions.find(function);
  if (found == suite.library.functions.end()) return {};
  const Frame address{.module = suite.code_file(), .offset = found->second};
  return stacks::read_names({&address, 1}).back();
}

std::vector<SuiteProgram> find_suites(const CheckOptions& options) {
  const std::vector<std::string> requested = requested_suites(options);
  std::vector<SuiteProgram> suites;
  for (const std::string& name : requested.empty() ? known_suites() : requested) {
    try {
      suites.push_back(find_suite(name, options));
    } catch (const NotBuilt& missing) {
      if (!requested.empty()) throw;
      if (may_select_cases_of(name, options)) {
        throw InputError(fmt::format("{}; or ask for less, with --suite or --exclude '{}.*'",
                                     missing.what(), name));
      }
    }
  }
  if (suites.empty()) throw InputError("there is no suite to run");
  return suites;
}

}  // namespace understudy::cli
