#pragma once

// Copies and fills as stream work. Those that submit it return false after a deadlock.

#include <cstdint>

#include "mocks/machine/machine.hpp"

namespace understudy::mocks::machine {

enum class HostWaits : bool { no, yes };

Work copy_work(const Access& to, const Access& from);
Work fill_work(const Access& to, std::uint32_t word);

bool copy(Machine& machine, Stream& stream, const Access& to, const Access& from, HostWaits waits);

/// The same, except that ROCm moves a plain copy to the null stream of the device that owns the
/// memory, where that is one device and not the stream's (6.3 hip_memory.cpp, ihipMemcpyCommand).
bool copy_where_it_lives(Machine& machine, Stream& stream, const Access& to, const Access& from,
                         HostWaits waits);

bool fill(Machine& machine, Stream& stream, const Access& to, std::uint32_t word, HostWaits waits);

/// Makes `stream` wait for all that was submitted to `earlier`.
void order_after(Machine& machine, Stream& stream, const Stream& earlier);

}  // namespace understudy::mocks::machine
