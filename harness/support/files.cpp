#include "harness/support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "harness/support/input_error.hpp"

namespace understudy::files {
namespace {

class Descriptor {
 public:
  Descriptor(const std::filesystem::path& file, int flags)
      : number_(open(file.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    const int cause = errno;
    if (number_ >= 0) close(number_);
    errno = cause;
  }

  [[nodiscard]] int number() const { return number_; }

  [[nodiscard]] bool write_all(std::string_view content) const {
    while (number_ >= 0 && !content.empty()) {
      const ssize_t written = write(number_, content.data(), content.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) content.remove_prefix(written);
    }
    return number_ >= 0;
  }

 private:
  int number_;
};

[[noreturn]] void refuse(std::string_view verb, const std::filesystem::path& file, int cause) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, file.string(), std::strerror(cause)));
}

std::string read_bytes(const std::filesystem::path& file) {
  // Far above any file of ours, and it ends a read of something endless, such as /dev/zero.
  constexpr std::size_t largest_bytes = std::size_t{1} << 30;
  const Descriptor input(file, O_RDONLY);
  if (input.number() < 0) refuse("read", file, errno);
  std::string bytes;
  char block[1 << 14];
  while (const ssize_t count = read(input.number(), block, sizeof block)) {
    if (count < 0 && errno != EINTR) refuse("read", file, errno);
    if (count > 0) bytes.append(block, count);
    if (bytes.size() > largest_bytes) refuse("read", file, EFBIG);
  }
  return bytes;
}

// Windows tools write UTF-16 when asked for "Unicode".
std::string from_utf16(std::string bytes, const std::filesystem::path& file) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) refuse("convert UTF-16 in", file, errno);
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) refuse("convert UTF-16 in", file, EILSEQ);
  text.resize(text.size() - out_left);
  return text;
}

std::string with_plain_newlines(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (!text.substr(index).starts_with("\r\n")) plain += text[index] == '\r' ? '\n' : text[index];
  }
  return plain;
}

}  // namespace

std::string read_text(const std::filesystem::path& file) {
  std::string text = read_bytes(file);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    text = from_utf16(std::move(text), file);
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return with_plain_newlines(text);
}

std::string start_of(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return "";
  std::string start(4096, '\0');
  start.resize(
      std::max<ssize_t>(0, read(Descriptor(file, O_RDONLY).number(), start.data(), start.size())));
  return start;
}

bool is_stream(const std::filesystem::path& file) {
  return file == "/dev/stdout" || file == "/dev/stderr" || file.parent_path() == "/dev/fd";
}

void require_writable(const std::filesystem::path& file) {
  struct stat old{};
  if (stat(file.c_str(), &old) != 0) return;
  if ((old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || access(file.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("cannot write {}: it is read-only", file.string()));
  }
}

void write_atomically(const std::filesystem::path& file, std::string_view content) {
  struct stat old{};
  const bool exists = stat(file.c_str(), &old) == 0;
  if (exists && (is_stream(file) || !S_ISREG(old.st_mode))) {
    // A device, a pipe, or the log that a stream leads to must not be replaced.
    if (!Descriptor(file, O_WRONLY | O_APPEND).write_all(content)) refuse("write", file, errno);
    return;
  }
  require_writable(file);
  const std::filesystem::path target = exists ? std::filesystem::canonical(file) : file;
  const std::string draft = fmt::format("{}.{}.tmp", target.string(), getpid());
  bool is_written = Descriptor(draft, O_WRONLY | O_CREAT | O_TRUNC).write_all(content);
  // Where a new file cannot take the old one's place unnoticed, the draft has shown that there is
  // room.
  const bool stays_in_place =
      exists && (old.st_nlink > 1 || chown(draft.c_str(), old.st_uid, old.st_gid) != 0);
  if (is_written && stays_in_place) {
    unlink(draft.c_str());
    is_written = Descriptor(target, O_WRONLY | O_TRUNC).write_all(content);
  } else if (is_written) {
    is_written = (!exists || chmod(draft.c_str(), old.st_mode) == 0) &&
                 rename(draft.c_str(), target.c_str()) == 0;
  }
  if (!is_written) {
    const int cause = errno;
    unlink(draft.c_str());
    refuse("write", file, cause);
  }
}

bool append(const std::filesystem::path& file, std::string_view content) {
  return Descriptor(file, O_WRONLY | O_CREAT | O_APPEND).write_all(content);
}

}  // namespace understudy::files
