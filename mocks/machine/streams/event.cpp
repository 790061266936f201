#include "mocks/machine/streams/event.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "mocks/machine/host/sleeps.hpp"

namespace understudy::mocks::machine {

std::shared_ptr<Event> Event::create_shared(Objects& objects, int device,
                                            std::unique_ptr<SharedFile> file) {
  if (!file || file->locator().size_bytes != sizeof(IpcCounters)) return nullptr;
  auto* counters = reinterpret_cast<IpcCounters*>(file->map(nullptr));
  if (counters == nullptr) return nullptr;
  auto event = objects.create<Event>(device, findings::Rule::leak_event);
  event->own_record_.event.reset(counters, [](auto* mapped) { munmap(mapped, sizeof *mapped); });
  event->file_ = std::move(file);
  return event;
}

std::optional<IpcWait> Event::foreign_record() const {
  const auto& [counters, own_number] = own_record_;
  const std::uint64_t latest = counters ? counters->recorded.load() : 0;
  if (latest == own_number) return std::nullopt;
  return IpcWait{{counters, latest}, counters->recorder, created};
}

void Event::note_wait(Scheduler& scheduler, const IpcWait& foreign) {
  scheduler.timeline().shared_work().waits_for(foreign.recorder,
                                               foreign.record.event->last_command);
}

void Event::record(Scheduler& scheduler, Stream& stream) {
  const auto keep = shared_from_this();
  Command command = begin_record(scheduler.timeline(), stream);
  end_record(scheduler.timeline(), scheduler.submit(stream, std::move(command)));
  // Another process cannot make our work run, and may be waiting for it already.
  if (file_) scheduler.run_early({record_});
}

Command Event::begin_record(Timeline& timeline, const Stream& stream) {
  if (timed) host::expect_timed_sleeps();
  created_stream = stream.role == Stream::Role::created ? stream.handle : 0;
  delay_ns_ = timed ? timeline.delay_of_next_marker() : nullptr;
  Command command{Marker{delay_ns_}};
  if (file_) {
    own_record_.event->last_command = timeline.last_id();
    own_record_.event->recorder = getpid();
    own_record_.number = ++own_record_.event->recorded;
    command.kind = own_record_;
  }
  return command;
}

void Event::end_record(Timeline& timeline, const Position& record) {
  record_ = record;
  time_ns_ = timeline.ends_at_ns(record_.id);
  not_ready_answers_ = -1;
}

void Event::order_before(Scheduler& scheduler, Stream& stream) {
  if (auto foreign = foreign_record()) {
    note_wait(scheduler, *foreign);
    scheduler.submit(stream, {std::move(*foreign)});
  } else {
    scheduler.order_after(stream, record_);
  }
}

bool Event::wait(Scheduler& scheduler) {
  const auto foreign = foreign_record();
  if (!foreign) return scheduler.wait({record_});
  note_wait(scheduler, *foreign);
  const auto call = findings::CallSite::here();
  return scheduler.wait_until([&] { return is_over(*foreign, call); });
}

bool Event::poll(Scheduler& scheduler) {
  if (const auto foreign = foreign_record()) {
    if (!is_over(*foreign, findings::CallSite::here())) return false;
    note_wait(scheduler, *foreign);
    return true;
  }
  const auto keep = shared_from_this();
  return scheduler.poll({record_}, not_ready_answers_);
}

}  // namespace understudy::mocks::machine
