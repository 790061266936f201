#include "adapters/mpl/hip/machine_listing.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <string_view>

namespace understudy::adapters::mpl {
namespace {

std::string lister_program() {
  Dl_info library{};
  require(dladdr(reinterpret_cast<void*>(&list_whole_machine), &library) != 0);
  return std::filesystem::path(library.dli_fname).parent_path() /
         "../libexec/understudy/mpl-list-devices";
}

std::vector<char*> environment_that_hides_nothing() {
  std::vector<char*> entries;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    if (!text.substr(0, text.find('=')).ends_with("_VISIBLE_DEVICES")) entries.push_back(*entry);
  }
  entries.push_back(nullptr);
  return entries;
}

std::string read_to_end(int descriptor) {
  std::string text;
  std::array<char, 4096> block{};
  while (const ssize_t size = read(descriptor, block.data(), block.size())) {
    if (size < 0 && errno != EINTR) break;
    if (size > 0) text.append(block.data(), size);
  }
  return text;
}

/// Empty if it cannot be started. posix_spawn, because fork is unsafe beside pinned network memory.
std::string output_of(std::string program) {
  const std::vector<char*> environment = environment_that_hides_nothing();
  char* const arguments[] = {program.data(), nullptr};
  int ends[2];
  require(pipe2(ends, O_CLOEXEC) == 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t process = 0;
  const int error =
      posix_spawn(&process, program.c_str(), &actions, nullptr, arguments, environment.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output = read_to_end(ends[0]);
  close(ends[0]);
  while (error == 0 && waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
  }
  return output;
}

}  // namespace

std::vector<std::string> list_whole_machine() {
  std::istringstream words(output_of(lister_program()));
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace understudy::adapters::mpl
