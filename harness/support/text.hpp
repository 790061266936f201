#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::text {

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// The parts between separators; none for empty text.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Each run of letters, digits and underscores.
std::vector<std::string_view> identifiers(std::string_view text);
/// Whether the word is named as the functions of UR, HIP and MPL are.
bool is_api_function(std::string_view word);

/// Eight hexadecimal digits, the same in every release.
std::string checksum(std::string_view bytes);

/// `*`, `?` and `[...]`, as in a shell.
bool matches_glob(const std::string& pattern, const std::string& text);
/// A name also matches itself, whatever characters it has.
bool matches_any(std::span<const std::string> patterns, const std::string& text);

/// At most `size_bytes` of it, cut between characters, and "..." if there was more.
std::string shortened(std::string_view text, std::size_t size_bytes);

/// The candidate that takes the fewest edits to reach, ignoring case; "" if there are none.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

/// As one word of a POSIX shell command.
std::string shell_quoted(std::string_view word);

/// Valid UTF-8 with no control characters but newline and tab; other bytes become "\x1b".
std::string printable(std::string_view bytes);

}  // namespace understudy::text
