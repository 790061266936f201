#include "harness/results/causes/places.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

namespace understudy::results {
namespace {

bool is_of_the_system(const Frame& frame) {
  constexpr std::array libraries{"libc.so",    "libstdc++.so", "libc++",   "libgcc_s.so",
                                 "libasan.so", "libtsan.so",   "libgtest", "ld-linux"};
  constexpr std::array folders{"/include/c++/", "/include/hip/", "/usr/include/"};
  const std::string module = std::filesystem::path(frame.module).filename();
  return std::ranges::any_of(libraries, [&](auto name) { return module.starts_with(name); }) ||
         std::ranges::any_of(folders,
                             [&](auto name) { return frame.file.find(name) != std::string::npos; });
}

/// "void ns::make<int>(long)::{lambda()#1}::operator()" becomes "ns::make::::operator".
std::string plain_name(std::string_view function) {
  std::string name;
  int depth = 0;
  for (const char letter : function) {
    const bool is_of_operator = depth == 0 && name.ends_with("operator") && letter != '(';
    if (is_of_operator) return name;
    if (std::string_view("<({[").find(letter) != std::string_view::npos) ++depth;
    if (depth == 0) name += letter;
    if (depth == 0 && letter == ' ') name.clear();  // after a template's return type
    if (depth > 0 && std::string_view(">)}]").find(letter) != std::string_view::npos) --depth;
  }
  return name;
}

std::string without_empty_scopes(std::string name) {
  for (std::size_t at = 0; (at = name.find("::::")) != std::string::npos;) name.erase(at, 2);
  return name.starts_with("::") ? name.substr(2) : name;
}

}  // namespace

std::vector<Frame> subject_frames(std::span<const Frame> stack, const std::string& harness_module) {
  std::vector<Frame> frames;
  for (const Frame& frame : stack) {
    const bool is_harness = !harness_module.empty() && frame.module == harness_module;
    const std::string name = plain_name(frame.function);
    const bool is_standard = name.starts_with("std::") || name.starts_with("__gnu_cxx::");
    if (!is_harness && !is_standard && !is_of_the_system(frame)) frames.push_back(frame);
  }
  return frames;
}

std::string function_of(std::span<const Frame> frames) {
  for (const Frame& frame : frames) {
    // A library without symbols is not its caller.
    if (frame.function.empty()) break;
    std::string name = without_empty_scopes(plain_name(frame.function));
    const std::string_view own = unqualified(name);
    if (own != "operator" && own != "_FUN" && own != "__invoke" && !own.empty()) return name;
  }
  return "";
}

std::string_view unqualified(std::string_view function) {
  const std::size_t scope_end = function.rfind("::");
  if (scope_end == std::string_view::npos) return function;
  const std::string_view own = function.substr(scope_end + 2);
  // Only its class tells one GoogleTest test from another.
  return own == "TestBody" || own == "SetUp" || own == "TearDown" ? function : own;
}

std::string in_checkout(const std::string& file) {
  namespace fs = std::filesystem;
  static std::map<std::string, std::string> known;
  const auto [entry, is_new] = known.try_emplace(file, file);
  std::error_code ignored;
  if (!is_new || !fs::is_regular_file(file, ignored)) return entry->second;
  const fs::path whole = fs::absolute(file, ignored).lexically_normal();
  for (fs::path folder = whole.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored))
      return entry->second = whole.lexically_relative(folder);
  }
  return entry->second;
}

}  // namespace understudy::results
