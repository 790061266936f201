#include "real-device/nvidia/visibility.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <vector>

namespace understudy::nvidia {
namespace {

using Entries = std::vector<std::string>;

/// Numbers are made decimal. CUDA would refuse a whole list for a repeat.
Entries entries_of(const char* list, int base, bool repeat_ends_it) {
  Entries entries;
  std::istringstream words(list);
  for (std::string word; std::getline(words, word, ',');) {
    char* end = nullptr;
    const long number = std::strtol(word.c_str(), &end, base);
    if (end != word.c_str()) word = std::to_string(number);
    const bool is_repeat = std::ranges::count(entries, word) != 0;
    if (is_repeat && repeat_ends_it) break;
    if (!is_repeat) entries.push_back(word);
  }
  return entries;
}

Entries picked(const Entries& picks, const Entries& left) {
  Entries entries;
  for (const std::string& pick : picks) {
    char* end = nullptr;
    const unsigned long place = std::strtoul(pick.c_str(), &end, 10);
    const bool is_number = end != pick.c_str();
    if (is_number ? place >= left.size() : std::ranges::count(left, pick) == 0) break;
    entries.push_back(is_number ? left[place] : pick);
  }
  return entries;
}

}  // namespace

std::optional<std::string> cuda_device_list(const char* rocrs, const char* hips,
                                            const char* cudas) {
  // Slurm gives a job's devices in both, whoever made them.
  const bool are_alike = rocrs != nullptr && cudas != nullptr && std::string(rocrs) == cudas;
  if (hips == nullptr && (rocrs == nullptr || are_alike)) return std::nullopt;
  const char* picks = hips != nullptr ? hips : cudas;
  Entries entries = picks != nullptr ? entries_of(picks, 10, false) : Entries();
  if (rocrs != nullptr) {
    const Entries left = entries_of(rocrs, 0, true);
    entries = picks != nullptr ? picked(entries, left) : left;
  }
  std::string list;
  for (const std::string& entry : entries) list += (&entry == entries.data() ? "" : ",") + entry;
  return list;
}

}  // namespace understudy::nvidia
