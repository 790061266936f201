#include "harness/cli/common/environment.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "harness/cli/common/evidence.hpp"
#include "harness/cli/common/installation.hpp"
#include "harness/cli/loader/variables.h"
#include "harness/support/input_error.hpp"

namespace understudy::cli {

void require_simulator() {
  const std::filesystem::path simulator = installation::simulator(installation::hip_abis().front());
  for (const std::filesystem::path& part : {simulator, installation::loader_module()}) {
    if (!exists(part)) throw InputError(fmt::format("{} is missing; build it", part.string()));
    if (part.string().find_first_of(":;") != std::string::npos) {
      throw InputError(
          fmt::format("the dynamic loader takes no path with ':' or ';' in it, so {} "
                      "must move",
                      part.string()));
    }
  }
}

void offer_simulator(Settings settings, const std::filesystem::path& scratch) {
  settings.journal_folder = journal_folder(scratch);
  export_settings(settings);
  setenv(UNDERSTUDY_SIMULATORS_VARIABLE, installation::simulators_folder().c_str(), 1);
  setenv(UNDERSTUDY_REAL_RUNTIMES_VARIABLE, real_runtimes_file(scratch).c_str(), 1);
  unsetenv(UNDERSTUDY_TEST_EVENTS_VARIABLE);
  unsetenv(UNDERSTUDY_SUBSTITUTE_VARIABLE);
  prepend_to_variable("LD_AUDIT", installation::loader_module());
  // For the programs that cannot be audited.
  prepend_to_variable("LD_LIBRARY_PATH", installation::simulators_folder());
  // GCC 12's AddressSanitizer now and then misjudges the thread-local storage of a library
  // that was loaded late, as an audited one is, and its leak check then crashes.
  prepend_to_variable("ASAN_OPTIONS", "intercept_tls_get_addr=0");
}

void keep_coverage_in(const std::filesystem::path& scratch) {
  setenv("GCOV_PREFIX", (scratch / "counters").c_str(), 1);
  setenv("LLVM_PROFILE_FILE", "/dev/null", 1);
}

void export_settings(const Settings& settings) {
  for (const auto& [name, value] : settings.to_environment()) {
    setenv(name.c_str(), value.c_str(), 1);
  }
}

void prepend_to_variable(const char* name, const std::string& entry) {
  const char* earlier = std::getenv(name);
  std::istringstream entries(earlier == nullptr ? "" : earlier);
  std::string list = entry;
  for (std::string other; std::getline(entries, other, ':');) {
    if (other != entry) list += ':' + other;
  }
  setenv(name, list.c_str(), 1);
}

std::filesystem::path find_on_path(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "/bin:/usr/bin" : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path file = std::filesystem::path(folder) / name;
    if (access(file.c_str(), X_OK) == 0 && !is_directory(file)) return file;
  }
  return {};
}

void execute(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words.front(), words.data());
}

}  // namespace understudy::cli
