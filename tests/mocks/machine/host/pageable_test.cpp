// Copies that run past a buffer of the program's own, and those that just fit.

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <thread>

#include "tests/mocks/machine/machine.hpp"

namespace {

std::uint8_t global_buffer[100];

class PageableBounds : public OnMachine {
 protected:
  /// The finding's message; "" if the copy was made.
  std::string problem_of_copy(void* to, std::size_t bytes) {
    const hipError_t result = hipMemcpy(to, buffer(bytes), bytes, hipMemcpyDeviceToHost);
    if (result == hipSuccess) return "";
    const understudy::Finding finding = take_finding();
    EXPECT_EQ(finding.rule, "out-of-bounds");
    return finding.message;
  }

  static auto names(const std::string& kind) {
    return testing::AnyOf(testing::HasSubstr(kind), testing::HasSubstr("AddressSanitizer"));
  }
};

TEST_F(PageableBounds, OfABlockFromMallocHoldFromAnyByteOfIt) {
  Bytes block(1000);
  const Bytes keeps_the_next_page_mapped(8000);
  EXPECT_EQ(problem_of_copy(block.data(), 1000), "");
  EXPECT_EQ(problem_of_copy(block.data() + 900, 100), "");
  EXPECT_THAT(problem_of_copy(block.data(), 1032), names("a block from malloc"));
  EXPECT_THAT(problem_of_copy(block.data() + 900, 132), names("a block from malloc"));
}

TEST_F(PageableBounds, OfAnotherThreadsBlockHold) {
  std::jthread([&] {
    Bytes block(1000);
    const Bytes keeps_the_next_page_mapped(8000);
    EXPECT_EQ(problem_of_copy(block.data() + 900, 100), "");
    EXPECT_THAT(problem_of_copy(block.data() + 900, 132), names("a block from malloc"));
  }).join();
}

TEST_F(PageableBounds, AreNotFooledByBytesThatLookLikeTheAllocators) {
  std::vector<std::uint64_t> block(512, 0x21);
  for (std::size_t word = 0; word < 8; ++word) {
    EXPECT_EQ(problem_of_copy(&block[word], (block.size() - word) * 8), "");
    std::ranges::fill(block, 0x21);
  }
}

TEST_F(PageableBounds, OfALargeBlockHold) {
  Bytes first(64 * mebibyte);
  Bytes second(64 * mebibyte);
  EXPECT_EQ(problem_of_copy(second.data(), second.size()), "");
  EXPECT_NE(problem_of_copy(second.data(), second.size() + 8192), "");
}

TEST_F(PageableBounds, OfAVariableAreExact) {
  EXPECT_EQ(problem_of_copy(global_buffer, 100), "");
  EXPECT_THAT(problem_of_copy(global_buffer + 1, 100), names("global_buffer, which ends after 99"));
}

TEST_F(PageableBounds, OfALocalVariableAreThoseOfItsFrame) {
  std::uint8_t local[64];
  EXPECT_EQ(problem_of_copy(local, sizeof local), "");
  EXPECT_THAT(problem_of_copy(local, 1024), names("a local variable"));
}

TEST_F(PageableBounds, EndAtAProtectedPage) {
  constexpr std::size_t page = 4096;
  auto* pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  constexpr int populate_for_reading = 22;
  if (madvise(pages, page, populate_for_reading) != 0) GTEST_SKIP() << "it needs Linux 5.14";
  mprotect(pages + page, page, PROT_READ);
  EXPECT_EQ(problem_of_copy(pages, page), "");
  EXPECT_THAT(problem_of_copy(pages, page + 1), testing::HasSubstr("not all writable"));
  EXPECT_OK(hipMemcpy(buffer(2 * page), pages, 2 * page, hipMemcpyHostToDevice));
  EXPECT_THAT(problem_of_copy(pages, 2 * page), testing::HasSubstr("not all writable"));
  munmap(pages, 2 * page);
}

}  // namespace
