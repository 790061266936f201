#include "mocks/machine/host/pageable.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unwind.h>

#include <cerrno>

#include "harness/stacks/stack.hpp"
#include "harness/support/elf_reader.hpp"
#include "harness/support/files.hpp"
#include "harness/support/fork_safety.hpp"
#include "harness/support/text.hpp"
#include "mocks/machine/host/buffers.hpp"
#include "mocks/machine/memory/host_pages.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): it is there only under AddressSanitizer.
extern "C" [[gnu::weak, gnu::visibility("default")]] void* __asan_region_is_poisoned(void*, size_t);

namespace understudy::mocks::machine::host {
namespace {

/// Of the frame of this thread that holds the byte: the address that its function returns to.
std::optional<Address> end_of_stack_frame(Address byte) {
  constexpr std::uint64_t largest_stack_bytes = 64 << 20;
  struct Search {
    Address byte;
    Address below;
    std::optional<Address> end;
  } search{byte, address_of(__builtin_frame_address(0))};
  if (byte - search.below > largest_stack_bytes) return std::nullopt;
  const auto visit = [](_Unwind_Context* frame, void* data) {
    auto& [wanted, below, end] = *static_cast<Search*>(data);
    int is_in_handler = 0;
    _Unwind_GetIPInfo(frame, &is_in_handler);
    const Address top = _Unwind_GetCFA(frame);
    if (is_in_handler != 0) return _URC_END_OF_STACK;  // which may have a stack of its own
    if (below <= wanted && wanted < top - sizeof top) end = top - sizeof top;
    below = top;
    return top > wanted ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &search);
  return search.end;
}

/// False also where Linux is older than 5.14, and cannot tell.
bool is_forbidden(const Range& bytes, bool writes) {
  constexpr int populate_for_reading = 22;  // older headers lack these two
  constexpr int populate_for_writing = 23;
  static const bool can_tell = madvise(nullptr, 0, populate_for_reading) == 0;
  const Range pages = pages_around(bytes);
  // Not all of a huge buffer, which would then take real memory.
  const std::uint64_t size = std::min<std::uint64_t>(pages.end - pages.start, 1 << 20);
  const auto fails = [&](Address start) {
    return madvise(pointer_to(start), size, writes ? populate_for_writing : populate_for_reading) !=
               0 &&
           errno == EINVAL;
  };
  return can_tell && !is_watched(pages) &&
         (fails(pages.start) || (pages.start + size < pages.end && fails(pages.end - size)));
}

}  // namespace

std::optional<std::string> PageableBounds::problem_with(const Range& bytes, bool writes) {
  const auto past = [&](std::optional<Address> end, std::string_view buffer, const char* how) {
    return end && bytes.end > *end ? std::optional(fmt::format("{}, which ends after {}{} bytes",
                                                               buffer, how, *end - bytes.start))
                                   : std::nullopt;
  };
  if (__asan_region_is_poisoned != nullptr) {
    const void* end = __asan_region_is_poisoned(pointer_to(bytes.start), bytes.end - bytes.start);
    if (end != nullptr) return past(address_of(end), "a buffer that AddressSanitizer knows", "");
  }
  if (heap_.fits_a_recent_block(bytes)) return std::nullopt;
  Recent& recent = writes ? written_ : read_;
  Range& checked = recent[(bytes.start / 8 + bytes.end) % recent.size()];
  if (checked == bytes) return std::nullopt;
  const ForkDelay delay;  // for the locks of the loader and the unwinder
  std::optional<std::string> problem;
  if (const auto [module, offset] = stacks::locate(bytes.start); *module != '\0') {
    if (const Variable* variable = variable_at(module, offset)) {
      problem = past(bytes.start + (variable->offsets.end - offset),
                     "the variable " + text::demangled(variable->name), "");
    }
  } else if (const std::optional<Address> frame_end = end_of_stack_frame(bytes.start)) {
    problem = past(frame_end, "a local variable", "at most ");
  } else if (const std::optional<Address> end = heap_.end_of_block(bytes)) {
    return past(end, "a block from malloc", "at most ");
  }
  if (!problem && is_forbidden(bytes, writes))
    return writes ? "memory that is not all writable" : "memory that is not all readable";
  if (!problem) checked = bytes;
  return problem;
}

const PageableBounds::Variable* PageableBounds::variable_at(const char* module,
                                                            std::uint64_t offset) {
  const auto [known, is_new] = variables_.try_emplace(module);
  std::vector<Variable>& all = known->second;
  if (is_new) {
    const Descriptor file(open(module, O_RDONLY | O_CLOEXEC));
    ElfReader(file.number()).for_each_variable([&](auto name, Address start, std::uint64_t size) {
      all.push_back({{start, start + size}, std::string(name)});
    });
    std::ranges::sort(all, {}, [](const Variable& each) { return each.offsets.start; });
    // Where two overlap, the bytes of both are in bounds.
    for (std::size_t index = 1; index < all.size(); ++index) {
      if (all[index].offsets.overlaps(all[index - 1].offsets))
        all[index].offsets.end = std::max(all[index].offsets.end, all[index - 1].offsets.end);
    }
  }
  const auto after = std::ranges::upper_bound(
      all, offset, {}, [](const Variable& each) { return each.offsets.start; });
  return after != all.begin() && offset < after[-1].offsets.end ? &after[-1] : nullptr;
}

}  // namespace understudy::mocks::machine::host
