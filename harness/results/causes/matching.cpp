#include "harness/results/causes/matching.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/support/containers.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

std::string_view kind_of(std::string_view cause) { return cause.substr(0, cause.rfind('@')); }

/// Several calls make the very same event or stream.
std::string_view loose_kind_of(std::string_view cause) {
  const bool has_one_form =
      cause.starts_with("leak-event:hip") || cause.starts_with("leak-stream:hip");
  const std::string_view kind = kind_of(cause);
  return has_one_form && std::ranges::count(kind, ':') == 1 ? kind.substr(0, kind.find(':')) : kind;
}

std::string_view ordinal_of(std::string_view cause) {
  return cause.substr(std::min(cause.find('+', cause.rfind('@')), cause.size()));
}

/// Two forms of one cause share this key, or the next.
std::string key_by_function(std::string_view cause) {
  return fmt::format("{}{}", loose_kind_of(cause), cause.substr(kind_of(cause).size()));
}

std::string key_by_entry_point(std::string_view cause, std::string_view within) {
  return fmt::format("{} {}{}", loose_kind_of(cause), within, ordinal_of(cause));
}

}  // namespace

bool is_known_as(std::string_view known, std::span<const std::string> known_within,
                 const Failure& seen, const CaseResult& result) {
  if (ordinal_of(known) != ordinal_of(seen.cause) ||
      loose_kind_of(known) != loose_kind_of(seen.cause)) {
    return false;
  }
  const bool has_its_caller = contains(known_within, seen.within);
  const bool is_under_entry_point = text::is_api_function(seen.within);
  if (known == seen.cause) {
    return has_its_caller || is_under_entry_point || seen.within.empty() ||
           std::ranges::all_of(known_within, &std::string::empty);
  }
  const bool has_moved = is_under_entry_point && has_its_caller;
  return (has_moved || key_by_function(known) == key_by_function(seen.cause)) &&
         std::ranges::count(result.failures, known, &Failure::cause) == 0;
}

void CauseIndex::add(std::size_t position, std::string_view known,
                     std::span<const std::string> known_within) {
  positions_[key_by_function(known)].push_back(position);
  for (const std::string& within : known_within) {
    if (text::is_api_function(within))
      positions_[key_by_entry_point(known, within)].push_back(position);
  }
}

std::vector<std::size_t> CauseIndex::candidates(const Failure& seen) const {
  std::vector<std::size_t> found;
  for (const std::string& key :
       {key_by_function(seen.cause), key_by_entry_point(seen.cause, seen.within)}) {
    if (const auto known = positions_.find(key); known != positions_.end())
      found.insert(found.end(), known->second.begin(), known->second.end());
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace understudy::results
