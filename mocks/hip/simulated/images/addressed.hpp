#pragma once

// Arrays, textures and surfaces. Programs and kernels look behind their handles, so unlike all
// others these are addresses, of pinned memory.

#include <unordered_map>

#include "harness/formats/machine_file/attributes.hpp"
#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"

namespace understudy::mocks::hip {

struct Addressed : machine::Object {
  [[nodiscard]] void* address() const { return pointer_to(descriptor->base()); }

  Allocation* descriptor = nullptr;
};

/// A dead one stays until its address is used again.
struct HandlesByAddress : std::unordered_map<const void*, Handle> {};

inline const void* handle_at(const void* address) {
  const auto& known = simulation().state<HandlesByAddress>();
  return known.contains(address) ? pointer_to(known.at(address)) : nullptr;
}

template <class T>
T& create_addressed(std::optional<Rule> leak_rule) {
  constexpr std::uint64_t descriptor_bytes = 256;
  Allocation* descriptor = memory().allocate_zeroed(MemoryKind::pinned, this_thread().device,
                                                    descriptor_bytes, Allocation::Owner::object);
  require(descriptor != nullptr, hipErrorOutOfMemory);
  T& made = *the_machine().objects().create<T>(this_thread().device, leak_rule);
  made.descriptor = descriptor;
  simulation().state<HandlesByAddress>()[made.address()] = made.handle;
  return made;
}

inline void destroy_addressed(Addressed& object) {
  memory().free(*object.descriptor);
  the_machine().objects().destroy(object);
}

/// 0 where the device has no such limit, since it lacks the feature.
inline std::uint64_t image_limit(std::string_view attribute) {
  return machine_file::attribute(current_device().spec, attribute).value_or(0);
}

inline void require_images() { require(image_limit("ImageSupport") != 0, hipErrorNotSupported); }

}  // namespace understudy::mocks::hip
