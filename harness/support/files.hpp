#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace understudy::files {

/// A file that a person saved, as UTF-8 with plain newlines, whatever its byte-order mark and line
/// endings. Throws InputError.
std::string read_text(const std::filesystem::path& file);

/// The first few thousand bytes of a regular file; empty for anything else.
std::string start_of(const std::filesystem::path& file);

/// Whether the name stands for one of our descriptors, as /dev/stdout does.
bool is_stream(const std::filesystem::path& file);

/// Throws InputError for a file that is marked read-only, also for root.
void require_writable(const std::filesystem::path& file);

/// Replaces the file in one step, so a reader never sees half of it. It keeps its mode, owner and
/// links. Throws InputError.
void write_atomically(const std::filesystem::path& file, std::string_view content);

/// Opens the file anew each time, since a program may close our descriptors. False on failure.
bool append(const std::filesystem::path& file, std::string_view content);

}  // namespace understudy::files
