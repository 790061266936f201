#include "harness/runtime/journal.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <mutex>
#include <set>
#include <utility>

#include "harness/runtime/cannot_run.hpp"
#include "harness/runtime/settings.hpp"
#include "harness/support/fork_safety.hpp"
#include "harness/support/immortal.hpp"
#include "harness/support/thread_id.hpp"

namespace understudy::journal {

extern const UnderstudyTestPosition outside_any_test;
const UnderstudyTestPosition outside_any_test = {};

bool take_no_events(int /*descriptor*/, const void* /*bytes*/, std::size_t /*size*/) {
  return false;
}

namespace {

// Looked up at load, since a later caller may hold locks that the dynamic loader waits for.
const auto* const test_position = static_cast<const UnderstudyTestPosition*>(
    dlsym(RTLD_DEFAULT, UNDERSTUDY_TEST_POSITION_SYMBOL));

const auto events_taker =
    reinterpret_cast<decltype(&take_no_events)>(dlsym(RTLD_DEFAULT, UNDERSTUDY_TEST_EVENTS_SYMBOL));

constinit ForkSafeMutex journal_mutex;
pid_t named_process = 0;

}  // namespace

bool note(const char* key, const std::string& value, std::string_view detail) {
  const char* file = process_settings().journal_file.c_str();
  if (*file == '\0') return false;
  const std::scoped_lock lock(journal_mutex);
  int error = 0;
  if (const pid_t self = getpid(); std::exchange(named_process, self) != self) {
    error = understudy_append_note(file, keys::process, process_name().c_str(), "", 0);
  }
  if (error == 0)
    error = understudy_append_note(file, key, value.c_str(), detail.data(), detail.size());
  // A finding that is lost would turn the run green.
  if (error != 0 && error != ENOENT) {
    cannot_run(fmt::format("cannot write {}: {}", file, strerror(error)));
  }
  return error == 0;
}

void notice(std::string_view kind, std::string_view message) {
  std::unique_lock lock(journal_mutex);
  auto& given = immortal<std::set<std::string, std::less<>>>();
  if (given.contains(kind)) return;
  given.emplace(kind);
  lock.unlock();
  note(keys::notice, std::string(kind), message);
}

bool take_test_events(int descriptor, const void* bytes, std::size_t size) {
  return events_taker != nullptr && events_taker(descriptor, bytes, size);
}

Context current_context() {
  thread_local const bool is_off_main_thread = this_thread_id() != getpid();
  if (test_position == nullptr) return {{}, is_off_main_thread};
  return {{test_position->pid, __atomic_load_n(&test_position->events, __ATOMIC_RELAXED)},
          is_off_main_thread};
}

std::string process_name() {
  // Slurm gives a batch script an id too, but only srun starts the tasks of a step.
  const char* const slurm = std::getenv("SLURM_STEP_NUM_TASKS") != nullptr ? "SLURM_PROCID" : "";
  for (const char* variable : {"PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK", slurm}) {
    if (const char* rank = std::getenv(variable)) {
      return fmt::format("{} (rank {})", program_invocation_short_name, rank);
    }
  }
  return program_invocation_short_name;
}

}  // namespace understudy::journal
