#pragma once

#include <array>
#include <atomic>

#include "mocks/machine/memory/host_pages.hpp"

namespace understudy::mocks::ur {

/// Some of the handles and addresses that nothing will be reported about, so that a hooked call
/// need not take the Lock to find that out. Hold it to change them.
class Uncounted {
 public:
  static bool contains(const void* value) {
    return place_of(value).load(std::memory_order_relaxed) == value;
  }
  static void add(const void* value) { place_of(value).store(value, std::memory_order_relaxed); }
  /// Before anything new is handed out, since it may lie where one of them did.
  static void forget_all() {
    for (auto& place : places_) place.store(nullptr, std::memory_order_relaxed);
  }

 private:
  static constexpr int index_bits = 6;

  static std::atomic<const void*>& place_of(const void* value) {
    return places_[address_of(value) * 0x9e3779b97f4a7c15U >> (64 - index_bits)];
  }

  [[gnu::visibility("hidden")]] static inline constinit std::array<std::atomic<const void*>,
                                                                   1 << index_bits> places_{};
};

}  // namespace understudy::mocks::ur
