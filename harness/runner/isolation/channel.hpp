#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/runner/isolation/posix.hpp"

namespace understudy::isolation {

/// Fields of any bytes.
using Message = std::vector<std::string>;

std::string pack(std::span<const std::string> fields);
/// Stops at the first field that is cut short.
Message unpack(std::string_view bytes);

/// One end of a connection between two of our processes. Each also learns from it that the other
/// has gone, however it went.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}
  static std::pair<Channel, Channel> connected_pair();

  /// False, or nothing, once the other end has gone.
  bool send(const Message& message);
  std::optional<Message> receive();

  [[nodiscard]] int descriptor() const { return socket_.number(); }
  void close() { socket_.close(); }

 private:
  bool receive_exactly(char* into, std::size_t size_bytes);

  Descriptor socket_;
};

}  // namespace understudy::isolation
