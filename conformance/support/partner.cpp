#include "conformance/support/partner.hpp"

#include <gtest/gtest-spi.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "conformance/support/devices.hpp"

namespace understudy::conformance {
namespace {

constexpr std::string_view partner_option = "--partner";

/// The first byte of a message.
enum class Tag : char { data = 'd', failure = 'f' };

std::string loaded_subject;

auto& roles() {
  static std::map<std::string, void (*)(const Channel&)> by_name;
  return by_name;
}

void send_tagged(const MessageSocket& socket, Tag tag, std::string_view text) {
  socket.send(static_cast<char>(tag) + std::string(text));
}

/// The next data; nothing at the end of the stream.
std::optional<std::string> receive_data(const MessageSocket& socket) {
  const std::string tagged = socket.receive().value_or("");
  if (tagged.empty()) return std::nullopt;
  const auto tag = static_cast<Tag>(tagged.front());
  std::string message = tagged.substr(1);
  if (tag == Tag::failure) cases::abandon("in the partner process: " + message);
  return message;
}

std::vector<std::string> environment_with(const Environment& variables) {
  std::vector<std::string> entries = current_environment();
  std::erase_if(entries, [&](const std::string& entry) {
    return variables.contains(entry.substr(0, entry.find('=')));
  });
  for (const auto& [name, value] : variables) entries.emplace_back(name).append("=").append(value);
  return entries;
}

int play_role(const cases::Suite& suite, const std::string& name, const std::string& subject) {
  testing::TestPartResultArray results;
  const MessageSocket to_case(STDIN_FILENO);
  {
    const testing::ScopedFakeTestPartResultReporter collect(
        testing::ScopedFakeTestPartResultReporter::INTERCEPT_ALL_THREADS, &results);
    try {
      if (suite.load_subject) suite.load_subject(subject);
      roles().at(name)(Channel(to_case));
    } catch (const std::exception& error) {
      if (results.size() == 0) ADD_FAILURE() << error.what();
    }
  }
  if (results.size() == 0) return 0;
  send_tagged(to_case, Tag::failure, results.GetTestPartResult(0).message());
  return 1;
}

const Role lists_devices("lists-devices", [](const Channel& to_case) {
  to_case.send(device_count());
  for (int device = 0; device < device_count(); ++device) {
    to_case.send_text(device_identity(device));
  }
});

}  // namespace

void Channel::send_text(std::string_view text) const { send_tagged(socket_, Tag::data, text); }

std::string Channel::receive_text() const {
  std::optional<std::string> text = receive_data(socket_);
  if (!text) cases::abandon("the other process ended before it answered");
  return *text;
}

std::string Channel::receive_exactly(std::size_t size_bytes) const {
  std::string bytes = receive_text();
  if (bytes.size() != size_bytes) cases::abandon("the other process sent another message");
  return bytes;
}

Role::Role(const char* role_name, void (*play)(const Channel&)) : name(role_name) {
  roles()[name] = play;
}

Partner::Partner(const Role& role, const Environment& variables) try
    : ChildProcess({std::filesystem::read_symlink("/proc/self/exe"), std::string(partner_option),
                    role.name, loaded_subject},
                   environment_with(variables)),
      Channel(socket) {
} catch (const InputError& error) {
  cases::abandon(error.what());
}

void Partner::finish() {
  shutdown(socket.number(), SHUT_WR);
  if (receive_data(socket)) cases::abandon("the partner process had more to say");
  const int status = wait();
  if (WIFSIGNALED(status)) {
    cases::abandon(std::string("the partner process was killed: ") + strsignal(WTERMSIG(status)));
  }
  if (status != 0) {
    cases::abandon("the partner process exited with " + std::to_string(WEXITSTATUS(status)));
  }
}

std::vector<int> devices_seen_with(const Environment& variables) {
  Partner partner(lists_devices, variables);
  std::vector<int> devices(partner.receive<int>());
  for (int& device : devices) device = device_with(partner.receive_text());
  partner.finish();
  return devices;
}

int run_suite_or_partner(int argc, char** argv, const cases::Suite& suite) {
  if (argc == 4 && argv[1] == partner_option) return play_role(suite, argv[2], argv[3]);
  cases::Suite remembering = suite;
  if (suite.load_subject) {
    remembering.load_subject = [&](const std::string& subject) {
      loaded_subject = subject;
      suite.load_subject(subject);
    };
  }
  return cases::run_suite(argc, argv, remembering);
}

}  // namespace understudy::conformance
