#pragma once

// What stream capture does to the other calls. Each function ends the call where ROCm refuses it,
// and raises `spoiled-capture` where that costs the program a capture.

#include "mocks/hip/simulated/graphs/work.hpp"
#include "mocks/machine/streams/event.hpp"

namespace understudy::mocks::hip {

/// How many streams are capturing. While none is, the rest need not be asked.
[[gnu::visibility("hidden")]] extern std::size_t capturing_streams;

/// For each call, before its body.
void check_during_capture(std::string_view function);
/// For a call that waits for the stream, or asks about it.
void check_wait_during_capture(const machine::Stream& stream);
void check_wait_during_capture(const machine::Event& event, bool only_asks);
/// For a call that a capturing stream cannot take.
[[nodiscard]] hipError_t refuse_in_capture(const machine::Stream& stream);
void spoil_capture_into(const Graph& graph);

/// Adds a node in place of a command.
hipError_t capture(machine::Stream& stream, Work work);
/// Each is true where it was captured, so that nothing is left to do.
bool capture_record(const machine::Event& event, const machine::Stream& stream);
bool capture_wait(const machine::Event& event, machine::Stream& stream);
/// For one that is being destroyed.
void leave_capture(machine::Stream& stream);

}  // namespace understudy::mocks::hip
