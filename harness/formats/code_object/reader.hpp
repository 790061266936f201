#pragma once

// An image's size is only in its headers, so every `image` here may run on past its real end.

#include <optional>
#include <understudy/code_object.hpp>

namespace understudy::code_object {

enum class Format : std::uint8_t { unknown, elf, bundle, compressed_bundle };

Format format_of(Bytes image);

/// Throws Malformed.
CodeObject read_elf(Bytes image);

/// The part of an ELF image that its headers account for. Throws Malformed.
Bytes whole_elf(Bytes image);
/// Of a file that `read_elf` has taken. Throws Malformed.
Image lay_out(std::span<char> file);

struct Selection {
  std::optional<CodeObject> code;    // unset where none of it runs on the device
  std::vector<std::string> targets;  // all that the image has code for
  std::string file;                  // the ELF file of `code`
};

/// From an image of any format, the code that suits the device best. Throws Malformed.
Selection select_code(Bytes image, std::string_view device_target);

}  // namespace understudy::code_object
