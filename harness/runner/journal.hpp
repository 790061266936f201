#pragma once

// Reading the journal, in the process that started a run.

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <understudy/detail/descriptor.hpp>

#include "harness/formats/journal.hpp"
#include "harness/runner/gtest_events.hpp"

namespace understudy {

/// All that the processes under test reported for one request.
struct Journal {
  struct Process {
    int pid = 0;
    std::string name;                       // the program, and its MPI rank if it has one
    std::vector<journal::Raised> findings;  // with names; neither suppressed nor taken
    std::set<std::string> keys;             // of its notes
  };
  struct Crash {
    int signal = 0;
    int pid = 0;
    bool is_meant = false;  // it was a death test, or another process sent the signal
    std::vector<Frame> addresses;

    /// The user's frames, with names.
    [[nodiscard]] std::vector<Frame> stack() const;
  };

  /// A suppression of the user's, with the rule that it hid.
  struct Hidden : understudy::findings::Suppression {
    std::string case_name;
  };

  std::vector<journal::Note> notes;
  std::vector<Process> processes;           // those that loaded libunderstudy.so
  std::vector<Crash> crashes;               // oldest first
  std::vector<TestProcess> test_processes;  // those that began to run GoogleTest tests
  std::vector<Hidden> suppressed;

  /// Of every process's notes with this key.
  [[nodiscard]] std::vector<std::string> values(std::string_view key) const;
  [[nodiscard]] bool has(std::string_view key) const { return !values(key).empty(); }
  [[nodiscard]] std::set<int> simulated_abis() const;
  /// The message of each kind of notice.
  [[nodiscard]] std::map<std::string, std::string> notices() const;
  /// With repeats joined. Where several processes took part, each names those that had it.
  [[nodiscard]] std::vector<Finding> findings() const;
  /// The same, apart for each group.
  [[nodiscard]] std::map<std::string, std::vector<journal::Raised>> findings_by(
      const std::function<std::string(const journal::Raised&)>& group_of) const;
};

std::filesystem::path journal_file(const std::filesystem::path& scratch);

class JournalReader {
 public:
  /// Makes the file, which is empty. Throws InputError.
  explicit JournalReader(std::filesystem::path file);

  /// What has come since the last time. Throws InputError where the file is gone or its disk is
  /// full, since findings may then have been lost.
  Journal take();

 private:
  std::filesystem::path file_;
  detail::Descriptor input_;
};

}  // namespace understudy
