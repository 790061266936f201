#include "mocks/hip/modules/kernel_names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace understudy::mocks::hip {
namespace {

std::string_view without_last_group(std::string_view name, char open, char close) {
  if (!name.ends_with(close)) return name;
  int depth = 0;
  for (std::size_t at = name.size(); at-- > 0;) {
    if (name[at] == close) ++depth;
    if (name[at] == open && --depth == 0) return name.substr(0, at);
  }
  return name;
}

}  // namespace

std::vector<std::string> names_of_kernel(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return {symbol};
  const std::unique_ptr<char, void (*)(void*)> declaration(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!declaration) return {symbol};
  std::string_view name = without_last_group(declaration.get(), '(', ')');
  for (const std::string_view prefix : {"void ", "(anonymous namespace)::"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return {symbol, std::string(name), std::string(without_last_group(name, '<', '>'))};
}

}  // namespace understudy::mocks::hip
