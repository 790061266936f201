#pragma once

// Random sequences of HIP calls on the simulator and on hardware: where their answers differ, and
// the fewest steps that show each difference.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/formats/platform_differences.hpp"

namespace understudy::comparison {

/// Only the program that plays it knows what a step means. Any part of one is a sequence too.
using Sequence = std::vector<std::uint64_t>;

std::vector<Sequence> random_sequences(std::size_t count, std::uint64_t seed);

struct Answer {
  std::string key;  // the kind of call
  std::string value;
  std::string call;
};
using Answers = std::vector<Answer>;

/// Gives the answers of each.
using Play = std::function<std::vector<Answers>(const std::vector<Sequence>&)>;

/// A declared difference names a key as "sequences/KEY".
inline constexpr const char* sequences_case = "sequences";

struct SequenceDifference {
  std::string key;
  std::string simulated;
  std::string real;
  std::size_t sequences = 0;       // that showed it
  Sequence example;                // the shortest that was found
  std::vector<std::string> calls;  // of that, up to the one that differs
};

struct SequenceComparison {
  std::size_t sequences = 0;
  std::size_t answers = 0;
  std::map<std::string, std::size_t> declared;  // how many answers, by title
  std::vector<SequenceDifference> unexplained;
};

/// A sequence counts up to its first difference that is not among `declared`.
SequenceComparison compare_sequences(const std::vector<Sequence>& sequences, const Play& simulated,
                                     const Play& real, const std::vector<Difference>& declared);

std::string to_text(const SequenceComparison& comparison);

}  // namespace understudy::comparison
