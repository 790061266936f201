#include "harness/runner/isolation/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace understudy::isolation {

using Length = std::uint32_t;

std::string pack(std::span<const std::string> fields) {
  std::string bytes;
  for (const std::string& field : fields) {
    const Length length = field.size();
    bytes.append(reinterpret_cast<const char*>(&length), sizeof length).append(field);
  }
  return bytes;
}

Message unpack(std::string_view bytes) {
  Message fields;
  while (bytes.size() >= sizeof(Length)) {
    Length length = 0;
    std::memcpy(&length, bytes.data(), sizeof length);
    bytes.remove_prefix(sizeof length);
    if (length > bytes.size()) break;
    fields.emplace_back(bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
  return fields;
}

std::pair<Channel, Channel> Channel::connected_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket pair");
  return {Channel(Descriptor(ends[0])), Channel(Descriptor(ends[1]))};
}

bool Channel::send(const Message& message) {
  const std::string bytes = pack(std::array{pack(message)});
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(::send(descriptor(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent <= 0) return false;
    rest.remove_prefix(sent);
  }
  return true;
}

std::optional<Message> Channel::receive() {
  Length length = 0;
  if (!receive_exactly(reinterpret_cast<char*>(&length), sizeof length)) return std::nullopt;
  std::string bytes(length, '\0');
  if (!receive_exactly(bytes.data(), length)) return std::nullopt;
  return unpack(bytes);
}

bool Channel::receive_exactly(char* into, std::size_t size_bytes) {
  for (std::size_t done = 0; done < size_bytes;) {
    const ssize_t received = TEMP_FAILURE_RETRY(read(descriptor(), into + done, size_bytes - done));
    if (received <= 0) return false;
    done += received;
  }
  return true;
}

}  // namespace understudy::isolation
