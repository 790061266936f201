#pragma once

// Where a child writes what happens. It is memory that the runner shares, so neither a crash, nor
// closed descriptors, nor a full disk loses any of it.

#include <cstdint>
#include <string>
#include <string_view>

#include "harness/runner/protocol.hpp"

namespace understudy::runner::logbook {

// For the runner.

/// Before each fork.
void clear();
/// Packed, with the last calls added where the child was cut short.
std::string records();
double case_began_at();

// For the child. In any other process, such as one that it forks, they do nothing.

void start_writing();
bool is_writing();

/// Safe on any thread.
void write(const Record& record);
/// Safe in a signal handler.
void write_fatal_signal(int signal);

void begin_case(const std::string& name);
void end_case();

/// The writers of calls take turns. A call that has returned replaces the line it began with.
using CallNumber = std::uint64_t;
CallNumber begin_call(unsigned depth, std::string_view text);
void end_call(CallNumber number, unsigned depth, std::string_view text);
/// Makes records of the latest calls.
void keep_last_calls();

}  // namespace understudy::runner::logbook
