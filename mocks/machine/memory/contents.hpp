#pragma once

// Moving bytes. Gigabytes that all hold one pattern cost next to no memory or time.

#include <cstdint>

#include "mocks/machine/streams/work.hpp"

namespace understudy::mocks::machine {

/// Both have the same width, rows and slices.
void copy_contents(const Access& to, const Access& from);

/// Each row becomes the four bytes of `word`, over and over.
void fill_contents(const Access& to, std::uint32_t word);

/// Moves the contents into a file that other processes can map. False on failure.
bool share_contents(Allocation& allocation);

}  // namespace understudy::mocks::machine
