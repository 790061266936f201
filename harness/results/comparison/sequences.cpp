#include "harness/results/comparison/sequences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <random>
#include <utility>

#include "harness/support/text.hpp"

namespace understudy::comparison {
namespace {

constexpr std::size_t steps_in_a_sequence = 16;

bool is_same_difference(const SequenceDifference& a, const SequenceDifference& b) {
  // Other steps give other bytes.
  return a.key == b.key && (a.key == "content" || (a.simulated == b.simulated && a.real == b.real));
}

std::optional<SequenceDifference> first_difference(const Answers& simulated, const Answers& real,
                                                   const std::vector<Difference>& declared,
                                                   SequenceComparison& tally) {
  const Answer none{.value = "(no call)"};
  std::vector<std::string> calls;
  for (std::size_t index = 0; index < std::max(simulated.size(), real.size()); ++index) {
    const Answer& ours = index < simulated.size() ? simulated[index] : none;
    const Answer& theirs = index < real.size() ? real[index] : none;
    const Answer& named = theirs.key.empty() ? ours : theirs;
    ++tally.answers;
    calls.push_back(named.call);
    if (ours.key == theirs.key && ours.value == theirs.value) continue;
    const Difference* known =
        find_difference(declared, sequences_case, named.key, ours.value, theirs.value);
    if (ours.key != theirs.key || known == nullptr) {
      return SequenceDifference{
          named.key, ours.key == named.key ? ours.value : none.value, theirs.value, 1, {}, calls};
    }
    ++tally.declared[known->title];
  }
  return std::nullopt;
}

/// Without each half, each quarter and so on.
std::vector<Sequence> shorter_forms(const Sequence& sequence) {
  std::vector<Sequence> forms;
  for (auto cut = std::ssize(sequence) / 2; cut > 0; cut /= 2) {
    for (auto start = sequence.begin(); sequence.end() - start >= cut; start += cut) {
      Sequence& form = forms.emplace_back(sequence.begin(), start);
      form.insert(form.end(), start + cut, sequence.end());
    }
  }
  return forms;
}

/// Starting a real runtime takes long, so a round tries the forms of all differences at once.
void shrink(std::vector<SequenceDifference>& differences, const Play& simulated, const Play& real,
            const std::vector<Difference>& declared) {
  std::vector<SequenceDifference*> shrinking;
  shrinking.reserve(differences.size());
  for (SequenceDifference& each : differences) shrinking.push_back(&each);
  while (!shrinking.empty()) {
    std::vector<Sequence> forms;
    std::vector<SequenceDifference*> owners;
    for (SequenceDifference* each : std::exchange(shrinking, {})) {
      std::ranges::move(shorter_forms(each->example), std::back_inserter(forms));
      owners.resize(forms.size(), each);
    }
    const std::vector<Answers> ours = simulated(forms);
    const std::vector<Answers> theirs = real(forms);
    for (std::size_t index = 0; index < forms.size(); ++index) {
      SequenceDifference& owner = *owners[index];
      SequenceComparison uncounted;
      auto found = first_difference(ours[index], theirs[index], declared, uncounted);
      if (!found || !is_same_difference(*found, owner) ||
          forms[index].size() >= owner.example.size())
        continue;
      found->sequences = owner.sequences;
      found->example = forms[index];
      owner = std::move(*found);
      if (shrinking.empty() || shrinking.back() != &owner) shrinking.push_back(&owner);
    }
  }
}

}  // namespace

std::vector<Sequence> random_sequences(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Sequence> sequences(count, Sequence(steps_in_a_sequence));
  for (Sequence& sequence : sequences) std::ranges::generate(sequence, std::ref(random));
  return sequences;
}

SequenceComparison compare_sequences(const std::vector<Sequence>& sequences, const Play& simulated,
                                     const Play& real, const std::vector<Difference>& declared) {
  SequenceComparison comparison{.sequences = sequences.size()};
  const std::vector<Answers> ours = simulated(sequences);
  const std::vector<Answers> theirs = real(sequences);
  for (std::size_t index = 0; index < sequences.size(); ++index) {
    auto found = first_difference(ours[index], theirs[index], declared, comparison);
    if (!found) continue;
    found->example = sequences[index];
    const auto known = std::ranges::find_if(
        comparison.unexplained, [&](const auto& each) { return is_same_difference(each, *found); });
    if (known == comparison.unexplained.end()) {
      comparison.unexplained.push_back(std::move(*found));
      continue;
    }
    found->sequences = ++known->sequences;
    if (found->calls.size() < known->calls.size()) *known = std::move(*found);
  }
  shrink(comparison.unexplained, simulated, real, declared);
  return comparison;
}

std::string to_text(const SequenceComparison& comparison) {
  std::string lines;
  std::size_t declared = 0;
  for (const auto& [title, count] : comparison.declared) {
    lines += fmt::format("Declared: {} ({})\n", title, text::counted(count, "answer"));
    declared += count;
  }
  for (const SequenceDifference& each : comparison.unexplained) {
    lines += fmt::format("\n{}: {} on the GPU, {} on the simulator ({})\n", each.key, each.real,
                         each.simulated, text::counted(each.sequences, "sequence"));
    for (const std::string& call : each.calls) lines += fmt::format("  {}\n", call);
  }
  return text::printable(
      fmt::format("{}{}Sequences: {} with {} answers, {} declared, {}\n", lines,
                  lines.empty() ? "" : "\n", comparison.sequences, comparison.answers, declared,
                  text::counted(comparison.unexplained.size(), "unexplained difference")));
}

}  // namespace understudy::comparison
