// A process under test for settings_test.cpp. Its argument picks what it does.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string_view>

#include "harness/runtime/findings.hpp"
#include "harness/runtime/journal.hpp"
#include "harness/runtime/settings.hpp"
#include "harness/runtime/trace.hpp"
#include "tests/harness/runtime/toy_api.hpp"

namespace {

using namespace understudy;
using findings::Rule;

void add() {
  for (int call = 0, sum = 0; call < 4; ++call)
    journal::note("status", toyName(toyAdd(1, 1, &sum)));
}

void leak(Rule rule, int times) {
  while (times-- > 0) findings::raise(rule, "left alive");
}

void leak_and_fork() {
  std::atexit([] { leak(Rule::leak_event, 100); });
  leak(Rule::leak_memory, 1000);
  if (fork() == 0) {
    findings::raise(Rule::host_race, "in the child", {}, {}, CpuAccess::early_read);
    _exit(0);
  }
  wait(nullptr);
}

void take_one_and_die() {
  findings::raise(Rule::race, "dealt with");
  take_findings();
  closefrom(3);
  findings::raise(Rule::deadlock, "the last thing that it did");
  std::raise(SIGKILL);
}

void call_and_work() {
  ToyBox box = nullptr;
  toyBoxCreate("a\"\\\xff", 0, nullptr, &box);
  trace::work("belt#1", "toyTick()");
}

}  // namespace

int main(int /*argc*/, char** argv) {
  process_settings();
  const std::string_view scenario = argv[1];
  if (scenario == "add") add();
  if (scenario == "leak-and-fork") leak_and_fork();
  if (scenario == "take-one-and-die") take_one_and_die();
  if (scenario == "trace") call_and_work();
}
