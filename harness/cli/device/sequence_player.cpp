#include "harness/cli/device/sequence_player.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <understudy/input_error.hpp>

#include "harness/cli/common/elf_file.hpp"
#include "harness/cli/common/environment.hpp"
#include "harness/cli/common/installation.hpp"
#include "harness/cli/device/runtime.hpp"
#include "harness/runner/isolation/workers.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

using comparison::Answers;
using comparison::Sequence;

constexpr std::size_t sequences_in_a_batch = 500;
constexpr double batch_seconds = 300;

/// Those of each sequence that was played to its end, and last those of the one that was not.
std::vector<Answers> read_answers(const std::filesystem::path& file) {
  std::error_code ignored;
  const std::string content = exists(file, ignored) ? files::read_text(file) : "";
  std::vector<Answers> all(1);
  const std::vector<std::string_view> lines = text::split(content, '\n');
  const std::size_t whole_lines = std::ranges::count(content, '\n');
  for (std::size_t index = 0; index < whole_lines; ++index) {
    const std::vector<std::string_view> parts = text::split(lines[index], '\t');
    if (parts.size() == 3) {
      all.back().push_back({std::string(parts[0]), std::string(parts[1]), std::string(parts[2])});
    } else {
      all.emplace_back();
    }
  }
  return all;
}

class Batches {
 public:
  Batches(const std::vector<Sequence>& sequences, const isolation::Service& service, int jobs)
      : sequences_(sequences), service_(service), answers_(sequences.size()), pool_(jobs) {}

  std::vector<Answers> play() {
    for (std::size_t first = 0; first < sequences_.size(); first += sequences_in_a_batch) {
      add(first, std::min(first + sequences_in_a_batch, sequences_.size()));
    }
    pool_.run();
    return std::move(answers_);
  }

 private:
  void add(std::size_t first, std::size_t end) {
    const std::string file = scratch_.path() / std::to_string(first);
    std::string lines;
    for (std::size_t index = first; index < end; ++index) {
      lines += fmt::format("{}\n", fmt::join(sequences_[index], " "));
    }
    files::write_atomically(file, lines);
    pool_.add({&service_,
               {.subject = file, .timeout_seconds = batch_seconds},
               [=, this](const isolation::Outcome& outcome) {
                 std::vector<Answers> played = read_answers(file + ".answers");
                 played.back().push_back(
                     {"the process", to_text(outcome.exit), "(a call of the next step)"});
                 played.resize(std::min(played.size(), end - first));
                 std::size_t next = first;
                 for (Answers& each : played) answers_[next++] = std::move(each);
                 if (next != end) add(next, end);
               }});
  }

  const std::vector<Sequence>& sequences_;
  const isolation::Service& service_;
  std::vector<Answers> answers_;
  files::ScratchFolder scratch_;
  isolation::WorkerPool pool_;
};

}  // namespace

comparison::Play sequence_player(const Scenario& scenario, int jobs) {
  // One build serves both, since the ABIs number some things differently.
  const std::filesystem::path program =
      built_for_real_runtime(installation::suites_folder() / "hip-sequences");
  const std::optional<int> abi = read_elf(program).hip_abi();
  const isolation::Service service = [=](MessageSocket& owner,
                                         const std::filesystem::path& scratch) {
    isolation::serve(owner, {}, [&](const runner::Request& request) {
      export_settings(scenario.settings, scratch);
      if (scenario.is_simulated) {
        forget_device_variables();
        use_simulator();
      } else {
        use_real_runtime(abi);
      }
      return execute({program, request.subject, request.subject + ".answers"});
    });
  };
  return [=](const std::vector<Sequence>& sequences) {
    return Batches(sequences, service, jobs).play();
  };
}

}  // namespace understudy::cli
