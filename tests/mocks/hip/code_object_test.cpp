#include <elf.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <cstring>
#include <understudy/code_object.hpp>

#include "harness/formats/code_object/metadata.hpp"
#include "harness/formats/code_object/reader.hpp"
#include "harness/formats/code_object/target.hpp"
#include "tests/mocks/hip/damage.hpp"

namespace understudy::code_object {
namespace {

using ::testing::ElementsAre;

CodeObject sample(const std::string& target) {
  return {.target = target,
          .kernels = {{.name = "fill",
                       .arguments = packed_arguments({8, 1, 4}),
                       .max_block_threads = 256,
                       .shared_bytes = 512,
                       .needs_whole_blocks = true},
                      {.name = "idle"}},
          .globals = {{"seed", 2, {std::byte{1}, std::byte{2}}}, {"table", 1ULL << 33}}};
}

TEST(Writer, ArgumentsGetTheirNaturalAlignment) {
  EXPECT_THAT(packed_arguments({1, 8, 2, 12}),
              ElementsAre(Argument{0, 1}, Argument{8, 8}, Argument{16, 2}, Argument{20, 12}));
}

TEST(Reader, AnElfReadsBackAsItWasWritten) {
  EXPECT_TRUE(read_elf(write_elf(sample("gfx942"))) == sample("gfx942"));
}

TEST(Reader, TakesNumbersAsKeysOfEntriesThatItDoesNotKnow) {
  std::vector<std::uint8_t> note = encode_metadata(sample("gfx90a"));
  ++note[0];  // the map has one more entry, "x": {3: 32}
  note.insert(note.end(), {0xa1, 'x', 0x81, 3, 32});
  CodeObject object;
  decode_metadata(std::as_bytes(std::span(note)), object);
  EXPECT_TRUE(object.kernels == sample("gfx90a").kernels);
}

TEST(Reader, WhatFollowsAnImageIsIgnored) {
  auto image = write_elf(sample("gfx942"));
  image.resize(image.size() + 999, std::byte{0xff});
  EXPECT_TRUE(read_elf(image) == sample("gfx942"));
}

TEST(Reader, ABundleGivesTheCodeForTheDevice) {
  const auto bundle = write_bundle({sample("gfx11-generic"), sample("gfx1100"),
                                    sample("gfx90a:xnack+"), sample("gfx90a:xnack-")});
  EXPECT_EQ(select_code(bundle, "gfx90a:sramecc+:xnack-").code->target, "gfx90a:xnack-");
  EXPECT_EQ(select_code(bundle, "gfx1100").code->target, "gfx1100");
  EXPECT_EQ(select_code(bundle, "gfx1103").code->target, "gfx11-generic");
  const Selection none = select_code(bundle, "gfx942");
  EXPECT_FALSE(none.code);
  EXPECT_EQ(none.targets.size(), 4U);
}

TEST(Reader, TheFirstVersionOfCompressionIsRead) {
  const auto bundle = write_bundle({sample("gfx90a")});
  const auto bundle_bytes = static_cast<std::uint32_t>(bundle.size());
  constexpr std::size_t header_bytes = 20;
  uLongf room = compressBound(bundle_bytes);
  std::vector<std::byte> image(header_bytes + room);
  std::memcpy(image.data(), "CCOB\1\0\0\0", 8);  // version 1, zlib
  std::memcpy(image.data() + 8, &bundle_bytes, 4);
  ASSERT_EQ(compress(reinterpret_cast<Bytef*>(image.data() + header_bytes), &room,
                     reinterpret_cast<const Bytef*>(bundle.data()), bundle_bytes),
            Z_OK);
  EXPECT_TRUE(select_code(image, "gfx90a").code == sample("gfx90a"));
  expect_damage_is_survived(image);
}

TEST(Reader, AnElfForAnotherKindOfProcessorIsRefused) {
  auto image = write_elf(sample("gfx90a"));
  image[offsetof(Elf64_Ehdr, e_machine)] = std::byte{EM_X86_64};
  EXPECT_THROW(read_elf(image), Malformed);
}

TEST(Reader, DamagedImagesAreSurvived) {
  expect_damage_is_survived(write_elf(sample("gfx90a")));
  expect_damage_is_survived(write_bundle({sample("gfx90a")}));
}

TEST(Reader, MetadataCannotExhaustTheStackOrTheHeap) {
  CodeObject object;
  const std::vector lists_in_lists(1 << 20, std::byte{0x91});
  EXPECT_THROW(decode_metadata(lists_in_lists, object), Malformed);
  std::vector endless_list(5, std::byte{0xff});
  endless_list[0] = std::byte{0xdd};
  EXPECT_THROW(decode_metadata(endless_list, object), Malformed);
}

TEST(Target, AFeatureThatTheCodeNamesMustMatch) {
  const char* const device = "gfx90a:sramecc+:xnack-";
  for (const char* code : {"gfx90a", "gfx90a:xnack-", "gfx90a:sramecc+", device}) {
    EXPECT_TRUE(runs_on(code, device)) << code;
  }
  for (const char* code : {"gfx90a:xnack+", "gfx90a:sramecc-:xnack-", "gfx908", "gfx90", "",
                           "gfx9-generic", "gfx90a:"}) {
    EXPECT_FALSE(runs_on(code, device)) << code;
  }
}

}  // namespace
}  // namespace understudy::code_object
