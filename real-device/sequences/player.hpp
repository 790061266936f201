#pragma once

// Plays one random sequence of HIP calls, and writes down every answer. A step is a number, from
// which all its choices follow. It makes what it needs and orders its work after earlier work on
// the same memory, so any steps in any order are a legal program, but for calls that must be
// refused.

#include <fmt/format.h>
#include <hip/hip_runtime_api.h>

#include <array>
#include <cstdint>
#include <optional>
#include <ostream>
#include <random>
#include <span>
#include <string>
#include <tuple>
#include <utility>

namespace understudy::sequences {

enum class Kind : std::uint8_t { device, pinned, managed, registered, pool, pageable };

struct Stream {
  std::string name;
  hipStream_t handle = nullptr;
  int device = 0;
};

struct Event {
  std::string name;
  hipEvent_t handle;
  bool is_timed;
  bool is_recorded = false;
};

struct Buffer {
  [[nodiscard]] const char* kind_name() const;
  [[nodiscard]] bool is_on_host() const {
    return kind == Kind::pinned || kind == Kind::registered || kind == Kind::pageable;
  }

  std::string name;
  Kind kind;
  std::size_t size_bytes;
  int device;
  std::byte* start = nullptr;
  std::optional<Stream> user;  // which may still have work on it
};

/// Ends a sequence in which something that had to work did not. Its answer has been written.
struct Stuck {};

class Player {
 public:
  using Step = void (*)(Player&);

  // NOLINTNEXTLINE(bugprone-random-generator-seed): each step seeds it
  explicit Player(std::ostream& answers) : answers_(answers) {}

  /// Writes lines of a key, an answer and the call, with tabs between, and then an empty line.
  void play(std::span<const std::uint64_t> steps);

  std::size_t below(std::size_t count) { return random_() % count; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  /// `key` names the kind of call, as a declared difference does. `call` shows it to a reader.
  void note(const std::string& key, const std::string& call, const std::string& answer);
  bool note(const std::string& key, const std::string& call, hipError_t status);
  /// For one whose key says it all.
  bool note(const std::string& key, hipError_t status) { return note(key, key, status); }
  /// Throws Stuck unless it succeeded.
  void must(const std::string& call, hipError_t status);

  /// Each is one of a few, and is made if need be. A stream may be the null stream.
  Buffer& buffer();
  Stream stream();
  Event& event();
  [[nodiscard]] Stream null_stream() const { return {"null", nullptr, device}; }

  /// Orders what `stream` does next after all earlier work on the buffer.
  void use(Buffer& buffer, const Stream& stream);
  void wait_for(Buffer& buffer);
  void wait_for_all();
  void note_content(Buffer& buffer);

  /// `is_freed`: a call of the step's own has given its memory back.
  void release(Buffer& buffer, bool is_freed = false);
  void release(const Stream& stream);
  void release(Event& event);

  int device = 0;
  int device_count = 0;

 private:
  void allocate(Buffer& buffer);
  void finish();

  std::minstd_rand random_;
  std::ostream& answers_;
  std::array<std::optional<Buffer>, 4> buffers_;
  std::array<std::optional<Stream>, 3> streams_;
  std::array<std::optional<Event>, 3> events_;
};

std::span<const Player::Step> memory_steps();
std::span<const Player::Step> transfer_steps();
std::span<const Player::Step> stream_steps();

}  // namespace understudy::sequences
