#include "conformance/ur/cases/prelude.hpp"

namespace understudy::conformance::ur {
namespace {

// What every command owes: to wait for its list, and to give an event that says what it is and
// completes only when its effect can be seen.

constexpr std::size_t block_bytes = 256;
constexpr std::size_t row_bytes = 64;
constexpr ur_rect_region_t whole{row_bytes, block_bytes / row_bytes, 1};
constexpr std::uint8_t value = 0xA5;

/// Each command that moves bytes turns one zeroed target into `value`s.
enum class Target : std::uint8_t { none, host, usm, buffer, mapping };

struct Stage : Bench {
  Stage() : Bench(outer_devices(), last_device()) {}

  [[nodiscard]] Bytes seen_in(Target target) const {
    if (target == Target::host) return host.seen_by_host();
    if (target == Target::mapping) return mapping->bytes();
    const Queue observer = another_queue();
    return target == Target::usm ? read(observer, usm.at(), block_bytes)
                                 : read(observer, zeroed, block_bytes);
  }

  void map(ur_mem_handle_t mapped, ur_map_flags_t flags) {
    mapping.emplace(queue, mapped, Mapping::Request{flags, 0, block_bytes, blocking}, waits,
                    done.out());
  }

  void unmap(ur_mem_handle_t mapped, ur_map_flags_t flags) {
    Mapping earlier(queue, mapped, {flags, 0, block_bytes});
    if (flags != UR_MAP_FLAG_READ) earlier.store(Bytes(block_bytes, value));
    earlier.unmap(waits, done.out());
  }

  Memory host_source = memory(MemoryKind::host, Bytes(block_bytes, value));
  Memory usm_source = memory(MemoryKind::device, Bytes(block_bytes, value));
  Buffer source = buffer(Bytes(block_bytes, value));
  Memory host = memory(MemoryKind::host, Bytes(block_bytes));
  Memory usm = memory(MemoryKind::device, Bytes(block_bytes));
  Buffer zeroed = buffer(Bytes(block_bytes));
  Buffer pinned =
      make_buffer(context, block_bytes, UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_ALLOC_HOST_POINTER);
  std::optional<BuiltKernel> kernel;
  std::optional<Mapping> mapping;

  bool blocking = false;
  WaitList waits;
  Event done;
};

struct Command {
  const char* name;
  ur_command_t type;
  Target target;
  void (*enqueue)(Stage& s);
};

#define WAITS_AND_EVENT s.waits.size(), s.waits.data(), s.done.out()

const Command commands[] = {
    {"UsmFill", UR_COMMAND_USM_FILL, Target::usm,
     [](Stage& s) {
       MUST(urEnqueueUSMFill(s.queue, s.usm.at(), 1, &value, block_bytes, WAITS_AND_EVENT));
     }},
    {"UsmCopy", UR_COMMAND_USM_MEMCPY, Target::host,
     [](Stage& s) {
       MUST(urEnqueueUSMMemcpy(s.queue, s.blocking, s.host.at(), s.usm_source.at(), block_bytes,
                               WAITS_AND_EVENT));
     }},
    {"UsmCopy2D", UR_COMMAND_USM_MEMCPY_2D, Target::host,
     [](Stage& s) {
       demand(copies_2d(s.context));
       MUST(urEnqueueUSMMemcpy2D(s.queue, s.blocking, s.host.at(), row_bytes, s.usm_source.at(),
                                 row_bytes, row_bytes, whole.height, WAITS_AND_EVENT));
     }},
    {"UsmPrefetch", UR_COMMAND_USM_PREFETCH, Target::none,
     [](Stage& s) {
       MUST(urEnqueueUSMPrefetch(s.queue, s.usm.at(), block_bytes, migrate_to_device,
                                 WAITS_AND_EVENT));
     }},
    {"Read", UR_COMMAND_MEM_BUFFER_READ, Target::host,
     [](Stage& s) {
       MUST(urEnqueueMemBufferRead(s.queue, s.source, s.blocking, 0, block_bytes, s.host.at(),
                                   WAITS_AND_EVENT));
     }},
    {"ReadRect", UR_COMMAND_MEM_BUFFER_READ_RECT, Target::host,
     [](Stage& s) {
       MUST(urEnqueueMemBufferReadRect(s.queue, s.source, s.blocking, {}, {}, whole, 0, 0, 0, 0,
                                       s.host.at(), WAITS_AND_EVENT));
     }},
    {"Write", UR_COMMAND_MEM_BUFFER_WRITE, Target::buffer,
     [](Stage& s) {
       MUST(urEnqueueMemBufferWrite(s.queue, s.zeroed, false, 0, block_bytes, s.host_source.at(),
                                    WAITS_AND_EVENT));
     }},
    {"WriteRect", UR_COMMAND_MEM_BUFFER_WRITE_RECT, Target::buffer,
     [](Stage& s) {
       MUST(urEnqueueMemBufferWriteRect(s.queue, s.zeroed, false, {}, {}, whole, 0, 0, 0, 0,
                                        s.host_source.at(), WAITS_AND_EVENT));
     }},
    {"Copy", UR_COMMAND_MEM_BUFFER_COPY, Target::buffer,
     [](Stage& s) {
       MUST(
           urEnqueueMemBufferCopy(s.queue, s.source, s.zeroed, 0, 0, block_bytes, WAITS_AND_EVENT));
     }},
    {"CopyRect", UR_COMMAND_MEM_BUFFER_COPY_RECT, Target::buffer,
     [](Stage& s) {
       MUST(urEnqueueMemBufferCopyRect(s.queue, s.source, s.zeroed, {}, {}, whole, 0, 0, 0, 0,
                                       WAITS_AND_EVENT));
     }},
    {"Fill", UR_COMMAND_MEM_BUFFER_FILL, Target::buffer,
     [](Stage& s) {
       MUST(urEnqueueMemBufferFill(s.queue, s.zeroed, &value, 1, 0, block_bytes, WAITS_AND_EVENT));
     }},
    {"MapToRead", UR_COMMAND_MEM_BUFFER_MAP, Target::mapping,
     [](Stage& s) {
       s.source = make_buffer(s.context, block_bytes);
       write(s.queue, s.source, Bytes(block_bytes, value));
       s.map(s.source, UR_MAP_FLAG_READ);
     }},
    {"MapToOverwrite", UR_COMMAND_MEM_BUFFER_MAP, Target::none,
     [](Stage& s) {
       s.source = make_buffer(s.context, block_bytes);
       s.map(s.source, UR_MAP_FLAG_WRITE_INVALIDATE_REGION);
     }},
    {"MapHostBuffer", UR_COMMAND_MEM_BUFFER_MAP, Target::mapping,
     [](Stage& s) {
       MUST(urEnqueueMemBufferFill(s.queue, s.pinned, &value, 1, 0, block_bytes, 0, nullptr,
                                   nullptr));
       s.map(s.pinned, UR_MAP_FLAG_READ);
     }},
    {"UnmapWritten", UR_COMMAND_MEM_UNMAP, Target::buffer,
     [](Stage& s) {
       s.zeroed = make_buffer(s.context, block_bytes);
       s.unmap(s.zeroed, UR_MAP_FLAG_WRITE);
     }},
    {"UnmapRead", UR_COMMAND_MEM_UNMAP, Target::none,
     [](Stage& s) {
       s.source = make_buffer(s.context, block_bytes);
       s.unmap(s.source, UR_MAP_FLAG_READ);
     }},
    {"UnmapHostBuffer", UR_COMMAND_MEM_UNMAP, Target::none,
     [](Stage& s) { s.unmap(s.pinned, UR_MAP_FLAG_WRITE); }},
    {"EventsWait", UR_COMMAND_EVENTS_WAIT, Target::none,
     [](Stage& s) { MUST(urEnqueueEventsWait(s.queue, WAITS_AND_EVENT)); }},
    {"Barrier", UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, Target::none,
     [](Stage& s) { MUST(urEnqueueEventsWaitWithBarrier(s.queue, WAITS_AND_EVENT)); }},
    {"BarrierExt", UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, Target::none,
     [](Stage& s) {
       MAY_DECLINE(urEnqueueEventsWaitWithBarrierExt(s.queue, nullptr, WAITS_AND_EVENT));
     }},
    {"Timestamp", UR_COMMAND_TIMESTAMP_RECORDING_EXP, Target::none,
     [](Stage& s) {
       demand(feature(s.device, UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP));
       MUST(urEnqueueTimestampRecordingExp(s.queue, false, WAITS_AND_EVENT));
     }},
    {"Native", UR_COMMAND_ENQUEUE_NATIVE_EXP, Target::usm,
     [](Stage& s) {
       demand(hip_runtime());
       demand(feature(s.device, UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP));
       s.done = enqueue_native(
           s.queue,
           [&](void* stream) { hip().enqueue_fill(stream, s.usm.at(), value, block_bytes); },
           nullptr, s.waits);
     }},
    {"Kernel", UR_COMMAND_KERNEL_LAUNCH, Target::usm,
     [](Stage& s) {
       s.kernel.emplace(s, "add");
       s.done = launch_add(s.queue, *s.kernel, pointer_argument(s.usm.at()), block_bytes, value,
                           s.waits);
     }},
};

void waits_for_its_list(const Command& command) {
  checks("Wait lists: the events must be complete before the command executes");
  Stage stage;
  const Queue producer = stage.another_queue();
  const Memory produced = stage.memory(MemoryKind::device, Bytes(block_bytes));
  const Event filled = start_fill(producer, produced, value);
  stage.waits = {filled};
  command.enqueue(stage);
  wait_for(stage.done);
  expect_bytes(read(stage.another_queue(), produced.at(), block_bytes), Bytes(block_bytes, value));
}

void event_stands_for_it(const Command& command) {
  checks("Events: the event identifies the command, and is complete when the command is");
  Stage stage;
  command.enqueue(stage);
  wait_for(stage.done);
  if (command.target != Target::none)
    expect_bytes(stage.seen_in(command.target), Bytes(block_bytes, value));
  EXPECT_EQ(info<ur_queue_handle_t>(stage.done, UR_EVENT_INFO_COMMAND_QUEUE), stage.queue.get());
  EXPECT_EQ(info<ur_context_handle_t>(stage.done, UR_EVENT_INFO_CONTEXT), stage.context.get());
  const auto type = info<ur_command_t>(stage.done, UR_EVENT_INFO_COMMAND_TYPE);
  if (type != command.type) {
    const Command* other = std::ranges::find(commands, type, &Command::type);
    ADD_FAILURE() << "the event's UR_EVENT_INFO_COMMAND_TYPE is "
                  << (other == std::end(commands) ? std::to_string(type)
                                                  : std::string("that of ") + other->name);
  }
}

void blocks_when_asked(const Command& command) {
  checks("Blocking commands: the bytes are there when the call returns");
  Stage stage;
  stage.blocking = true;
  command.enqueue(stage);
  expect_bytes(stage.seen_in(command.target), Bytes(block_bytes, value));
}

const bool commands_added = [] {
  for (const Command& command : commands) {
    const std::string name = command.name;
    add_case("command", "WaitsForItsList/" + name, [&] { waits_for_its_list(command); });
    add_case("command", "EventStandsForIt/" + name, [&] { event_stands_for_it(command); });
    if (command.target == Target::host || command.target == Target::mapping) {
      add_case("command", "BlocksWhenAsked/" + name, [&] { blocks_when_asked(command); });
    }
  }
  return true;
}();

}  // namespace
}  // namespace understudy::conformance::ur
