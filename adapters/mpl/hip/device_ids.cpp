#include "adapters/mpl/hip/device_ids.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <sstream>
#include <string>

#include "adapters/mpl/hip/calls.hpp"
#include "adapters/mpl/hip/machine_listing.hpp"

namespace understudy::adapters::mpl {
namespace {

/// The numbers at the start of a list, without repeats. A runtime stops at the first entry that it
/// dislikes, so as many of these as it has devices are the ones that it took, whatever its rules.
std::vector<int> leading_numbers(const char* list, int base) {
  std::vector<int> numbers;
  std::istringstream entries(list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    char* end = nullptr;
    const int number = static_cast<int>(std::strtol(entry.c_str(), &end, base));
    if (end == entry.c_str()) break;
    if (std::ranges::find(numbers, number) == numbers.end()) numbers.push_back(number);
  }
  return numbers;
}

/// Turns positions in the list into the numbers there. False if one of them is not a number.
bool look_up(std::vector<int>& ids, const char* list, int base) {
  if (!list) return true;
  const std::vector<int> numbers = leading_numbers(list, base);
  for (int& id : ids) {
    if (id >= std::ssize(numbers)) return false;
    id = numbers[id];
  }
  return true;
}

/// Null where nothing picks from the devices that ROCR leaves.
const char* hip_list() {
  const char* list = std::getenv("HIP_VISIBLE_DEVICES");
  return list ? list : std::getenv("CUDA_VISIBLE_DEVICES");
}

/// ROCR's variable filters first, and HIP's picks from what is left.
std::optional<std::vector<int>> from_variables(int count) {
  std::vector<int> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  constexpr int any_base = 0;
  if (look_up(ids, hip_list(), 10) && look_up(ids, std::getenv("ROCR_VISIBLE_DEVICES"), any_base)) {
    return ids;
  }
  return std::nullopt;
}

/// A UUID does not tell a device's number, and the runtime hides the devices around it.
std::vector<int> from_listing(int count) {
  const std::vector<std::string> machine = list_whole_machine();
  std::vector<int> ids;
  for (int device = 0; device < count; ++device) {
    const auto found = std::ranges::find(machine, device_identity(device));
    require(found != machine.end());
    ids.push_back(static_cast<int>(found - machine.begin()));
  }
  return ids;
}

}  // namespace

std::vector<int> global_device_ids(int count) {
  if (auto ids = from_variables(count)) return *ids;
  return from_listing(count);
}

std::vector<std::string> affinity_entries(int count) {
  std::vector<std::string> entries;
  if (const char* list = hip_list()) {
    std::istringstream given(list);
    for (std::string entry; std::ssize(entries) < count && std::getline(given, entry, ',');) {
      if (std::ranges::find(entries, entry) == entries.end()) entries.push_back(entry);
    }
  } else {
    for (int device = 0; device < count; ++device) entries.push_back(std::to_string(device));
  }
  return entries;
}

}  // namespace understudy::adapters::mpl
