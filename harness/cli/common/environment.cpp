#include "harness/cli/common/environment.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <understudy/input_error.hpp>

#include "harness/cli/common/installation.hpp"
#include "harness/cli/common/terminal.hpp"
#include "harness/cli/loader/variables.h"
#include "harness/formats/exit_status.hpp"
#include "harness/runner/journal.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {

void require_seam(const std::filesystem::path& folder) {
  const std::filesystem::path seam =
      folder / installation::simulator(installation::hip_abis().front()).filename();
  for (const std::filesystem::path& part : {seam, installation::loader_module()}) {
    if (!exists(part)) throw InputError(fmt::format("{} is missing; build it", part.string()));
    if (part.string().find_first_of(":;") != std::string::npos) {
      throw InputError(
          fmt::format("the dynamic loader takes no path with ':' or ';' in it, so {} "
                      "must move",
                      part.string()));
    }
  }
}

void use_simulator() { use_seam(installation::simulators_folder()); }

void use_seam(const std::filesystem::path& folder) {
  setenv(UNDERSTUDY_SIMULATORS_VARIABLE, folder.c_str(), 1);
  unsetenv(UNDERSTUDY_TEST_EVENTS_VARIABLE);
  unsetenv(UNDERSTUDY_SUBSTITUTE_VARIABLE);
  prepend_to_variable("LD_AUDIT", installation::loader_module());
  // For the programs that cannot be audited.
  prepend_to_variable("LD_LIBRARY_PATH", folder);
  // GCC 12's AddressSanitizer now and then misjudges the thread-local storage of a library
  // that was loaded late, as an audited one is, and its leak check then crashes.
  prepend_to_variable("ASAN_OPTIONS", "intercept_tls_get_addr=0");
}

// They speak of the real GPUs, and a replay command must mean the same everywhere.
void forget_device_variables() {
  for (const char* name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                           "HSA_XNACK", "HSA_OVERRIDE_GFX_VERSION", "HIP_LAUNCH_BLOCKING",
                           "AMD_SERIALIZE_KERNEL", "AMD_SERIALIZE_COPY"}) {
    unsetenv(name);
  }
}

void keep_coverage_in(const std::filesystem::path& scratch) {
  setenv("GCOV_PREFIX", (scratch / "counters").c_str(), 1);
  setenv("LLVM_PROFILE_FILE", "/dev/null", 1);
}

void export_settings(Settings settings, const std::filesystem::path& scratch) {
  settings.journal_file = journal_file(scratch);
  for (const auto& [name, value] : settings.to_environment()) {
    setenv(name.c_str(), value.c_str(), 1);
  }
}

void prepend_to_variable(const char* name, const std::string& entry) {
  const std::string earlier = text::variable(name);
  std::string list = entry;
  for (const std::string_view other : text::split(earlier, ':')) {
    if (other != entry) list.append(":").append(other);
  }
  setenv(name, list.c_str(), 1);
}

std::filesystem::path find_on_path(const std::string& name) {
  const char* path = std::getenv("PATH");
  for (const std::string_view folder : text::split(path == nullptr ? "/bin:/usr/bin" : path, ':')) {
    std::filesystem::path file = std::filesystem::path(folder) / name;
    if (access(file.c_str(), X_OK) == 0 && !is_directory(file)) return file;
  }
  return {};
}

int execute(std::vector<std::string> command) {
  execvp(command.front().c_str(), text::c_strings(command).data());
  say(fmt::format("cannot run {}: {}", command.front(), std::strerror(errno)));
  return could_not_run;
}

}  // namespace understudy::cli
