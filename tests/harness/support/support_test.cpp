#include <gmock/gmock.h>

#include <understudy/input_error.hpp>

#include "harness/formats/suppressions.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"
#include "tests/harness/test_folder.hpp"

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
  TestFolder folder;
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

TEST(Files, TomlReadsTheSameWithWindowsLineEndsAndAUtf8Mark) {
  TestFolder folder;
  for (const std::string_view bytes :
       {"format = 1\n[suppress]\nrule = 'race'\nreason = '''a\nb'''"sv,
        "format = 1\r\n[suppress]\r\nrule = 'race'\r\nreason = '''a\r\nb'''\r\n"sv,
        "\xef\xbb\xbf"
        "format = 1\n[suppress]\nrule = 'race'\nreason = '''a\nb'''"sv}) {
    EXPECT_EQ(findings::load_suppressions(folder.write("file", bytes)).at(0).reason, "a\nb")
        << text::printable(bytes);
  }
}

TEST(Files, Utf16IsRefusedByName) {
  TestFolder folder;
  for (const std::string_view bytes : {"\xff\xfe\x61\0\r\0\n\0b\0"sv, "\xfe\xff\0a\0\n\0b"sv}) {
    EXPECT_THAT([&] { files::read_text(folder.write("file", bytes)); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("file is in UTF-16")));
  }
}

TEST(Files, WhatCannotBeReadOrWrittenIsAnInputError) {
  TestFolder folder;
  EXPECT_THROW(files::read_text(folder.path() / "absent"), InputError);
  EXPECT_THROW(files::read_text(folder.path()), InputError);
  EXPECT_THROW(files::write_atomically(folder.path() / "absent" / "file", "x"), InputError);
  EXPECT_THROW(files::write_atomically("/dev/full", "x"), InputError);
}

TEST(Files, RewritingKeepsALinkAndThePermissions) {
  TestFolder folder;
  const std::filesystem::path file = folder.write("file", "old");
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
  std::filesystem::create_symlink(file, folder.path() / "link");
  files::write_atomically(folder.path() / "link", "new");
  EXPECT_EQ(files::read_text(file), "new");
  EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms::owner_all);
}

std::string repeated(std::string_view piece, int times) {
  std::string whole;
  for (int count = 0; count < times; ++count) whole += piece;
  return whole;
}

std::string refusal_of(const std::string& toml) {
  try {
    findings::parse_suppressions("format = 1\n" + toml, "deep.toml");
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(TomlFiles, DeepNestingIsRefusedWithItsLine) {
  const std::string key = repeated("a.", 50'000) + "a";
  for (const std::string& toml :
       {key + " = 1", "[" + key + "]", "[[" + key + "]]", "x = [{" + key + " = 1}]",
        repeated(R"("=" . '#' . )", 50'000) + "a = 1", "x = " + repeated("[", 50'000),
        "x = " + repeated("{a.a.a = [", 50'000)}) {
    EXPECT_EQ(refusal_of(toml), "deep.toml:2: keys or values are nested more than 16 deep")
        << toml.substr(0, 20);
  }
}

TEST(TomlFiles, NoStringOrCommentHidesTheNestingAfterIt) {
  const std::string rest = ", " + repeated("a.", 50'000) + "a = 1}";
  for (const std::string value :
       {R"("")", R"("\"")", R"("\\")", R"('\')", R"('"')", R"("#")", R"("""a"""")",
        R"("""\"""a""")", R"('''a''''')", R"('''\''')", R"("""""")"}) {
    EXPECT_EQ(refusal_of(("# it's\nx = {y = " + value).append(rest)),
              "deep.toml:3: keys or values are nested more than 16 deep")
        << value;
  }
}

TEST(TomlFiles, DotsAndBracketsThatNestNothingAreAllowed) {
  const std::string noise = repeated(".[{", 1000);
  const std::string reasons[] = {'"' + noise + "\\\"" + noise + '"', "'" + noise + "' # " + noise,
                                 "\"\"\"\n\"\"" + noise + "\\\n" + noise + R"("""")",
                                 "'''\n'" + noise + "'''"};
  for (const std::string& reason : reasons) {
    EXPECT_EQ(refusal_of(repeated(
                  "[[suppress]]\nrule = 'race'\nfunction = '*'\nreason = " + reason + "\n", 20)),
              "");
  }
  const std::string numbers = "x = [" + repeated("1.5, [2.5], ", 100) + "]";
  EXPECT_TRUE(refusal_of(numbers).starts_with("deep.toml:2: unknown key")) << refusal_of(numbers);
}

TEST(TomlFiles, AnOpenStringIsNotTakenForNesting) {
  const std::string refusal = refusal_of("x = \"open\ny = \"" + repeated(".", 100) + "\"");
  EXPECT_TRUE(refusal.starts_with("deep.toml:2: Error while parsing string")) << refusal;
}

}  // namespace
}  // namespace understudy
