#include "adapters/ur-hip/common/logger.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

namespace understudy::adapters::ur_hip::logger {
namespace {

std::atomic<bool> is_enabled = false;
std::mutex sink_mutex;

// Never destroyed, since calls also fail during exit.
auto& current_sink = *new std::shared_ptr<const Sink>;

}  // namespace

void set_sink(Sink sink) {
  auto replacement = std::make_shared<const Sink>(std::move(sink));
  const std::scoped_lock lock(sink_mutex);
  current_sink = std::move(replacement);
}

void set_enabled(bool enabled) { is_enabled = enabled; }

void log_error(const char* message) noexcept {
  if (!is_enabled) return;
  std::unique_lock lock(sink_mutex);
  const std::shared_ptr<const Sink> sink = current_sink;
  lock.unlock();
  if (sink) (*sink)(message);
}

}  // namespace understudy::adapters::ur_hip::logger
