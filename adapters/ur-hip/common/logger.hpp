#pragma once

// All that this adapter logs is why a call failed.

#include <functional>

namespace understudy::adapters::ur_hip::logger {

/// Called on the thread that failed, with no lock of the logger's held.
using Sink = std::function<void(const char* message)>;

void set_sink(Sink sink);
void set_enabled(bool enabled);

void log_error(const char* message) noexcept;

}  // namespace understudy::adapters::ur_hip::logger
