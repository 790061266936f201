#include "harness/runner/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <ranges>
#include <understudy/input_error.hpp>

#include "harness/formats/packing.hpp"
#include "harness/formats/protocol.hpp"
#include "harness/stacks/debug_info.hpp"
#include "harness/stacks/filter.hpp"
#include "harness/support/files.hpp"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

namespace understudy {
namespace {

namespace fs = std::filesystem;
namespace keys = journal::keys;

void require_room(const fs::path& file) {
  struct statvfs disk{};
  if (statvfs(file.c_str(), &disk) != 0) {
    throw InputError(fmt::format("{} was removed, with any findings in it", file.string()));
  }
  const auto free_blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
  if ((disk.f_blocks != 0 && free_blocks == 0) || (disk.f_files != 0 && disk.f_ffree == 0)) {
    throw InputError(fmt::format("no space is left in {}, so findings may be lost; set TMPDIR",
                                 file.parent_path().parent_path().string()));
  }
}

/// The latest of a process; null if it has none.
template <class Item>
Item* latest_of(std::vector<Item>& items, int pid) {
  const auto found = std::ranges::find(items | std::views::reverse, pid, &Item::pid);
  return found == items.rend() ? nullptr : &*found;
}

void add_processes(Journal& into) {
  // Each process counts its findings from the last time that they were taken.
  std::map<int, std::vector<journal::Raised>> untaken;
  const auto close_findings = [&](int pid, bool still_count) {
    for (journal::Raised& finding : std::exchange(untaken[pid], {})) {
      stacks::name_stacks(finding, stacks::read_names);
      const findings::Suppression* suppression = finding.suppression();
      if (suppression == nullptr && still_count) {
        latest_of(into.processes, pid)->findings.push_back(std::move(finding));
      } else if (suppression != nullptr && !suppression->is_once_for_each_device) {
        into.suppressed.push_back({*suppression, finding.case_name});
        into.suppressed.back().rule = finding.rule;
      }
    }
  };
  std::string case_name;
  for (const auto& [pid, key, value, detail] : into.notes) {
    if (key == runner::keys::began) case_name = value;
    if (key == keys::process) {
      close_findings(pid, true);  // of the program that it was before an exec
      into.processes.push_back({pid, value});
    }
    Journal::Process* process = latest_of(into.processes, pid);
    if (process == nullptr) continue;
    process->keys.insert(key);
    if (key == keys::finding) {
      if (auto finding = unpack<journal::Raised>(detail))
        untaken[pid].emplace_back(std::move(*finding)).case_name = case_name;
    } else if (key == keys::count) {
      const auto index = text::leading_number<std::size_t>(value);
      const auto count = text::parse_number<std::uint64_t>(detail);
      if (count && index < untaken[pid].size()) untaken[pid][index].count = *count;
    } else if (key == keys::taken) {
      close_findings(pid, value.empty());
    }
  }
  for (const Journal::Process& process : into.processes) close_findings(process.pid, true);
}

void add_crashes(Journal& into) {
  for (const auto& [pid, key, value, detail] : into.notes) {
    if (key == keys::crash)
      into.crashes.push_back({text::leading_number(value), pid, !detail.empty()});
    if (Journal::Crash* crash = key == keys::frame ? latest_of(into.crashes, pid) : nullptr) {
      crash->addresses.push_back(
          {.module = detail, .offset = text::leading_number<std::uint64_t>(value)});
    }
  }
}

void add_test_processes(Journal& into) {
  std::map<int, std::pair<std::string, std::string>> streams;
  for (const auto& [pid, key, value, detail] : into.notes) {
    if (key == UNDERSTUDY_GTEST_PROGRAM_NOTE) streams[pid].first = fs::path(value).filename();
    if (key == UNDERSTUDY_GTEST_EVENTS_NOTE) streams[pid].second += detail;
  }
  for (const auto& [pid, stream] : streams) {
    TestProcess process{pid, stream.first};
    read_test_events(stream.second, process);
    if (process.has_begun) into.test_processes.push_back(std::move(process));
  }
}

}  // namespace

std::vector<Frame> Journal::Crash::stack() const {
  return stacks::users_frames(addresses, stacks::read_names);
}

std::vector<std::string> Journal::values(std::string_view key) const {
  std::vector<std::string> found;
  for (const journal::Note& note : notes) {
    if (note.key == key) found.push_back(note.value);
  }
  return found;
}

std::set<int> Journal::simulated_abis() const {
  std::set<int> abis;
  for (const std::string& abi : values(keys::simulator_loaded))
    abis.insert(text::leading_number(abi));
  return abis;
}

std::map<std::string, std::string> Journal::notices() const {
  std::map<std::string, std::string> messages;
  for (const journal::Note& note : notes) {
    if (note.key == keys::notice) messages.try_emplace(note.value, note.detail);
  }
  return messages;
}

std::vector<Finding> Journal::findings() const {
  const std::vector<journal::Raised> all = findings_by([](const auto&) { return ""; })[""];
  return {all.begin(), all.end()};
}

std::map<std::string, std::vector<journal::Raised>> Journal::findings_by(
    const std::function<std::string(const journal::Raised&)>& group_of) const {
  struct Joined {
    std::size_t position;
    std::vector<std::string> culprits;
  };
  std::map<std::string, std::vector<journal::Raised>> groups;
  std::map<std::pair<std::string, std::string>, Joined> joined;
  for (const Process& process : processes) {
    const std::string culprit = fmt::format("{}, pid {}", process.name, process.pid);
    for (const journal::Raised& finding : process.findings) {
      const std::string name = group_of(finding);
      std::vector<journal::Raised>& group = groups[name];
      const auto [entry, is_new] =
          joined.try_emplace({name, finding.repeat_key()}, Joined{group.size()});
      auto& [position, culprits] = entry->second;
      if (is_new) {
        group.push_back(finding);
      } else {
        group[position].count += finding.count;
      }
      if (culprits.empty() || culprits.back() != culprit) culprits.push_back(culprit);
      if (processes.size() > 1) group[position].process = text::first_few(culprits, 4, "; ");
    }
  }
  return groups;
}

fs::path journal_file(const fs::path& scratch) { return scratch / "journal"; }

JournalReader::JournalReader(fs::path file)
    : file_(std::move(file)),
      input_(checked(open(file_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
                     "make a journal")) {}

Journal JournalReader::take() {
  // Emptying it for each case would take longer than the case, since ext4 then writes it to disk.
  constexpr off_t kept_bytes = off_t{4} << 20;
  require_room(file_);
  const off_t start = lseek(input_.number(), 0, SEEK_CUR);
  const off_t end = lseek(input_.number(), 0, SEEK_END);
  std::string bytes(std::max<off_t>(end - start, 0), '\0');
  if (pread(input_.number(), bytes.data(), bytes.size(), start) != end - start) {
    throw InputError(
        fmt::format("{} cannot be read to its end, so findings may be lost", file_.string()));
  }
  if (end > kept_bytes && ftruncate(input_.number(), 0) == 0) lseek(input_.number(), 0, SEEK_SET);

  Journal taken{journal::parse_notes(bytes)};
  add_processes(taken);
  add_crashes(taken);
  add_test_processes(taken);
  return taken;
}

}  // namespace understudy
