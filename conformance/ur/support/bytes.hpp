#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "conformance/ur/support/results.hpp"

namespace understudy::conformance::ur {

using Bytes = std::vector<std::uint8_t>;

/// Bytes with no short period, so that a wrong offset or pitch shows. Each salt gives others.
Bytes noise(std::size_t size, unsigned salt);
/// One of each size. Those that adapters pass on as an integer also come with every bit inverted.
std::vector<Bytes> fill_patterns(std::initializer_list<std::size_t> sizes = {1, 2, 4, 8, 16, 32, 64,
                                                                             128, 256});
Bytes repeated(const Bytes& pattern, std::size_t size);
Bytes bytes_at(const void* host_memory, std::size_t size);
Bytes slice(const Bytes& bytes, std::size_t offset, std::size_t size);
Bytes overwritten(Bytes bytes, std::size_t offset, const Bytes& part);
/// Each byte plus `amount`, as the kernel `add` leaves it.
Bytes increased(Bytes bytes, unsigned amount);

/// Where a box of bytes lies in linear memory.
struct Layout {
  ur_rect_offset_t origin;
  std::size_t row_pitch;
  std::size_t slice_pitch;
};

Bytes with_box(Bytes destination, const Layout& to, const Bytes& source, const Layout& from,
               const ur_rect_region_t& region);

/// "" if they are equal.
std::string difference(const Bytes& observed, const Bytes& expected);
/// `title` is as in Blame; without one, the case's rule is shown.
void fail_for_wrong_bytes(const std::string& message, const std::string& title = {},
                          Where where = Where::current());
void expect_bytes(const Bytes& observed, const Bytes& expected, Where where = Where::current());

}  // namespace understudy::conformance::ur
