#include "harness/stacks/filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <typeinfo>
#include <understudy/detail/descriptor.hpp>

#include "harness/support/text.hpp"

namespace understudy::stacks {
namespace {

using Names = std::initializer_list<std::string_view>;

// our_modules and our_sources, which the build names with understudy_hide_frames().
#include "generated/hidden_frames.inc"

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

template <class List = Names>
bool is_one_of(std::string_view module, const List& libraries) {
  return std::ranges::any_of(libraries,
                             [&](auto each) { return file_name(module).starts_with(each); });
}

template <class List = Names>
bool has_one_of(std::string_view text, const List& parts) {
  return std::ranges::any_of(parts, [&](auto each) { return text.find(each) != text.npos; });
}

bool is_system_library(std::string_view module) {
  return is_one_of(module, {"libc.so", "libstdc++.so", "libc++", "libgcc_s.so", "libasan.so",
                            "libtsan.so", "ld-linux", "linux-vdso.so"});
}

/// Of the C++ library's headers, or the stub that clang writes for a kernel's launch. Optimising
/// takes most of them away.
bool is_compilers_own(const Frame& frame) {
  return has_one_of(frame.file, {"/include/c++/"}) ||
         has_one_of(frame.function, {"__device_stub__"});
}

/// What our headers compile into the user's program. Without debug information it has only a name.
std::string namespace_of_our_templates() {
  const std::string member = text::demangled(typeid(detail::Descriptor).name());
  return member.substr(0, member.rfind(':') + 1);
}

}  // namespace

bool is_users_module(std::string_view module, bool is_first) {
  // AMD's own runtime too: its caller is the one to look at.
  return !is_one_of(module, our_modules) && !is_one_of(module, {"libamdhip64.so"}) &&
         !(is_first && is_system_library(module));
}

std::vector<Frame> users_frames(std::span<const Frame> addresses, Namer namer) {
  std::vector<Frame> kept;
  for (const Frame& address : addresses) {
    if (is_users_module(address.module, kept.empty())) kept.push_back(address);
  }
  const std::string our_namespace = namespace_of_our_templates();
  std::vector<Frame> frames;
  for (const Frame& frame : namer(kept)) {
    if (has_one_of(frame.function,
                   {"testing::internal::Handle", "testing::Test::Run", "__libc_start"}))
      break;
    if (has_one_of(frame.function, {our_namespace}) || has_one_of(frame.file, our_sources))
      continue;
    frames.push_back(frame);
    if (frame.function == "main") break;
  }
  return frames;
}

void name_stacks(Finding& finding, Namer namer) {
  for (CallRecord* call : {&finding.call, &finding.origin}) {
    call->stack = users_frames(call->stack, namer);
  }
}

std::vector<Frame> subject_frames(std::span<const Frame> stack, const std::string& harness_module) {
  std::vector<Frame> frames(stack.begin(), stack.end());
  std::erase_if(frames, [&](const Frame& frame) {
    const std::string name = plain_name(frame.function);
    return (!harness_module.empty() && frame.module == harness_module) ||
           name.starts_with("std::") || name.starts_with("__gnu_cxx::") ||
           is_system_library(frame.module) || is_one_of(frame.module, {"libgtest"}) ||
           is_compilers_own(frame) || has_one_of(frame.file, {"/include/hip/", "/usr/include/"});
  });
  return frames;
}

std::vector<std::string> stack_lines(std::span<const Frame> stack, std::size_t most) {
  std::vector<std::string> lines;
  for (const Frame& frame : stack) {
    if (is_compilers_own(frame) || lines.size() == most) continue;
    const std::string function = frame.function.empty() ? "?" : frame.function;
    if (frame.file.empty()) {
      lines.push_back(fmt::format("{}  {}+{:#x}", function, file_name(frame.module), frame.offset));
    } else if (frame.line == 0) {
      lines.push_back(
          fmt::format("{}  {} (the optimiser merged several lines here; -O0 keeps them apart)",
                      function, frame.file));
    } else {
      lines.push_back(fmt::format("{}  {}:{}", function, frame.file, frame.line));
    }
  }
  return lines;
}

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

}  // namespace understudy::stacks
