#pragma once

// What a watcher works with. It stands for one entry point: it calls `forward`, and tells the
// checker what came of that.

#include <functional>
#include <map>
#include <mutex>
#include <string_view>

#include "mocks/hip/forward/allocations.hpp"
#include "mocks/hip/forward/streams.hpp"
#include "mocks/hip/forward/value.hpp"

namespace understudy::mocks::hip::forward {

using findings::Rule;
using registry::Status;

/// All that we know of the process.
struct Watch {
  std::recursive_mutex mutex;  // a finding asks for names under it
  checker::Checker checker{[this](Handle handle) { return objects.name_of(handle); }};
  Objects objects{checker};
  Allocations memory{checker};
  Streams streams{checker, objects};
  Family& events = objects.family("event");
  int device_count = 1;
  bool graphs_may_wait = false;  // for something outside them, or be waited for in part
};

struct Call;
using Watcher = std::function<Status(Call&)>;

/// By entry point. X_spt has that of X.
struct Watchers : std::map<std::string_view, Watcher> {
  void add(const Watcher& watcher, std::initializer_list<const char*> names) {
    for (const char* name : names) emplace(name, watcher);
  }
};
void add_memory_watchers(Watchers& watchers);
void add_transfer_watchers(Watchers& watchers);
void add_object_watchers(Watchers& watchers);
void add_stream_watchers(Watchers& watchers);

/// A call of the program's, under the lock.
struct Call {
  Value operator[](std::size_t index) const {
    return {binding.signature.parameters[index].type, arguments[index]};
  }
  [[nodiscard]] std::string_view name() const { return binding.signature.name; }
  /// What the runtime stored through this argument.
  [[nodiscard]] std::uint64_t output(std::size_t index) const {
    return (*this)[index].pointee().word();
  }
  /// That of its stream argument, or else the default stream. Null for one that we never saw made.
  [[nodiscard]] std::shared_ptr<Stream> stream() const {
    return watch.streams.find(stream_index < 0 ? 0 : (*this)[stream_index].word(), is_per_thread);
  }
  [[nodiscard]] bool is_captured() const {
    const std::shared_ptr<Stream> own = stream();
    return own && watch.streams.is_captured(*own);
  }

  /// Makes the real call, without the lock.
  Status forward();
  /// The same for one that puts this command on its stream. The command has no position afterwards
  /// unless it will run.
  Status submit(Command& command);

  Watch& watch;
  const registry::Binding& binding;
  void** arguments;
  int stream_index;
  bool is_per_thread;
  bool was_forwarded = false;
};

/// For work whose bytes we do not know.
Status submit_marker(Call& call);

}  // namespace understudy::mocks::hip::forward
