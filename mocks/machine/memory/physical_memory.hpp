#pragma once

#include "mocks/machine/memory/backing.hpp"
#include "mocks/machine/objects.hpp"

namespace understudy::mocks::machine {

/// Device memory that has no address until the program maps it.
struct PhysicalMemory : Object, std::enable_shared_from_this<PhysicalMemory> {
  static constexpr Kind kind = Kind::physical;

  std::unique_ptr<SharedFile> file;
  Charge charge;
  unsigned handle_types = 0;  // by which it can be exported
  int references = 1;         // the program's
  int mappings = 0;
};

}  // namespace understudy::mocks::machine
