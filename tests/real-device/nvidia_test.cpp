// The parts of the runtime for NVIDIA that need no CUDA.

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstring>

#include "real-device/nvidia/translated.hpp"
#include "real-device/nvidia/visibility.hpp"

namespace understudy::nvidia {
namespace {

struct Amds {
  std::int32_t kind;
  std::int32_t size;
  std::int32_t own;
};

struct Nvidias {
  std::int64_t size;
  std::int32_t kind;
};

constexpr std::array<Enumerator, 2> kinds{{{1, 10}, {2, 20}}};
constexpr std::array<Move, 2> moves{{{offsetof(Amds, kind), 4, offsetof(Nvidias, kind), 4, kinds},
                                     {offsetof(Amds, size), 4, offsetof(Nvidias, size), 8, {}}}};
constexpr Layout layout{sizeof(Amds), sizeof(Nvidias), moves};

TEST(Translated, MovesEachFieldOfEachElementAndBringsBackWhatChanged) {
  std::array<Amds, 2> amds{{{1, 64, 7}, {3, 128, 8}}};
  {
    Translated translated(amds.data(), layout, amds.size());
    std::array<Nvidias, 2> theirs{};
    std::memcpy(theirs.data(), translated.get(), sizeof theirs);
    EXPECT_EQ(theirs[0].kind, 10);
    EXPECT_EQ(theirs[1].size, 128);
    EXPECT_GT(theirs[1].kind, 20) << "3 has no counterpart";
    theirs[0] = {256, 20};
    std::memcpy(translated.get(), theirs.data(), sizeof theirs);
  }
  EXPECT_EQ(amds[0].kind, 2);
  EXPECT_EQ(amds[0].size, 256);
  EXPECT_EQ(amds[0].own, 7);
  EXPECT_EQ(amds[1].kind, 3);
}

TEST(Translated, NullStaysNull) { EXPECT_EQ(Translated(nullptr, layout, 1).get(), nullptr); }

TEST(CudaDeviceList, IsLeftAloneWhereCudasVariableSaysItAll) {
  EXPECT_EQ(cuda_device_list(nullptr, nullptr, nullptr), std::nullopt);
  EXPECT_EQ(cuda_device_list(nullptr, nullptr, "3"), std::nullopt);
  EXPECT_EQ(cuda_device_list("2,3", nullptr, "2,3"), std::nullopt);
}

TEST(CudaDeviceList, FollowsRocm) {
  EXPECT_EQ(cuda_device_list(nullptr, "1,1,0", "2"), "1,0");
  EXPECT_EQ(cuda_device_list("1,1,0", nullptr, nullptr), "1");
  EXPECT_EQ(cuda_device_list("4,6", "1,2,0", nullptr), "6");
  EXPECT_EQ(cuda_device_list("4,6", nullptr, "0"), "4");
  EXPECT_EQ(cuda_device_list(nullptr, "", nullptr), "");
}

}  // namespace
}  // namespace understudy::nvidia
