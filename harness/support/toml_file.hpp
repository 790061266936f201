#pragma once

// What machine, expectation and suppression files have in common.

// toml++ asserts that a table's header is well formed before it checks that, and under NDEBUG it
// assumes so. With neither, it reports the error.
#define TOML_ASSERT(condition) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::toml_file {

/// Keys come back in lower case with `_` for `-`. A missing or newer `format` is refused, and so is
/// deep nesting. `source` names the text in errors. Like all here, it throws InputError as
/// "file:line: cause".
toml::table parse(std::string_view text, const std::string& source, int newest_format);

/// Of the comment or string that begins here, or else 1.
std::size_t token_length(std::string_view rest);

/// As a TOML string on one line.
std::string toml_string(std::string_view text);

[[noreturn]] void refuse(const toml::node& where, std::string_view cause);

/// Refuses any other key, and names the nearest.
void allow_only(const toml::table& table, std::initializer_list<std::string_view> keys);

std::optional<std::string> optional_text(const toml::table& table, std::string_view key);
std::string required_text(const toml::table& table, std::string_view key);

/// The `[[key]]` entries, or the one `[key]`.
std::vector<const toml::table*> tables(const toml::table& table, std::string_view key);

}  // namespace understudy::toml_file
