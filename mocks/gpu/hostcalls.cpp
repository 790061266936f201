// Evidence: clr 6.3, devhostcall.cpp, devhcmessages.cpp and devhcprintf.cpp; rocprintf.cpp. The
// kernel may have written anything into the buffer, so no number in it is trusted.

#include "mocks/gpu/hostcalls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "mocks/gpu/launch.hpp"

namespace understudy::mocks::gpu {
namespace {

// The buffer, in words. A packet's header is its link, its lanes, and its service beside its flag.
enum : u8 { headers_word, payloads_word, doorbell_word, free_word, ready_word, index_mask_word };
constexpr u64 packets = 32;  // a wave's is answered as soon as it waits
constexpr u64 signal_start = 8;
constexpr u64 headers_start = 16;
constexpr u64 header_words = 3;
constexpr u64 payloads_start = headers_start + packets * header_words;
constexpr u64 lane_words = 8;

constexpr u32 printf_service = 2;
constexpr u32 memory_service = 3;
constexpr std::size_t longest_message_words = 1 << 20;
constexpr std::size_t most_open_messages = 1 << 16;
constexpr int widest_field = 1 << 16;

class Message {
 public:
  explicit Message(std::span<const u64> words) : rest_(words) {}

  [[nodiscard]] bool is_empty() const { return rest_.empty(); }
  u64 take_word() {
    if (rest_.empty()) return 0;
    return std::exchange(rest_, rest_.subspan(1)).front();
  }
  std::string take_text() {
    const std::string_view all(reinterpret_cast<const char*>(rest_.data()), rest_.size_bytes());
    std::string text(all.substr(0, all.find('\0')));
    rest_ = rest_.subspan(std::min(rest_.size(), text.size() / 8 + 1));
    return text;
  }

 private:
  std::span<const u64> rest_;
};

std::string printed(const std::string& conversion, auto value) {
  std::string text(std::max(0, std::snprintf(nullptr, 0, conversion.c_str(), value)), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

/// Makes a conversion of our own from the kernel's, so that the C library sees only what is safe.
std::string convert(std::string_view modifiers, char kind, Message& arguments) {
  std::string conversion = "%";
  std::string length;
  int number = 0;
  for (const char letter : modifiers) {
    number = letter >= '0' && letter <= '9' ? number * 10 + (letter - '0') : 0;
    if (number > widest_field) return "";
    if (letter == '*') {
      const int given =
          std::clamp(static_cast<int>(arguments.take_word()), -widest_field, widest_field);
      if (given < 0 && conversion.ends_with('.')) {
        conversion.pop_back();
      } else {
        conversion += std::to_string(given);
      }
    } else if (std::string_view("-+ #.0123456789").find(letter) != std::string_view::npos) {
      conversion += letter;
    } else if (letter == 'h') {
      length = length == "h" ? "hh" : "h";
    } else {
      length = "l";
    }
  }
  if (kind == 's') return printed(conversion + kind, arguments.take_text().c_str());
  const u64 word = arguments.take_word();
  if (kind == 'n') return "";
  if (kind == 'p') return printed(conversion + kind, reinterpret_cast<void*>(word));
  if (kind == 'c') return printed(conversion + kind, static_cast<int>(word));
  if (std::string_view("diouxX").find(kind) != std::string_view::npos)
    return printed(conversion + length + kind, word);
  return printed(conversion + kind, std::bit_cast<f64>(word));
}

}  // namespace

std::string format_message(std::span<const u64> message) {
  Message arguments(message);
  const std::string format = arguments.take_text();
  std::string text;
  for (std::size_t at = 0; at < format.size() && text.size() < longest_message_words * 8; ++at) {
    const bool is_escaped = format[at] == '%';
    if (is_escaped) ++at;
    if (!is_escaped || format[at] == '%') {
      text += format[at];
      continue;
    }
    const std::size_t end = format.find_first_of("diouxXfFeEgGaAcspn", at);
    if (end == std::string::npos || arguments.is_empty()) break;
    text += convert(std::string_view(format).substr(at, end - at), format[end], arguments);
    at = end;
  }
  return text;
}

PrintfBuffer::PrintfBuffer() : words_(1 << 20) { words_[1] = (words_.size() - 2) * sizeof(u32); }

// A message's first word has its size, whether a hash stands for its format, and its stream.
void PrintfBuffer::print(Environment& environment,
                         const std::map<u64, std::string>* formats) const {
  std::span<const u32> rest =
      std::span(words_).subspan(2, std::min<u64>(words_[0] / 4, words_.size() - 2));
  while (!rest.empty()) {
    const u32 size_words = rest[0] >> 4;
    if (size_words < 3 || size_words > rest.size()) return;
    std::vector<u64> message((size_words - 1) / 2);
    std::memcpy(message.data(), &rest[1], message.size() * sizeof(u64));
    if (has_bit(rest[0], 1)) {
      if (formats == nullptr || !formats->contains(message[0])) return;
      const std::string& format = formats->at(message[0]);
      message[0] = 0;
      message.insert(message.begin(), format.size() / sizeof(u64), 0);
      std::memcpy(message.data(), format.data(), format.size());
    }
    environment.print(format_message(message), has_bit(rest[0], 0));
    rest = rest.subspan(size_words);
  }
}

Hostcalls::Hostcalls(Environment& environment)
    : environment_(environment), words_(payloads_start + packets * lane_count * lane_words) {
  words_[headers_word] = hostcall_address + 8 * headers_start;
  words_[payloads_word] = hostcall_address + 8 * payloads_start;
  words_[doorbell_word] = hostcall_address + 8 * signal_start;
  words_[index_mask_word] = packets - 1;
  // A link is an index with a count above it, so that the first packet's is not 0.
  for (u64 packet = 0; packet < packets; ++packet)
    words_[headers_start + packet * header_words] =
        std::exchange(words_[free_word], packets + packet);
}

bool Hostcalls::serve() {
  u64 link = std::exchange(words_[ready_word], 0);
  const bool has_any = link != 0;
  for (u64 served = 0; link != 0 && served < packets; ++served) {
    const u64 packet = link % packets;
    u64* header = &words_[headers_start + packet * header_words];
    const u32 service = bits_at(header[2], 0, 32);
    if (service != printf_service && service != memory_service)
      throw Problem{Problem::unmodelled, {}, fmt::format("the hostcall service {}", service)};
    for_each_lane(header[1], [&](int lane) {
      const std::span<u64, lane_words> payload(
          &words_[payloads_start + (packet * lane_count + lane) * lane_words], lane_words);
      if (service == printf_service) return continue_message(payload);
      if (payload[0] != 0) return environment_.free(payload[0]);
      payload[0] = environment_.allocate(payload[1]);
    });
    header[2] &= ~(u64{1} << 32);
    link = header[0];
  }
  return has_any;
}

// The first word says whether the message begins and ends here, how many words follow, and its id.
void Hostcalls::continue_message(std::span<u64, 8> payload) {
  const u64 descriptor = payload[0];
  const u64 id = has_bit(descriptor, 0) ? ++last_message_ : descriptor >> 8;
  std::vector<u64>& message = messages_[id];
  if (message.size() > longest_message_words || messages_.size() > most_open_messages)
    throw Problem{Problem::fault, {}, "prints a message that never ends"};
  message.insert(message.end(), payload.begin() + 1,
                 payload.begin() + 1 + bits_at(descriptor, 5, 3));
  payload[0] = id << 8 | (descriptor & 0xfe);
  if (!has_bit(descriptor, 1)) return;
  const std::string text = message.empty() ? "" : format_message(std::span(message).subspan(1));
  environment_.print(text, !message.empty() && has_bit(message[0], 0));
  payload[0] = text.size();
  messages_.erase(id);
}

}  // namespace understudy::mocks::gpu
