#include "conformance/ur/support/bytes.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "conformance/ur/support/controls.hpp"

namespace understudy::conformance::ur {
namespace {

std::string hex(const Bytes& bytes, std::size_t from) {
  constexpr std::size_t shown = 8;
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (std::size_t i = from; i < std::min(bytes.size(), from + shown); ++i) {
    text += {' ', digits[bytes[i] / 16], digits[bytes[i] % 16]};
  }
  return text;
}

std::size_t row_start(const Layout& layout, std::size_t y, std::size_t z) {
  return layout.origin.x + (layout.origin.y + y) * layout.row_pitch +
         (layout.origin.z + z) * layout.slice_pitch;
}

cases::Blame blame_for_wrong_bytes(const std::string& title) {
  const std::string helper = broken_helper_call();
  if (helper.empty()) {
    return {.kind = "bytes",
            .title = title.empty() ? "{} gives wrong bytes{rule}" : title,
            .is_of_claim = true};
  }
  // The case's own claim cannot be judged through a broken helper.
  return {.function = helper,
          .kind = "bytes",
          .title = "{} gives wrong bytes even in its plainest use",
          .ends_case = true};
}

/// In blocks, since one byte may be right by chance.
std::uint64_t wrong_blocks(const Bytes& observed, const Bytes& expected) {
  constexpr std::size_t block_size = 16;
  std::set<std::size_t> wrong;
  for (std::size_t at = 0; at < std::min(observed.size(), expected.size()); ++at) {
    if (observed[at] != expected[at]) wrong.insert(at / block_size);
  }
  return std::max<std::size_t>(wrong.size(), 1);
}

}  // namespace

Bytes noise(std::size_t size, unsigned salt) {
  std::mt19937 random(salt);
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
  return bytes;
}

std::vector<Bytes> fill_patterns(std::initializer_list<std::size_t> sizes) {
  std::vector<Bytes> patterns;
  for (const std::size_t size : sizes) {
    patterns.push_back(noise(size, 2));
    if (size != 1 && size != 2 && size != 4) continue;
    for (std::uint8_t& byte : patterns.emplace_back(noise(size, 2))) byte ^= 0xFF;
  }
  return patterns;
}

Bytes repeated(const Bytes& pattern, std::size_t size) {
  Bytes bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = pattern[i % pattern.size()];
  return bytes;
}

Bytes bytes_at(const void* host_memory, std::size_t size) {
  const auto* first = static_cast<const std::uint8_t*>(host_memory);
  return {first, first + size};
}

Bytes slice(const Bytes& bytes, std::size_t offset, std::size_t size) {
  return bytes_at(bytes.data() + offset, size);
}

Bytes overwritten(Bytes bytes, std::size_t offset, const Bytes& part) {
  std::copy(part.begin(), part.end(), bytes.data() + offset);
  return bytes;
}

Bytes increased(Bytes bytes, unsigned amount) {
  for (std::uint8_t& byte : bytes) byte += amount;
  return bytes;
}

Bytes with_box(Bytes destination, const Layout& to, const Bytes& source, const Layout& from,
               const ur_rect_region_t& region) {
  for (std::size_t z = 0; z < region.depth; ++z) {
    for (std::size_t y = 0; y < region.height; ++y) {
      std::copy_n(&source.at(row_start(from, y, z)), region.width,
                  &destination.at(row_start(to, y, z)));
    }
  }
  return destination;
}

std::string difference(const Bytes& observed, const Bytes& expected) {
  if (observed.size() != expected.size()) {
    return "observed " + std::to_string(observed.size()) + " bytes; expected " +
           std::to_string(expected.size());
  }
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (observed[i] != expected[i] && wrong++ == 0) first = i;
  }
  if (wrong == 0) return "";
  return std::to_string(wrong) + " of " + std::to_string(observed.size()) +
         " bytes are wrong; at offset " + std::to_string(first) + " observed" +
         hex(observed, first) + ", expected" + hex(expected, first);
}

void fail_for_wrong_bytes(const std::string& message, const std::string& title, Where where) {
  cases::fail(message, blame_for_wrong_bytes(title), where);
}

void expect_bytes(const Bytes& observed, const Bytes& expected, Where where) {
  const std::string text = difference(observed, expected);
  if (text.empty()) return;
  cases::Blame blame = blame_for_wrong_bytes({});
  // Only on the simulator is it the same in every run.
  if (cases::simulator().met) blame.extent = wrong_blocks(observed, expected);
  cases::fail(text, blame, where);
}

}  // namespace understudy::conformance::ur
