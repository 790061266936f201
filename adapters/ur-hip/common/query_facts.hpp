#pragma once

// Replies to the queries that the adapter has no answer of its own to. They go by what the header
// says of each, so a query that a later release adds needs no code.

#include <algorithm>
#include <cstdint>

#include "adapters/ur-hip/common/reply.hpp"
#include "generated/ur_queries.hpp"

namespace understudy::adapters::ur_hip {

/// Throws unknown_query() unless the header has the query.
template <class Name>
const ur_facts::Query& facts_of(Name query) {
  const auto all = ur_facts::queries(query);
  const auto found = std::ranges::find(all, static_cast<uint32_t>(query), &ur_facts::Query::value);
  if (found == all.end()) unknown_query();
  return *found;
}

/// Throws "unsupported" for a query that the header has, and "invalid" for any other.
template <class Name>
[[noreturn]] void decline(Name query) {
  facts_of(query);
  unsupported_query();
}

/// Says that the adapter lacks a capability, in the form that the query's type calls for.
void deny(const ur_facts::Query& query, const Reply& reply);

}  // namespace understudy::adapters::ur_hip
