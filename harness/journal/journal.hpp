#pragma once

// How a process under test reports to the one that started it: a file of its own in
// Settings::journal_folder, written as things happen, so that a crash loses nothing.

#include <filesystem>
#include <string>
#include <string_view>
#include <understudy/finding.hpp>
#include <vector>

namespace understudy::journal {

struct Note {
  std::string key;
  std::string value;
};

struct Process {
  int pid = 0;
  std::string name;  // the program, and its MPI rank if it has one
  std::vector<Finding> findings;
  std::vector<Note> notes;
};

/// Does nothing where there is no journal folder.
void note(std::string_view key, std::string_view value);

/// Every process that wrote there, in the order in which they began. Findings that a process took
/// with take_findings() are left out.
std::vector<Process> read(const std::filesystem::path& folder);

}  // namespace understudy::journal
