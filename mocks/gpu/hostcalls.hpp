#pragma once

// How a kernel asks the host to print, or for memory.

#include <map>
#include <span>
#include <vector>

#include "mocks/gpu/environment.hpp"

namespace understudy::mocks::gpu {

class Hostcalls {
 public:
  explicit Hostcalls(Environment& environment);

  /// What the kernel sees at `hostcall_address`.
  std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(words_)); }
  /// Answers the packets that are ready. True if there were any. Throws Problem.
  bool serve();

 private:
  void continue_message(std::span<u64, 8> payload);

  Environment& environment_;
  std::vector<u64> words_;
  std::map<u64, std::vector<u64>> messages_;  // that have begun and not ended
  u64 last_message_ = 0;
};

/// What kernels that were compiled with -mprintf-kind=buffered print into.
class PrintfBuffer {
 public:
  PrintfBuffer();

  /// What the kernel sees at `printf_buffer_address`.
  std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(words_)); }
  /// When the kernel has ended. `formats` may be null.
  void print(Environment& environment, const std::map<u64, std::string>* formats) const;

 private:
  std::vector<u32> words_;  // how many bytes are used, how many there are, and the messages
};

/// A message is the format and then the arguments, each a word or a string padded to words.
std::string format_message(std::span<const u64> message);

}  // namespace understudy::mocks::gpu
