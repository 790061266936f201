// Steps that allocate, free and ask about memory. Whatever a runtime answers, each leaves the same
// state behind, so one difference hides no later one.

#include "real-device/sequences/player.hpp"

namespace understudy::sequences {
namespace {

/// Its key has the kind of memory, and its call the buffer.
bool note_on(Player& player, const char* function, const Buffer& buffer, const std::string& rest,
             hipError_t status) {
  return player.note(fmt::format("{}({}{})", function, buffer.kind_name(), rest),
                     fmt::format("{}({}{})", function, buffer.name, rest), status);
}

void free_buffer(Player& player) { player.release(player.buffer()); }

void free_on_stream(Player& player) {
  Buffer& buffer = player.buffer();
  const Stream stream = player.stream();
  if (buffer.kind != Kind::pool || stream.device != buffer.device) return;
  player.use(buffer, stream);
  player.must(fmt::format("hipFreeAsync({}, {})", buffer.name, stream.name),
              hipFreeAsync(buffer.start, stream.handle));
  player.release(buffer, true);
}

void free_with_another_call(Player& player) {
  Buffer& buffer = player.buffer();
  const std::size_t way = player.below(3);
  player.wait_for(buffer);
  if (way == 2) {
    // ROCm unregisters any memory that it knows, and so would free it under later steps.
    if (buffer.kind != Kind::pageable) return;
    note_on(player, "hipHostUnregister", buffer, "", hipHostUnregister(buffer.start));
  } else if (buffer.kind == Kind::registered || buffer.kind == Kind::pageable) {
    note_on(player, way == 0 ? "hipFree" : "hipHostFree", buffer, "",
            way == 0 ? hipFree(buffer.start) : hipHostFree(buffer.start));
  } else {
    const bool is_pinned = buffer.kind == Kind::pinned;
    const bool is_freed = note_on(player, is_pinned ? "hipFree" : "hipHostFree", buffer, "",
                                  is_pinned ? hipFree(buffer.start) : hipHostFree(buffer.start));
    if (!is_freed) std::ignore = is_pinned ? hipHostFree(buffer.start) : hipFree(buffer.start);
    player.release(buffer, true);
  }
}

void allocate_with_flags(Player& player) {
  const auto size = player.one_of<std::size_t>({0, 64});
  const auto flags = player.one_of<unsigned>({0, 1, 2, 3, 4, 0x100});
  const bool is_managed = player.below(2) == 0;
  void* memory = nullptr;
  const hipError_t status =
      is_managed ? hipMallocManaged(&memory, size, flags) : hipHostMalloc(&memory, size, flags);
  player.note(fmt::format("{}(size {}, flags {:#x})",
                          is_managed ? "hipMallocManaged" : "hipHostMalloc", size, flags),
              status);
  if (status == hipSuccess) std::ignore = is_managed ? hipFree(memory) : hipHostFree(memory);
}

void allocate_rows(Player& player) {
  const auto width = player.one_of<std::size_t>({0, 1, 300});
  const auto height = player.one_of<std::size_t>({0, 1, 5});
  void* memory = nullptr;
  std::size_t pitch = 0;
  const std::string call = fmt::format("hipMallocPitch(width {}, height {})", width, height);
  if (!player.note(call, hipMallocPitch(&memory, &pitch, width, height))) return;
  player.note(call + " gives", "its memory",
              memory == nullptr ? "null"
              : pitch >= width  ? "rows"
                                : "short rows");
  player.must("hipFree(rows)", hipFree(memory));
}

void pass_null(Player& player) {
  switch (player.below(6)) {
    case 0:
      player.note("hipMalloc(null)", hipMalloc(static_cast<void**>(nullptr), 64));
      break;
    case 1:
      player.note("hipFree(null)", hipFree(nullptr));
      break;
    case 2:
      player.note("hipHostFree(null)", hipHostFree(nullptr));
      break;
    case 3:
      player.note("hipHostRegister(null)", hipHostRegister(nullptr, 64, 0));
      break;
    case 4:
      player.note("hipHostUnregister(null)", hipHostUnregister(nullptr));
      break;
    default:
      player.note("hipMemset(null)", hipMemset(nullptr, 0, 64));
  }
}

void register_with_flags(Player& player) {
  Buffer& buffer = player.buffer();
  const auto flags = player.one_of<unsigned>({0, 1, 2, 3, 0x100});
  const bool is_empty = player.below(4) == 0;
  if (buffer.kind != Kind::pageable) return;
  player.wait_for(buffer);
  if (note_on(player, "hipHostRegister", buffer,
              fmt::format(", {}flags {:#x}", is_empty ? "size 0, " : "", flags),
              hipHostRegister(buffer.start, is_empty ? 0 : buffer.size_bytes, flags))) {
    std::ignore = hipHostUnregister(buffer.start);
  }
}

void describe_pointer(Player& player) {
  const Buffer& buffer = player.buffer();
  const std::byte* inside = buffer.start + player.below(buffer.size_bytes);
  hipPointerAttribute_t found{};
  if (!note_on(player, "hipPointerGetAttributes", buffer, "",
               hipPointerGetAttributes(&found, inside))) {
    return;
  }
  const auto part = [&](const char* name, const std::string& value) {
    player.note(fmt::format("{} of {}", name, buffer.kind_name()), name, value);
  };
  const auto place = [&](const void* address) {
    return address == nullptr ? "null" : address == inside ? "the same" : "another";
  };
  part("type", std::to_string(found.type));
  part("device", std::to_string(found.device));
  part("isManaged", std::to_string(found.isManaged));
  part("hostPointer", place(found.hostPointer));
  // Whether it is the same for registered memory depends on the host's addresses.
  part("devicePointer", found.devicePointer == nullptr ? "null" : "set");
}

void find_range(Player& player) {
  const Buffer& buffer = player.buffer();
  std::byte* inside = buffer.start + player.below(buffer.size_bytes);
  hipDeviceptr_t base = nullptr;
  std::size_t size = 0;
  if (note_on(player, "hipMemGetAddressRange", buffer, "",
              hipMemGetAddressRange(&base, &size, inside))) {
    player.note(fmt::format("range of {}", buffer.kind_name()), "its size",
                size == buffer.size_bytes ? "as allocated" : "another");
  }
}

void ask_as_host_memory(Player& player) {
  const Buffer& buffer = player.buffer();
  void* address = nullptr;
  unsigned flags = 0;
  note_on(player, "hipHostGetDevicePointer", buffer, "",
          hipHostGetDevicePointer(&address, buffer.start, 0));
  note_on(player, "hipHostGetFlags", buffer, "", hipHostGetFlags(&flags, buffer.start));
}

void advise(Player& player) {
  const Buffer& buffer = player.buffer();
  const bool sets = player.below(2) == 0;
  if (buffer.kind != Kind::managed) return;
  std::uint32_t is_set = 0;
  note_on(
      player, "hipMemAdvise", buffer, sets ? ", read mostly" : ", not read mostly",
      hipMemAdvise(buffer.start, buffer.size_bytes,
                   sets ? hipMemAdviseSetReadMostly : hipMemAdviseUnsetReadMostly, player.device));
  note_on(player, "hipMemRangeGetAttribute", buffer, "",
          hipMemRangeGetAttribute(&is_set, sizeof is_set, hipMemRangeAttributeReadMostly,
                                  buffer.start, buffer.size_bytes));
  player.note("read mostly", "its value", std::to_string(is_set));
}

void prefetch(Player& player) {
  Buffer& buffer = player.buffer();
  const Stream stream = player.stream();
  const int target = player.one_of({player.device, hipCpuDeviceId, player.device_count});
  if (buffer.kind != Kind::managed) return;
  player.use(buffer, stream);
  const char* where = target == hipCpuDeviceId        ? ", to the host"
                      : target == player.device_count ? ", to a missing device"
                                                      : ", to the device";
  note_on(player, "hipMemPrefetchAsync", buffer, where,
          hipMemPrefetchAsync(buffer.start, buffer.size_bytes, target, stream.handle));
}

}  // namespace

std::span<const Player::Step> memory_steps() {
  static constexpr Player::Step steps[] = {
      free_buffer,         free_on_stream,   free_with_another_call,
      allocate_with_flags, allocate_rows,    pass_null,
      register_with_flags, describe_pointer, find_range,
      ask_as_host_memory,  advise,           prefetch};
  return steps;
}

}  // namespace understudy::sequences
