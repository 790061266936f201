#include "harness/support/text.hpp"

#include <fmt/core.h>

#include "harness/results/comparison/comparison.hpp"

namespace understudy::comparison {
namespace {

std::string lines(const std::vector<Mismatch>& mismatches, std::string_view indent) {
  std::string listing;
  for (const Mismatch& mismatch : mismatches) {
    listing +=
        fmt::format("{}{}: A {}, B {}\n", indent, mismatch.what, mismatch.first, mismatch.second);
  }
  return listing;
}

std::string sections(const Counts& counts, std::string_view declared, std::string_view different) {
  std::string listing;
  if (!counts.declared.empty()) {
    listing += fmt::format("{}:\n", declared);
    for (const DeclaredMismatches& group : counts.declared) {
      listing += fmt::format("  {}\n{}", group.title, lines(group.mismatches, "    "));
    }
    listing += "\n";
  }
  if (!counts.different.empty()) {
    listing += fmt::format("{}:\n{}\n", different, lines(counts.different, "  "));
  }
  return listing;
}

/// Rounded down, so that 100% means all.
std::string percentage(std::size_t part, std::size_t whole) {
  const std::size_t tenths = part * 1000 / whole;
  return fmt::format("{}.{}%", tenths / 10, tenths % 10);
}

std::string rate(std::string_view noun, const Counts& counts) {
  if (counts.compared() == 0) return fmt::format("{}: none to compare\n", noun);
  std::string line = fmt::format("{}: {} of {} match ({})", noun, counts.equal, counts.compared(),
                                 percentage(counts.equal, counts.compared()));
  if (!counts.declared.empty()) line += fmt::format(", {} declared", counts.declared_count());
  return line + fmt::format(", {} unexplained\n", counts.different.size());
}

}  // namespace

std::string to_text(const Comparison& comparison) {
  return text::printable(
      sections(comparison.values, "Declared differences between AMD and NVIDIA",
               "Values that differ") +
      sections(comparison.cases, "Expected failures in one run", "Cases that differ") +
      rate("Cases", comparison.cases) + rate("Values", comparison.values) +
      fmt::format("Not compared: {} skipped in either run, {} in one run only\n",
                  comparison.skipped, comparison.unpaired));
}

}  // namespace understudy::comparison
