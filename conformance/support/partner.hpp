#pragma once

// A second real process, for IPC and for what a runtime reads only once, at its start.

#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <understudy/case.hpp>
#include <understudy/child_process.hpp>
#include <vector>

namespace understudy::conformance {

/// Typed messages between a case and its partner.
class Channel {
 public:
  explicit Channel(const MessageSocket& socket) : socket_(socket) {}

  void send_text(std::string_view text) const;
  /// Leaves the case if the other side has failed or gone.
  [[nodiscard]] std::string receive_text() const;

  template <class T>
  void send(const T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    send_text({reinterpret_cast<const char*>(&value), sizeof value});
  }

  template <class T>
  [[nodiscard]] T receive() const {
    T value;
    std::memcpy(&value, receive_exactly(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  [[nodiscard]] std::string receive_exactly(std::size_t size_bytes) const;

  const MessageSocket& socket_;
};

/// What a partner does. Define it at namespace scope, where the partner process finds it by name.
/// A failed assertion in it fails the case.
struct Role {
  Role(const char* role_name, void (*play)(const Channel& to_case));
  const char* name;
};

using Environment = std::map<std::string, std::string>;

/// When it ends, so does its input, which makes it stop and release what it holds.
class Partner : private ChildProcess, public Channel {
 public:
  /// The suite's own program, with these variables added to the environment.
  explicit Partner(const Role& role, const Environment& variables = {});

  /// Waits for its end, and leaves the case if it failed.
  void finish();
};

/// Our ordinals for the devices that a process with these variables sees, in its order.
std::vector<int> devices_seen_with(const Environment& variables);

/// The main() of a suite that has partners. Each loads the same subject as its case.
int run_suite_or_partner(int argc, char** argv, const cases::Suite& suite);

}  // namespace understudy::conformance
