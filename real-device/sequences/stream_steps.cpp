// Steps with streams, events and devices. A query follows a wait, so no answer depends on time.

#include "real-device/sequences/player.hpp"

namespace understudy::sequences {
namespace {

const char* state_of(const Event& event) {
  return !event.is_recorded ? "unrecorded" : event.is_timed ? "timed" : "untimed";
}

void destroy_stream(Player& player) {
  const Stream stream = player.stream();
  if (stream.handle != nullptr) return player.release(stream);
  player.note("hipStreamDestroy(null)", hipStreamDestroy(nullptr));
}

void create_with_flags(Player& player) {
  const auto flags = static_cast<unsigned>(player.below(9));
  if (player.below(2) == 0) {
    hipEvent_t event = nullptr;
    if (player.note(fmt::format("hipEventCreateWithFlags(flags {})", flags),
                    hipEventCreateWithFlags(&event, flags))) {
      std::ignore = hipEventDestroy(event);
    }
  } else if (hipStream_t stream = nullptr;
             player.note(fmt::format("hipStreamCreateWithFlags(flags {})", flags),
                         hipStreamCreateWithFlags(&stream, flags))) {
    std::ignore = hipStreamDestroy(stream);
  }
}

void query_stream(Player& player) {
  const Stream stream = player.stream();
  player.must(fmt::format("hipStreamSynchronize({})", stream.name),
              hipStreamSynchronize(stream.handle));
  player.must(fmt::format("hipStreamQuery({})", stream.name), hipStreamQuery(stream.handle));
  if (stream.handle == nullptr) return;
  unsigned flags = 0;
  player.must(fmt::format("hipStreamGetFlags({})", stream.name),
              hipStreamGetFlags(stream.handle, &flags));
  player.note("flags of a stream", "its flags", std::to_string(flags));
}

void destroy_event(Player& player) { player.release(player.event()); }

void record(Player& player) {
  Event& event = player.event();
  const Stream stream = player.stream();
  event.is_recorded |=
      player.note("hipEventRecord", fmt::format("hipEventRecord({}, {})", event.name, stream.name),
                  hipEventRecord(event.handle, stream.handle));
}

void wait_for_event(Player& player) {
  const Event& event = player.event();
  const Stream stream = player.stream();
  const auto flags = player.one_of<unsigned>({0, 0, 0, 0x10});
  player.note(fmt::format("hipStreamWaitEvent({}, flags {:#x})", state_of(event), flags),
              fmt::format("hipStreamWaitEvent({}, {}, {:#x})", stream.name, event.name, flags),
              hipStreamWaitEvent(stream.handle, event.handle, flags));
}

void synchronize(Player& player, const Event& event) {
  player.must(fmt::format("hipEventSynchronize({})", event.name),
              hipEventSynchronize(event.handle));
}

void query_event(Player& player) {
  const Event& event = player.event();
  synchronize(player, event);
  player.must(fmt::format("hipEventQuery({})", event.name), hipEventQuery(event.handle));
}

void time_events(Player& player) {
  const Event& start = player.event();
  const Event& stop = player.event();
  synchronize(player, start);
  synchronize(player, stop);
  float milliseconds = 0;
  player.note(fmt::format("hipEventElapsedTime({}, {})", state_of(start),
                          &start == &stop ? "the same" : state_of(stop)),
              fmt::format("hipEventElapsedTime({}, {})", start.name, stop.name),
              hipEventElapsedTime(&milliseconds, start.handle, stop.handle));
}

void choose_device(Player& player) {
  const int device = static_cast<int>(player.below(player.device_count + 2)) - 1;
  if (device < 0 || device == player.device_count) {
    player.note("hipSetDevice(a missing one)", hipSetDevice(device));
    return;
  }
  player.must("hipDeviceSynchronize()", hipDeviceSynchronize());
  // The null stream is about to be another.
  player.wait_for_all();
  player.must(fmt::format("hipSetDevice({})", device), hipSetDevice(device));
  player.device = device;
}

void try_peer(Player& player) {
  const auto peer = static_cast<int>(player.below(player.device_count));
  if (peer == player.device) return;
  int can_access = 0;
  player.must(fmt::format("hipDeviceCanAccessPeer({}, {})", player.device, peer),
              hipDeviceCanAccessPeer(&can_access, player.device, peer));
  const char* link = can_access != 0 ? "linked" : "unlinked";
  player.note(fmt::format("hipDeviceEnablePeerAccess({})", link),
              hipDeviceEnablePeerAccess(peer, 0));
  player.note(fmt::format("hipDeviceDisablePeerAccess({})", link),
              hipDeviceDisablePeerAccess(peer));
}

}  // namespace

std::span<const Player::Step> stream_steps() {
  static constexpr Player::Step steps[] = {
      destroy_stream, create_with_flags, query_stream, destroy_event, record,  record,
      wait_for_event, query_event,       time_events,  choose_device, try_peer};
  return steps;
}

}  // namespace understudy::sequences
