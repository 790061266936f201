#pragma once

#include <ur_api.h>

namespace understudy::adapters::ur_hip {

/// The structure of the given type in a pNext chain, or null.
template <class T>
const T* find_in_chain(const void* chain, ur_structure_type_t type) {
  while (chain != nullptr) {
    const auto* link = static_cast<const ur_base_desc_t*>(chain);
    if (link->stype == type) return static_cast<const T*>(chain);
    chain = link->pNext;
  }
  return nullptr;
}

}  // namespace understudy::adapters::ur_hip
