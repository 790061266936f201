#include "harness/runtime/death_tests.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <array>
#include <cstring>
#include <tuple>
#include <understudy/detail/test_glue.hpp>

#include "harness/formats/journal.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace understudy {
namespace findings::death_tests {
namespace {

using journal::keys::finding;
using journal::keys::taken;

// A journal in memory, by a name that also serves a child which runs the program anew.
constexpr const char* inbox_variable = "UNDERSTUDY_DEATH_TESTS";

bool (*is_in_child)() = nullptr;
int inbox = -1;

bool tell_parent(const char* key, std::string_view message) {
  return is_child() && understudy_append_note(text::variable(inbox_variable).c_str(), key,
                                              text::printable(message).c_str(), "", 0) == 0;
}

}  // namespace

bool is_child() { return is_in_child != nullptr && is_in_child(); }

// GoogleTest sends a death test's standard error to a file of this name.
bool is_under_any() {
  std::array<char, 512> path{};
  return is_child() || (readlink("/proc/self/fd/2", path.data(), path.size() - 1) > 0 &&
                        std::strstr(path.data(), "captured_stream.") != nullptr);
}

bool pass_on_failure(std::string_view message) { return tell_parent("failure", message); }

void pass_on_finding(std::string_view message) { tell_parent(finding, message); }

void withdraw_findings() { tell_parent(taken, ""); }

std::vector<std::string> take_from_children() {
  if (lseek(inbox, 0, SEEK_END) <= 0) return {};
  std::vector<journal::Note> left;
  for (const journal::Note& note :
       journal::parse_notes(files::read_text(fmt::format("/proc/self/fd/{}", inbox)))) {
    if (note.key != taken) {
      left.push_back(note);
    } else {
      std::erase_if(left,
                    [&](const auto& each) { return each.pid == note.pid && each.key == finding; });
    }
  }
  std::ignore = ftruncate(inbox, 0);
  return each_as(left,
                 [](const journal::Note& note) { return note.value + "\n(in a death test)"; });
}

}  // namespace findings::death_tests

void detail::hear_from_death_tests() {
  using namespace findings::death_tests;
  inbox = memfd_create("understudy-death-tests", MFD_CLOEXEC);
  setenv(inbox_variable, fmt::format("/proc/{}/fd/{}", getpid(), inbox).c_str(), 1);
}

void detail::recognise_death_tests_by(bool (*is_child)()) {
  findings::death_tests::is_in_child = is_child;
}

}  // namespace understudy
