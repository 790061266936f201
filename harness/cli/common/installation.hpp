#pragma once

// What this copy of Understudy was built with, and where its parts lie relative to the program.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace understudy::cli::installation {

std::filesystem::path program();
std::filesystem::path suites_folder();
/// The folders of the libraries that a suite needs.
std::string library_path();
/// Has the layout of the whole, with what the device tier needs on a ROCm of that ABI.
std::filesystem::path device_tier_prefix(int abi);
std::filesystem::path simulators_folder();
std::filesystem::path simulator(int abi);
std::filesystem::path forwarders_folder();
/// Holds our libamdhip64 over CUDA, if that was built.
std::filesystem::path nvidia_folder();
std::filesystem::path loader_module();
/// Laid out as a ROCm is, with the headers of the default ABI.
std::filesystem::path rocm_folder();

/// A later one builds, but has never been built on a real ROCm of its release.
inline constexpr int newest_tried_abi = 7;

/// The default one comes first.
std::vector<int> hip_abis();
/// "6.3", for the headers of that ABI; empty where it was not built.
std::string hip_release(int abi);

/// What --version prints.
std::string version_text();
/// The same and the system, for a results file.
std::map<std::string, std::string> description();

}  // namespace understudy::cli::installation
