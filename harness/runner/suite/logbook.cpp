#include "harness/runner/suite/logbook.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "harness/support/text.hpp"

namespace understudy::runner::logbook {
namespace {

constexpr std::size_t kept_calls = 12;
constexpr std::size_t record_bytes = std::size_t{16} << 20;
constexpr std::size_t longest_text_bytes = 8000;
// A case that fails without end must leave room to say how it ended.
constexpr std::size_t reserved_bytes = std::size_t{1} << 20;

struct Line {
  std::array<char, 240> letters;

  void set(std::size_t indent, std::string_view text) {
    constexpr std::string_view cut = "...";
    indent = std::min<std::size_t>(indent, 8);
    const std::size_t room = letters.size() - 1 - indent - cut.size();
    char* end = std::fill_n(letters.data(), indent, ' ');
    end += text.copy(end, room);
    if (text.size() > room) end += cut.copy(end, cut.size());
    *end = '\0';
  }

  [[nodiscard]] std::string text() const {
    return {letters.data(), strnlen(letters.data(), letters.size())};
  }
};

// A wild store of the subject may land here, so the runner trusts no size in it.
struct Shared {
  std::atomic<std::size_t> used_bytes;
  std::atomic<double> case_began_at;
  std::atomic<int> fatal_signal;
  std::atomic<bool> in_case;
  CallNumber calls;
  Line open_call;
  std::array<Line, kept_calls> lines;
  std::array<char, record_bytes> records;
};

Shared* shared = nullptr;
bool writing = false;

bool is_vital(Record::Kind kind) {
  using enum Record::Kind;
  return kind != failure && kind != observed && kind != reached && kind != refused_release &&
         kind != failed_release;
}

std::string last_calls() {
  std::string packed;
  const CallNumber end = shared->calls;
  for (CallNumber number = end - std::min<CallNumber>(end, kept_calls); number != end; ++number) {
    packed += pack({Record::Kind::call, shared->lines[number % kept_calls].text()});
  }
  return packed;
}

void append(std::string_view packed, std::size_t limit_bytes) {
  std::size_t at = shared->used_bytes;
  do {
    if (at > limit_bytes || packed.size() > limit_bytes - at) return;
  } while (!shared->used_bytes.compare_exchange_weak(at, at + packed.size()));
  packed.copy(shared->records.data() + at, packed.size());
}

void forget_calls() {
  shared->calls = 0;
  shared->open_call.set(0, "");
}

}  // namespace

void clear() {
  if (shared == nullptr) {
    void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    isolation::checked(memory == MAP_FAILED ? -1 : 0, "map memory");
    shared = static_cast<Shared*>(memory);
    pthread_atfork(nullptr, nullptr, [] { writing = false; });
  }
  // A thread that dies between reserving and writing must not bring an old record back.
  std::memset(shared->records.data(), 0, std::min(shared->used_bytes.exchange(0), record_bytes));
  shared->case_began_at = 0;
  shared->fatal_signal = 0;
  shared->in_case = false;
  forget_calls();
}

std::string records() {
  std::string packed(shared->records.data(), std::min(shared->used_bytes.load(), record_bytes));
  if (const int signal = shared->fatal_signal) {
    packed += pack({Record::Kind::fatal_signal, std::to_string(signal)});
  }
  if (shared->in_case || shared->fatal_signal != 0) {
    packed += pack({Record::Kind::open_call, shared->open_call.text()}) + last_calls();
  }
  return packed;
}

double case_began_at() { return shared->case_began_at; }

void start_writing() { writing = true; }

bool is_writing() { return writing; }

void write(const Record& record) {
  if (!writing) return;
  const std::size_t limit_bytes = record_bytes - (is_vital(record.kind) ? 0 : reserved_bytes);
  append(pack({record.kind, text::shortened(record.text, longest_text_bytes), record.detail}),
         limit_bytes);
}

void write_fatal_signal(int signal) {
  if (writing) shared->fatal_signal = signal;
}

void begin_case(const std::string& name) {
  if (!writing) return;
  write({Record::Kind::began, name});
  shared->case_began_at = isolation::now_seconds();
  shared->in_case = true;
}

void end_case() {
  if (!writing) return;
  const auto microseconds = static_cast<long>(1e6 * (isolation::now_seconds() - case_began_at()));
  write({Record::Kind::ended, std::to_string(microseconds)});
  shared->in_case = false;
}

CallNumber begin_call(unsigned depth, std::string_view text) {
  if (depth == 0) shared->open_call.set(0, text);
  shared->lines[shared->calls % kept_calls].set(std::size_t{2} * depth, text);
  return shared->calls++;
}

void end_call(CallNumber number, unsigned depth, std::string_view text) {
  if (depth == 0) shared->open_call.set(0, "");
  if (shared->calls - number > kept_calls) number = shared->calls++;
  shared->lines[number % kept_calls].set(std::size_t{2} * depth, text);
}

void keep_last_calls() {
  if (writing) append(last_calls(), record_bytes);
}

}  // namespace understudy::runner::logbook
