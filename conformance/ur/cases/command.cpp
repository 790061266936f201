#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

// What every command owes: to wait for its list, and to give an event that says what it is and
// completes only when its effect can be seen.

constexpr std::size_t block_bytes = 256;
constexpr std::size_t row_bytes = 64;
constexpr ur_rect_region_t whole{row_bytes, block_bytes / row_bytes, 1};
constexpr std::uint8_t value = 0xA5;
constexpr ur_rect_offset_t corner{};

/// Each command that moves bytes turns one zeroed target into `value`s.
enum class Target : std::uint8_t { none, host, usm, buffer, mapping, image };
constexpr ImageShape block_image{UR_MEM_TYPE_IMAGE2D, {4, 4, 1}};

/// It makes each object at first use, so that a bug in making one stops only the commands that
/// need it.
class Stage : public Bench {
 public:
  Stage() : Bench(outer_devices(), last_device()) {}

  std::uint8_t* host_source() { return made(host_source_, MemoryKind::host, value); }
  std::uint8_t* usm_source() { return made(usm_source_, MemoryKind::device, value); }
  std::uint8_t* host() { return made(host_, MemoryKind::host, 0); }
  std::uint8_t* usm() { return made(usm_, MemoryKind::device, 0); }
  ur_mem_handle_t source() { return source_ = buffer(Bytes(block_bytes, value)); }
  ur_mem_handle_t zeroed() { return target_ = buffer(Bytes(block_bytes)); }
  ur_mem_handle_t blank(ur_mem_flags_t flags = 0) {
    return target_ = make_buffer(context, block_bytes, UR_MEM_FLAG_READ_WRITE | flags);
  }
  ur_mem_handle_t image_source() {
    return image_source_.emplace(*this, block_image, Bytes(block_bytes, value));
  }
  ur_mem_handle_t image() { return image_.emplace(*this, block_image, Bytes(block_bytes)); }
  ur_kernel_handle_t kernel() { return kernel_.emplace(*this, "add"); }

  /// Asked for last of all, since making an object may wait for the whole device.
  WaitList waits() { return start_producers ? start_producers() : WaitList{}; }

  /// `arguments` are those between the queue and the wait list.
  template <class Call, class... Arguments>
  ur_result_t enqueue(Call call, Arguments... arguments) {
    const WaitList list = waits();
    return call(queue, arguments..., list.size(), list.data(), if_wanted(done.out()));
  }

  void map(ur_mem_handle_t mapped, ur_map_flags_t flags) {
    const WaitList list = waits();
    mapping_.emplace(queue, mapped, Mapping::Request{flags, 0, block_bytes, blocking}, list,
                     if_wanted(done.out()));
  }

  void unmap(ur_mem_handle_t mapped, ur_map_flags_t flags) {
    Mapping earlier(queue, mapped, {flags, 0, block_bytes});
    if (flags != UR_MAP_FLAG_READ) earlier.store(Bytes(block_bytes, value));
    const WaitList list = waits();
    earlier.unmap(list, done.out());
  }

  [[nodiscard]] Bytes seen_in(Target target) {
    if (target == Target::host) return bytes_at(host(), block_bytes);
    if (target == Target::mapping && mapping_) return mapping_->bytes();
    const Queue observer = another_queue();
    if (target == Target::image) return image_->content(observer);
    return target == Target::usm ? read(observer, usm(), block_bytes)
                                 : read(observer, target_, block_bytes);
  }

  bool blocking = false;
  bool wants_event = true;
  std::function<WaitList()> start_producers;

 private:
  ur_event_handle_t* if_wanted(ur_event_handle_t* event) const {
    return wants_event ? event : nullptr;
  }

  std::uint8_t* made(std::optional<Memory>& slot, MemoryKind kind, std::uint8_t content) {
    if (!slot) slot.emplace(memory(kind, Bytes(block_bytes, content)));
    return slot->at();
  }

  std::optional<Memory> host_source_;
  std::optional<Memory> usm_source_;
  std::optional<Memory> host_;
  std::optional<Memory> usm_;
  Buffer source_;
  Buffer target_;
  std::optional<Image> image_source_;
  std::optional<Image> image_;
  std::optional<BuiltKernel> kernel_;
  std::optional<Mapping> mapping_;

 public:
  std::optional<BindlessImage> bindless;
  Event done;
};

struct Command {
  const char* name;
  const char* function;
  ur_command_t type;
  Target target;
  void (*enqueue)(Stage& s);
};

#define ENQUEUE(call, ...) must_succeed(s.enqueue(call __VA_OPT__(, ) __VA_ARGS__), #call)
/// A command that is one call.
#define CALL(name, call, type, target, ...) \
  {name, #call, type, Target::target, [](Stage& s) { ENQUEUE(call, __VA_ARGS__); }}

const Command commands[] = {
    CALL("UsmFill", urEnqueueUSMFill, UR_COMMAND_USM_FILL, usm, s.usm(), 1, &value, block_bytes),
    CALL("UsmCopy", urEnqueueUSMMemcpy, UR_COMMAND_USM_MEMCPY, host, s.blocking, s.host(),
         s.usm_source(), block_bytes),
    {"UsmCopy2D", "urEnqueueUSMMemcpy2D", UR_COMMAND_USM_MEMCPY_2D, Target::host,
     [](Stage& s) {
       demand(copies_2d(s.context));
       ENQUEUE(urEnqueueUSMMemcpy2D, s.blocking, s.host(), row_bytes, s.usm_source(), row_bytes,
               row_bytes, whole.height);
     }},
    CALL("UsmPrefetch", urEnqueueUSMPrefetch, UR_COMMAND_USM_PREFETCH, none, s.usm(), block_bytes,
         UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE),
    CALL("Read", urEnqueueMemBufferRead, UR_COMMAND_MEM_BUFFER_READ, host, s.source(), s.blocking,
         0, block_bytes, s.host()),
    CALL("ReadRect", urEnqueueMemBufferReadRect, UR_COMMAND_MEM_BUFFER_READ_RECT, host, s.source(),
         s.blocking, corner, corner, whole, 0, 0, 0, 0, s.host()),
    CALL("Write", urEnqueueMemBufferWrite, UR_COMMAND_MEM_BUFFER_WRITE, buffer, s.zeroed(), false,
         0, block_bytes, s.host_source()),
    CALL("WriteRect", urEnqueueMemBufferWriteRect, UR_COMMAND_MEM_BUFFER_WRITE_RECT, buffer,
         s.zeroed(), false, corner, corner, whole, 0, 0, 0, 0, s.host_source()),
    CALL("Copy", urEnqueueMemBufferCopy, UR_COMMAND_MEM_BUFFER_COPY, buffer, s.source(), s.zeroed(),
         0, 0, block_bytes),
    CALL("CopyRect", urEnqueueMemBufferCopyRect, UR_COMMAND_MEM_BUFFER_COPY_RECT, buffer,
         s.source(), s.zeroed(), corner, corner, whole, 0, 0, 0, 0),
    CALL("Fill", urEnqueueMemBufferFill, UR_COMMAND_MEM_BUFFER_FILL, buffer, s.zeroed(), &value, 1,
         0, block_bytes),
    CALL("FillWithALongPattern", urEnqueueMemBufferFill, UR_COMMAND_MEM_BUFFER_FILL, buffer,
         s.zeroed(), s.host_source(), 32, 0, block_bytes),
    CALL("ImageRead", urEnqueueMemImageRead, UR_COMMAND_MEM_IMAGE_READ, host, s.image_source(),
         s.blocking, corner, block_image.pixels, 0, 0, s.host()),
    CALL("ImageWrite", urEnqueueMemImageWrite, UR_COMMAND_MEM_IMAGE_WRITE, image, s.image(), false,
         corner, block_image.pixels, 0, 0, s.host_source()),
    CALL("ImageCopy", urEnqueueMemImageCopy, UR_COMMAND_MEM_IMAGE_COPY, image, s.image_source(),
         s.image(), corner, corner, block_image.pixels),
    {"BindlessCopy", "urBindlessImagesImageCopyExp", UR_COMMAND_MEM_IMAGE_COPY, Target::host,
     [](Stage& s) {
       const BindlessImage& image = s.bindless.emplace(s, block_image);
       image.write(Bytes(block_bytes, value));
       const CopyEnd to = image.host(s.host());
       must_succeed(copy_bindless(s.queue, to, image.at(), block_image.pixels, four_floats,
                                  four_floats.pixel_bytes, s.waits(), s.done.out()),
                    "urBindlessImagesImageCopyExp");
     }},
    {"MapToRead", "urEnqueueMemBufferMap", UR_COMMAND_MEM_BUFFER_MAP, Target::mapping,
     [](Stage& s) {
       ur_mem_handle_t written = s.blank();
       write(s.queue, written, Bytes(block_bytes, value));
       s.map(written, UR_MAP_FLAG_READ);
     }},
    {"MapToOverwrite", "urEnqueueMemBufferMap", UR_COMMAND_MEM_BUFFER_MAP, Target::none,
     [](Stage& s) { s.map(s.blank(), UR_MAP_FLAG_WRITE_INVALIDATE_REGION); }},
    {"MapHostBuffer", "urEnqueueMemBufferMap", UR_COMMAND_MEM_BUFFER_MAP, Target::mapping,
     [](Stage& s) {
       ur_mem_handle_t pinned = s.blank(UR_MEM_FLAG_ALLOC_HOST_POINTER);
       MUST(
           urEnqueueMemBufferFill(s.queue, pinned, &value, 1, 0, block_bytes, 0, nullptr, nullptr));
       s.map(pinned, UR_MAP_FLAG_READ);
     }},
    {"UnmapWritten", "urEnqueueMemUnmap", UR_COMMAND_MEM_UNMAP, Target::buffer,
     [](Stage& s) { s.unmap(s.blank(), UR_MAP_FLAG_WRITE); }},
    {"UnmapRead", "urEnqueueMemUnmap", UR_COMMAND_MEM_UNMAP, Target::none,
     [](Stage& s) { s.unmap(s.blank(), UR_MAP_FLAG_READ); }},
    {"UnmapHostBuffer", "urEnqueueMemUnmap", UR_COMMAND_MEM_UNMAP, Target::none,
     [](Stage& s) { s.unmap(s.blank(UR_MEM_FLAG_ALLOC_HOST_POINTER), UR_MAP_FLAG_WRITE); }},
    CALL("EventsWait", urEnqueueEventsWait, UR_COMMAND_EVENTS_WAIT, none),
    CALL("Barrier", urEnqueueEventsWaitWithBarrier, UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, none),
    {"BarrierExt", "urEnqueueEventsWaitWithBarrierExt", UR_COMMAND_EVENTS_WAIT_WITH_BARRIER,
     Target::none,
     [](Stage& s) {
       may_decline(s.enqueue(urEnqueueEventsWaitWithBarrierExt, nullptr),
                   "urEnqueueEventsWaitWithBarrierExt");
     }},
    {"Timestamp", "urEnqueueTimestampRecordingExp", UR_COMMAND_TIMESTAMP_RECORDING_EXP,
     Target::none,
     [](Stage& s) {
       demand(feature(s.device, UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP));
       ENQUEUE(urEnqueueTimestampRecordingExp, false);
     }},
    {"Native", "urEnqueueNativeCommandExp", UR_COMMAND_ENQUEUE_NATIVE_EXP, Target::usm,
     [](Stage& s) {
       demand(hip_runtime());
       demand(feature(s.device, UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP));
       std::uint8_t* const target = s.usm();
       s.done = enqueue_native(
           s.queue, [&](void* stream) { hip().enqueue_fill(stream, target, value, block_bytes); },
           nullptr, s.waits());
     }},
#ifdef UNDERSTUDY_UR_HAS_urEnqueueHostTaskExp
    {"HostTask", "urEnqueueHostTaskExp", UR_COMMAND_HOST_TASK_EXP, Target::host,
     [](Stage& s) {
       demand(feature(s.device, UR_DEVICE_INFO_ENQUEUE_HOST_TASK_SUPPORT_EXP));
       const auto task = [](void* bytes) { std::memset(bytes, value, block_bytes); };
       ENQUEUE(urEnqueueHostTaskExp, +task, s.host(), nullptr);
     }},
#endif
    {"Kernel", "urEnqueueKernelLaunch", UR_COMMAND_KERNEL_LAUNCH, Target::usm,
     [](Stage& s) {
       ur_kernel_handle_t add = s.kernel();
       const KernelArgument data = pointer_argument(s.usm());
       s.done = launch_add(s.queue, add, data, block_bytes, value, s.waits());
     }},
};

// The list has several queues, devices and events of one queue, so no one event can stand for it.
void waits_for_its_list(const Command& command) {
  checks("Wait lists: the events must be complete before the command executes");
  suspect({command.function});
  Stage stage;
  const std::array queues{stage.another_queue(), stage.another_queue(),
                          make_queue(stage.context, first_device())};
  const std::array producers{0, 1, 0, 2};
  std::vector<Memory> produced;
  for (std::size_t index = 0; index < producers.size(); ++index) {
    produced.push_back(stage.memory(MemoryKind::host, Bytes(block_bytes)));
  }
  std::vector<Event> filled;
  stage.start_producers = [&] {
    WaitList list;
    for (std::size_t index = 0; index < producers.size(); ++index) {
      list.add(
          filled.emplace_back(start_fill(queues.at(producers[index]), produced[index], value)));
    }
    return list;
  };
  command.enqueue(stage);
  wait_for(stage.done);
  std::vector<Bytes> seen(produced.size());
  std::ranges::transform(produced, seen.begin(), &Memory::seen_by_host);
  finish_every_queue();
  for (std::size_t index = 0; index < seen.size(); ++index) {
    const std::string wrong = difference(seen[index], Bytes(block_bytes, value));
    if (wrong.empty()) continue;
    fail_for_wrong_bytes("event " + std::to_string(index + 1) + " of 4 had not completed: " + wrong,
                         "{} does not wait for every event of its list");
  }
}

void event_stands_for_it(const Command& command) {
  checks("Events: the event identifies the command, and is complete when the command is");
  suspect({command.function});
  Stage stage;
  command.enqueue(stage);
  wait_for(stage.done);
  if (command.target != Target::none)
    expect_bytes(stage.seen_in(command.target), Bytes(block_bytes, value));
  EXPECT_EQ(info<ur_queue_handle_t>(stage.done, UR_EVENT_INFO_COMMAND_QUEUE), stage.queue.get());
  EXPECT_EQ(info<ur_context_handle_t>(stage.done, UR_EVENT_INFO_CONTEXT), stage.context.get());
  const auto type = info<ur_command_t>(stage.done, UR_EVENT_INFO_COMMAND_TYPE);
  if (type == command.type) return;
  const Command* other = std::ranges::find(commands, type, &Command::type);
  const std::string name = other == std::end(commands) ? std::to_string(type)
                                                       : std::string("that of ") + other->function;
  cases::fail(
      "the event's UR_EVENT_INFO_COMMAND_TYPE is " + name,
      {.kind = "event-type:" + std::to_string(type), .title = "The type of {}'s event is " + name});
}

void is_timed(const Command& command) {
  checks("Profiling: on a queue with the flag, each command starts after its list and then ends");
  suspect({command.function});
  Stage stage;
  stage.queue = stage.another_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
  const Queue other = stage.another_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
  const Memory memory = stage.memory(MemoryKind::device, block_bytes);
  const Event earlier = start_fill(other, memory, value);
  wait_for(earlier);
  command.enqueue(stage);
  wait_for(stage.done);
  const std::array times{time_of(earlier, UR_PROFILING_INFO_COMMAND_END),
                         time_of(stage.done, UR_PROFILING_INFO_COMMAND_START),
                         time_of(stage.done, UR_PROFILING_INFO_COMMAND_END)};
  EXPECT_TRUE(std::ranges::is_sorted(times)) << "its times are out of order";
}

void blocks_when_asked(const Command& command) {
  checks("Blocking commands: the bytes are there when the call returns");
  suspect({command.function});
  for (const bool wants_event : {true, false}) {
    Stage stage;
    stage.blocking = true;
    stage.wants_event = wants_event;
    command.enqueue(stage);
    const std::string wrong = difference(stage.seen_in(command.target), Bytes(block_bytes, value));
    if (wrong.empty()) continue;
    return fail_for_wrong_bytes((wants_event ? "" : "with no event asked for, ") + wrong,
                                "A blocking {} returns before its bytes are there");
  }
}

const bool commands_added = [] {
  for (const Command& command : commands) {
    const std::string name = command.name;
    add_case("command", "WaitsForItsList/" + name, [&] { waits_for_its_list(command); });
    add_case("command", "EventStandsForIt/" + name, [&] { event_stands_for_it(command); });
    add_case("command", "IsTimed/" + name, [&] { is_timed(command); });
    if (name == "BindlessCopy" || name == "HostTask") continue;  // they cannot be asked to block
    if (command.target == Target::host || command.target == Target::mapping) {
      add_case("command", "BlocksWhenAsked/" + name, [&] { blocks_when_asked(command); });
    }
  }
  return true;
}();

}  // namespace
}  // namespace understudy::conformance::ur
