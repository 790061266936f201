#include "harness/support/text.hpp"

#include <fmt/format.h>

#include "harness/results/comparison/comparison.hpp"
#include "harness/support/containers.hpp"

namespace understudy::comparison {
namespace {

/// The statuses, or the values.
struct Part {
  Part(const Comparison& comparison, bool of_values)
      : compared(of_values ? comparison.values : comparison.cases) {
    for (const Mismatch& each : comparison.mismatches) {
      if (each.key.has_value() == of_values)
        (each.explanation ? declared : unexplained).push_back(&each);
    }
  }

  [[nodiscard]] std::string sections(std::string_view of_declared,
                                     std::string_view of_unexplained) const {
    const auto line = [](const Mismatch* each) {
      return fmt::format("  {}{}: A {}, B {}\n", each->label, each->key ? '/' + *each->key : "",
                         each->in_first, each->in_second);
    };
    std::vector<std::optional<std::string>> titles;
    for (const Mismatch* each : declared) add_once(titles, each->explanation);
    std::string known;
    for (const std::optional<std::string>& title : titles) {
      known += fmt::format("  {}\n", text::printable_line(title.value_or("")));
      for (const Mismatch* each : declared)
        known += each->explanation == title ? "  " + line(each) : "";
    }
    std::string others;
    for (const Mismatch* each : unexplained) others += line(each);
    return (known.empty() ? "" : fmt::format("{}:\n{}\n", of_declared, known)) +
           (others.empty() ? "" : fmt::format("{}:\n{}\n", of_unexplained, others));
  }

  [[nodiscard]] std::string rate(std::string_view noun) const {
    if (compared == 0) return fmt::format("{}: none to compare\n", noun);
    const std::size_t equal = compared - declared.size() - unexplained.size();
    const std::size_t tenths = equal * 1000 / compared;  // rounded down, so that 100% means all
    return fmt::format("{}: {} of {} match ({}.{}%){}, {} unexplained\n", noun, equal, compared,
                       tenths / 10, tenths % 10,
                       declared.empty() ? "" : fmt::format(", {} declared", declared.size()),
                       unexplained.size());
  }

  std::size_t compared;
  std::vector<const Mismatch*> declared;
  std::vector<const Mismatch*> unexplained;
};

}  // namespace

std::string between_tiers(const Mismatch& mismatch) {
  return fmt::format("{}{} on the device, {} on the mock{}",
                     mismatch.key ? *mismatch.key + " is " : "", mismatch.in_first,
                     mismatch.in_second, mismatch.explanation ? ": " + *mismatch.explanation : "");
}

std::string to_text(const Comparison& comparison) {
  const Part cases(comparison, false);
  const Part values(comparison, true);
  return text::printable(
      values.sections("Declared differences between AMD and NVIDIA", "Values that differ") +
      cases.sections("Expected failures in one run", "Cases that differ") + cases.rate("Cases") +
      values.rate("Values") +
      (comparison.machine_values == 0
           ? ""
           : fmt::format("Apart from those, {} from the machine file match\n",
                         text::counted(comparison.machine_values, "value"))) +
      fmt::format("Not compared: {} skipped in either run, {} in one run only\n",
                  comparison.skipped, comparison.unpaired));
}

}  // namespace understudy::comparison
