// Any bytes, run as a kernel. The first chooses the architecture, and 64 more are the descriptor.

#include <algorithm>

#include "mocks/gpu/dispatch.hpp"
#include "tests/fuzz/target.hpp"

namespace understudy::mocks::gpu {
namespace {

constexpr u32 descriptor_bytes = 64;
constexpr u64 buffer_address = 0x1000;

/// One buffer of an odd size, where a sanitizer sees any access past it.
class OneBuffer final : public Environment {
  std::optional<Window> window_at(u64 address, bool /*writes*/) override {
    if (address - buffer_address >= bytes_.size()) return std::nullopt;
    return Window{buffer_address, bytes_.size(), bytes_.data()};
  }
  bool has_contents(u64 /*address*/, u64 /*size_bytes*/, bool /*writes*/) override { return true; }
  u64 heap() override { return buffer_address; }
  u64 allocate(u64 /*size_bytes*/) override { return 0; }
  void free(u64 /*address*/) override {}
  void print(std::string_view /*text*/, bool /*is_error*/) override {}

  std::vector<std::byte> bytes_ = std::vector<std::byte>(1001);
};

}  // namespace

}  // namespace understudy::mocks::gpu

namespace understudy::fuzz {

void kernel(std::string_view input) {
  using namespace mocks::gpu;
  if (input.size() <= 1 + descriptor_bytes || !has_vector_unit()) return;
  const auto architecture = static_cast<Architecture>(1 << (input[0] & 3));
  const std::span bytes = std::as_bytes(std::span(input)).subspan(1);
  const understudy::code_object::Image image{.bytes = {bytes.begin(), bytes.end()},
                                             .size_bytes = bytes.size(),
                                             .code_start = descriptor_bytes,
                                             .code_end = static_cast<u32>(bytes.size())};
  Program program(architecture, image);
  const understudy::code_object::Kernel no_arguments;
  OneBuffer memory;
  Dispatch dispatch({program, no_arguments, 0, buffer_address, {130, 1, 1}, {100, 1, 1}}, memory);
  const Progress progress = dispatch.run();
  require(progress != Progress::stopped || !dispatch.take_problems().empty(),
          "a kernel that was stopped has a problem");
  dispatch.take_accesses([](const Window& window, Use /*use*/, const std::vector<Span>& spans) {
    require(
        std::ranges::all_of(spans, [&](const Span& each) { return each.end <= window.size_bytes; }),
        "each access is inside its buffer");
  });
}

}  // namespace understudy::fuzz
