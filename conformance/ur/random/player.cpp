#include <algorithm>
#include <optional>

#include "conformance/ur/random/sequence.hpp"
#include "conformance/ur/support/kernels.hpp"

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t object_bytes = Scene::object_bytes;

struct Object {
  Bytes model;
  std::optional<Memory> memory;
  Buffer buffer;
  ur_event_handle_t writer = nullptr;
  std::vector<ur_event_handle_t> readers;  // since that write
};

struct Reading {
  std::size_t step;
  Bytes expected;
};

class Player {
 public:
  Player(const Scene& scene, std::size_t steps)
      : scene_(scene),
        devices_(all_devices().end() - scene.devices, all_devices().end()),
        context_(make_context(devices_)),
        staging_(context_, devices_.front(), {MemoryKind::host, (steps + 1) * object_bytes}) {
    for (Device device : devices_) {
      queues_.push_back(make_queue(context_, device, in_order));
      queues_.push_back(make_queue(context_, device, out_of_order));
      if (scene.kernels) kernels_.emplace_back(context_, device, "add");
    }
    objects_.resize(scene.objects());
    for (unsigned index = 0; index < objects_.size(); ++index) make_object(index);
  }

  void run(const Step& step, std::size_t index) {
    ur_queue_handle_t queue = queues_[step.queue];
    if (step.action == Action::finish) return MUST(urQueueFinish(queue));
    if (step.action == Action::barrier)
      return MUST(urEnqueueEventsWaitWithBarrier(queue, 0, nullptr, nullptr));

    Object& object = objects_[step.object];
    std::uint8_t* const staged = staging_.at(index * object_bytes);
    if (step.action == Action::read) {
      readings_.push_back({index, slice(object.model, step.offset, step.size)});
    } else {
      const Bytes result = new_bytes(step);
      std::copy(result.begin(), result.end(), staged);
      object.model = overwritten(object.model, step.offset, result);
    }
    events_.push_back(scene_.buffers ? on_buffer(step, staged) : on_usm(step, staged));
    flush(queue);
    record(step, events_.back());
  }

  std::string disagreement() {
    for (const Queue& queue : queues_) MUST(urQueueFinish(queue));
    for (const auto& [step, expected] : readings_) {
      const std::string text =
          difference(bytes_at(staging_.at(step * object_bytes), expected.size()), expected);
      if (!text.empty()) return "in what step " + std::to_string(step + 1) + " read, " + text;
    }
    for (unsigned index = 0; index < objects_.size(); ++index) {
      const Object& object = objects_[index];
      const Bytes content = scene_.buffers
                                ? read(home_of(index), object.buffer, object_bytes)
                                : read(home_of(index), object.memory->at(), object_bytes);
      const std::string text = difference(content, object.model);
      if (!text.empty()) return "at the end, in object " + std::to_string(index) + ", " + text;
    }
    return "";
  }

 private:
  [[nodiscard]] ur_queue_handle_t home_of(unsigned object) const {
    return queues_[object / 2 % scene_.devices * Scene::queues_per_device];
  }

  void make_object(unsigned index) {
    Object& object = objects_[index];
    object.model = noise(object_bytes, 1000 + index);
    if (scene_.buffers) {
      object.buffer = make_buffer(context_, object_bytes);
      write(home_of(index), object.buffer, object.model);
      return;
    }
    const MemoryKind kind = index + 1 == objects_.size() ? MemoryKind::host : MemoryKind::device;
    object.memory.emplace(context_, devices_[index / 2 % scene_.devices],
                          Allocation{kind, object_bytes});
    write(home_of(index), object.memory->at(), object.model);
  }

  [[nodiscard]] Bytes new_bytes(const Step& step) const {
    switch (step.action) {
      case Action::fill:
        return repeated(noise(step.pattern_bytes, step.salt), step.size);
      case Action::copy:
        return slice(objects_[step.source].model, step.source_offset, step.size);
      case Action::add:
        return increased(slice(objects_[step.object].model, step.offset, step.size), step.salt);
      default:
        return noise(step.size, step.salt);
    }
  }

  /// No more than the data needs, so that the adapter has every freedom to go wrong.
  [[nodiscard]] WaitList dependencies(const Step& step) const {
    const Object& object = objects_[step.object];
    WaitList waits{object.writer};
    if (step.action == Action::copy) waits.add(objects_[step.source].writer);
    if (step.action != Action::read) {
      for (ur_event_handle_t reader : object.readers) waits.add(reader);
    }
    return waits;
  }

  void record(const Step& step, ur_event_handle_t event) {
    Object& object = objects_[step.object];
    if (step.action == Action::read) return object.readers.push_back(event);
    if (step.action == Action::copy) objects_[step.source].readers.push_back(event);
    object.writer = event;
    object.readers.clear();
  }

  Event add(const Step& step, const KernelArgument& data) {
    return launch_add(queues_[step.queue], kernels_[step.queue / Scene::queues_per_device], data,
                      step.size, step.salt, dependencies(step));
  }

  Event on_usm(const Step& step, std::uint8_t* staged) {
    std::uint8_t* const memory = objects_[step.object].memory->at(step.offset);
    if (step.action == Action::add) return add(step, pointer_argument(memory));
    ur_queue_handle_t queue = queues_[step.queue];
    const WaitList waits = dependencies(step);
    Event done;
    if (step.action == Action::fill) {
      MUST(urEnqueueUSMFill(queue, memory, step.pattern_bytes, staged, step.size, waits.size(),
                            waits.data(), done.out()));
      return done;
    }
    void* const to = step.action == Action::read ? staged : memory;
    const void* const from = step.action == Action::read ? memory
                             : step.action == Action::copy
                                 ? objects_[step.source].memory->at(step.source_offset)
                                 : staged;
    MUST(urEnqueueUSMMemcpy(queue, false, to, from, step.size, waits.size(), waits.data(),
                            done.out()));
    return done;
  }

  Event on_buffer(const Step& step, std::uint8_t* staged) {
    ur_queue_handle_t queue = queues_[step.queue];
    ur_mem_handle_t buffer = objects_[step.object].buffer;
    const WaitList waits = dependencies(step);
    Event done;
    switch (step.action) {
      case Action::write:
        MUST(urEnqueueMemBufferWrite(queue, buffer, false, step.offset, step.size, staged,
                                     waits.size(), waits.data(), done.out()));
        break;
      case Action::read:
        MUST(urEnqueueMemBufferRead(queue, buffer, false, step.offset, step.size, staged,
                                    waits.size(), waits.data(), done.out()));
        break;
      case Action::fill:
        MUST(urEnqueueMemBufferFill(queue, buffer, staged, step.pattern_bytes, step.offset,
                                    step.size, waits.size(), waits.data(), done.out()));
        break;
      case Action::copy:
        MUST(urEnqueueMemBufferCopy(queue, objects_[step.source].buffer, buffer, step.source_offset,
                                    step.offset, step.size, waits.size(), waits.data(),
                                    done.out()));
        break;
      case Action::add:
        return add(step, buffer_argument(buffer));
      default:
        Mapping mapping(queue, buffer, {UR_MAP_FLAG_WRITE, step.offset, step.size}, waits);
        mapping.store(bytes_at(staged, step.size));
        mapping.unmap({}, done.out());
    }
    return done;
  }

  Scene scene_;
  Devices devices_;
  Context context_;
  Memory staging_;  // a slot for each step: what it writes or fills with, or what it read
  std::vector<Queue> queues_;
  std::vector<BuiltKernel> kernels_;
  std::vector<Object> objects_;
  std::vector<Event> events_;
  std::vector<Reading> readings_;
};

}  // namespace

bool has_raced() {
  return std::ranges::any_of(current_findings(),
                             [](const Finding& each) { return each.rule == "race"; });
}

std::string play(const Scene& scene, const Sequence& sequence) {
  Player player(scene, sequence.size());
  for (std::size_t index = 0; index < sequence.size(); ++index) {
    player.run(sequence[index], index);
    if (!has_raced()) continue;
    finish_every_queue();
    return "";
  }
  return player.disagreement();
}

}  // namespace understudy::conformance::ur
