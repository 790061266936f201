#include <gtest/gtest.h>

#include "harness/support/files.hpp"
#include "harness/support/input_error.hpp"
#include "harness/support/text.hpp"
#include "tests/harness/scratch_folder.hpp"

namespace understudy {
namespace {

using namespace std::string_view_literals;

TEST(Text, NearestPrefersACompletionThenFewEdits) {
  const std::vector<std::string> names{"mi100", "mi300x-node", "pair"};
  EXPECT_EQ(text::nearest("MI300", names), "mi300x-node");
  EXPECT_EQ(text::nearest("piar", names), "pair");
  EXPECT_EQ(text::nearest("pair", {}), "");
}

TEST(Text, AShellReadsQuotedWordsBack) {
  EXPECT_EQ(text::shell_quoted("ur.p2p.Enables"), "ur.p2p.Enables");
  ScratchFolder folder;
  for (const std::string word : {"", "a b", "it's", "$(exit) `x` * ~ \\ \"", "two\nlines"}) {
    const std::string command = "printf %s " + text::shell_quoted(word) + " >" +
                                text::shell_quoted((folder.path() / "word").string());
    ASSERT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor)
    EXPECT_EQ(files::read_text(folder.path() / "word"), word);
  }
}

TEST(Text, PrintableKeepsUtf8AndEscapesTheRest) {
  EXPECT_EQ(text::printable("gr\u00fc\u00df \U0001F600\t\n"), "gr\u00fc\u00df \U0001F600\t\n");
  EXPECT_EQ(text::printable("\0\x1b\x7f"sv), R"(\x00\x1b\x7f)");
  EXPECT_EQ(text::printable("\xc3"), R"(\xc3)") << "cut short";
  EXPECT_EQ(text::printable("\xc0\x80"), R"(\xc0\x80)") << "overlong";
  EXPECT_EQ(text::printable("\xc2\x9b"), R"(\xc2\x9b)") << "a terminal's control";
  EXPECT_EQ(text::printable("\xed\xa0\x80"), R"(\xed\xa0\x80)") << "a surrogate";
  EXPECT_EQ(text::printable("\xef\xbf\xbf"), R"(\xef\xbf\xbf)") << "not allowed in XML";
}

TEST(Files, TextReadsTheSameHoweverItWasSaved) {
  ScratchFolder folder;
  for (const std::string_view bytes : {"a\nb"sv, "a\r\nb"sv, "a\rb"sv, "\xef\xbb\xbf\x61\nb"sv,
                                       "\xff\xfe\x61\0\r\0\n\0b\0"sv, "\xfe\xff\0a\0\n\0b"sv}) {
    EXPECT_EQ(files::read_text(folder.write("file", bytes)), "a\nb") << text::printable(bytes);
  }
}

TEST(Files, WhatCannotBeReadOrWrittenIsAnInputError) {
  ScratchFolder folder;
  EXPECT_THROW(files::read_text(folder.path() / "absent"), InputError);
  EXPECT_THROW(files::read_text(folder.path()), InputError);
  EXPECT_THROW(files::read_text(folder.write("odd", "\xff\xfe\x61")), InputError);
  EXPECT_THROW(files::write_atomically(folder.path() / "absent" / "file", "x"), InputError);
  EXPECT_THROW(files::write_atomically("/dev/full", "x"), InputError);
}

TEST(Files, RewritingKeepsALinkAndThePermissions) {
  ScratchFolder folder;
  const std::filesystem::path file = folder.write("file", "old");
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
  std::filesystem::create_symlink(file, folder.path() / "link");
  files::write_atomically(folder.path() / "link", "new");
  EXPECT_EQ(files::read_text(file), "new");
  EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms::owner_all);
}

}  // namespace
}  // namespace understudy
