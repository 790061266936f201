#pragma once

// Two runs side by side: case by case, and value by value.

#include <cstddef>
#include <string>
#include <vector>

#include "harness/results/comparison/differences.hpp"
#include "harness/results/results.hpp"

namespace understudy::comparison {

struct Mismatch {
  std::string what;  // a case, or "case/key"
  std::string first;
  std::string second;
};

struct DeclaredMismatches {
  std::string title;
  std::vector<Mismatch> mismatches;
};

struct Counts {
  std::size_t equal = 0;
  std::vector<Mismatch> different;
  std::vector<DeclaredMismatches> declared;

  [[nodiscard]] std::size_t declared_count() const;
  [[nodiscard]] std::size_t compared() const;
};

struct Comparison {
  Counts cases;   // those that ran in both; one that an expectation file lists is declared
  Counts values;  // of those cases
  std::size_t skipped = 0;   // in either run
  std::size_t unpaired = 0;  // in one run only

  [[nodiscard]] bool agrees() const { return cases.different.empty() && values.different.empty(); }
};

/// Results are paired by case, and also by machine or release where either run has several. The
/// differences apply where just one of the runs was on NVIDIA.
Comparison compare(const results::Run& first, const results::Run& second,
                   const std::vector<Difference>& differences);

/// The same for one result of each run.
Comparison compare(const results::Run& first, const results::CaseResult& of_first,
                   const results::Run& second, const results::CaseResult& of_second);

/// For a terminal, with the runs called A and B.
std::string to_text(const Comparison& comparison);

}  // namespace understudy::comparison
