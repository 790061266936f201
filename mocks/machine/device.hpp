#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "harness/formats/machine_file/machine_spec.hpp"

namespace understudy::mocks::machine {

struct Pool;

/// The other devices whose kernels may touch some memory, each with the flags that it was granted.
using PeerAccess = std::map<int, unsigned>;

/// A device that this process can see.
struct Device {
  int ordinal = 0;
  machine_file::DeviceSpec spec;
  PeerAccess peer_access;  // to its memory, but for that of pools
  int index = 0;           // in the whole machine
  bool reaches_pageable_memory = false;
  bool takes_registered_host_address = false;  // if not, registered memory has a second address
  bool has_large_bar = false;
  bool is_active = false;  // its primary context, once that is known

  // Made on first use.
  std::uintptr_t heap = 0;  // the books of `malloc` in kernels
  std::shared_ptr<Pool> default_pool;
  std::shared_ptr<Pool> current_pool;
  std::shared_ptr<Pool> graph_pool;
};

}  // namespace understudy::mocks::machine
