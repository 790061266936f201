#pragma once

// What a process that we have forked sets up before it executes the program under test.

#include <filesystem>
#include <string>
#include <vector>

#include "harness/formats/settings.hpp"

namespace understudy::cli {

/// Throws InputError unless the simulator can be put in the real runtime's place.
void require_seam(const std::filesystem::path& folder);

/// Sets the variables that give this process's programs, and theirs, the simulator.
void use_simulator();
/// The same for the simulators or the forwarders in that folder.
void use_seam(const std::filesystem::path& folder);

void forget_device_variables();

/// Coverage counters go to `scratch`, so that a base's never mix with the subject's.
void keep_coverage_in(const std::filesystem::path& scratch);

/// Sets the variables that carry the settings, with the journal that is in `scratch`.
void export_settings(Settings settings, const std::filesystem::path& scratch);

/// Puts an entry first in a variable that holds a list of paths.
void prepend_to_variable(const char* name, const std::string& entry);

/// Empty where no folder of PATH has such a program.
std::filesystem::path find_on_path(const std::string& name);

/// Searches PATH. It returns only on failure, with an exit status, after it has said why.
int execute(std::vector<std::string> command);

}  // namespace understudy::cli
