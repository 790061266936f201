#include "harness/runner/suite/last_words.hpp"

#include <cxxabi.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <memory>

#include "harness/findings/stack.hpp"
#include "harness/runner/isolation/supervisor.hpp"
#include "harness/runner/suite/logbook.hpp"

namespace understudy::runner {
namespace {

constexpr std::size_t shown_frames = 8;
constexpr unsigned symbolising_seconds = 10;

std::string module_name(const Frame& frame) {
  return std::filesystem::path(frame.module).filename();
}

bool only_reports_the_death(const Frame& frame) {
  const std::string module = module_name(frame);
  return module.starts_with("libc.so") || module.starts_with("libstdc++.so") ||
         module.starts_with("libgcc_s.so") || module.starts_with("libunderstudy.so") ||
         frame.file.find("harness/runner/suite/") != std::string::npos ||
         frame.function.starts_with("understudy::runner::");
}

std::string to_text(const Frame& frame) {
  const std::string place = frame.line != 0
                                ? fmt::format("{}:{}", frame.file, frame.line)
                                : fmt::format("{}+{:#x}", module_name(frame), frame.offset);
  return frame.function.empty() ? place : fmt::format("{}  {}", frame.function, place);
}

// Symbolising is not safe in a handler. The process is lost anyway, the signal is logged first, and
// the alarm ends an attempt that gets stuck.
void on_fatal_signal(int signal) {
  if (logbook::is_writing()) {
    if (signal != isolation::where_are_you_signal) logbook::write_fatal_signal(signal);
    std::signal(SIGALRM, SIG_DFL);
    alarm(symbolising_seconds);
    log_stack();
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

[[noreturn]] void on_terminate() {
  if (std::current_exception()) {
    logbook::write(
        {Record::Kind::escaped, "an exception escaped: " + describe_current_exception()});
  }
  std::abort();
}

}  // namespace

void arrange_last_words() {
  // The crash may be a stack overflow. A sanitizer's own stack is too small for symbolising.
  static std::array<char, std::size_t{1} << 20> handler_stack;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) != 0 || stack.ss_size < handler_stack.size()) {
    stack = {.ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
    sigaltstack(&stack, nullptr);
  }

  for (const int signal :
       {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP, isolation::where_are_you_signal}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    // A sanitizer's handler says more than ours.
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) continue;
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_ONSTACK;
    sigaction(signal, &action, nullptr);
  }
  std::set_terminate(on_terminate);
}

void log_stack() {
  const std::vector<Frame> frames = findings::symbolise(findings::capture_stack());
  auto frame = std::ranges::find_if_not(frames, only_reports_the_death);
  for (std::size_t shown = 0; frame != frames.end() && shown < shown_frames; ++frame, ++shown) {
    if (frame->function.find("testing::internal::Handle") != std::string::npos) break;
    logbook::write({Record::Kind::frame, to_text(*frame)});
  }
}

std::string describe_current_exception() {
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type == nullptr) return "an exception of another language";
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr), &std::free);
  std::string name = demangled ? demangled.get() : type->name();
  try {
    throw;
  } catch (const std::exception& exception) {
    return fmt::format("{}: {}", name, exception.what());
  } catch (...) {
    return name;
  }
}

}  // namespace understudy::runner
