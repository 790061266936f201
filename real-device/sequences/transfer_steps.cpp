// Steps that move bytes. What they did shows in the checksums of the buffers.

#include <algorithm>
#include <cstring>
#include <memory>

#include "real-device/sequences/player.hpp"

namespace understudy::sequences {
namespace {

/// Two buffers, and the stream that will work on both.
struct Route {
  explicit Route(Player& player)
      : to(player.buffer()),
        from(player.buffer()),
        is_async(player.below(3) != 0),
        stream(is_async ? player.stream() : player.null_stream()),
        names_direction(player.below(2) == 0) {
    if (!is_usable()) return;
    player.use(to, stream);
    player.use(from, stream);
  }

  [[nodiscard]] bool is_usable() const { return &to != &from; }
  [[nodiscard]] std::size_t room() const { return std::min(to.size_bytes, from.size_bytes); }
  [[nodiscard]] hipMemcpyKind direction() const {
    if (!names_direction) return hipMemcpyDefault;
    if (from.is_on_host()) return to.is_on_host() ? hipMemcpyHostToHost : hipMemcpyHostToDevice;
    return to.is_on_host() ? hipMemcpyDeviceToHost : hipMemcpyDeviceToDevice;
  }
  void note(Player& player, const std::string& function, const std::string& form,
            const std::string& sizes, hipError_t status) const {
    const std::string name = function + (is_async ? "Async" : "");
    player.note(fmt::format("{}({}, {}{})", name, to.kind_name(), from.kind_name(), form),
                fmt::format("{}({}, {}, {}, kind {}, {})", name, to.name, from.name, sizes,
                            static_cast<int>(direction()), stream.name),
                status);
  }

  Buffer& to;
  Buffer& from;
  bool is_async;
  Stream stream;
  bool names_direction;
};

void copy(Player& player) {
  const Route route(player);
  if (!route.is_usable()) return;
  const std::size_t size = player.below(route.room() + 1);
  const std::size_t to_offset = player.below(route.to.size_bytes - std::max(size, 1UL) + 1);
  const std::size_t from_offset = player.below(route.from.size_bytes - std::max(size, 1UL) + 1);
  void* to = route.to.start + to_offset;
  const void* from = route.from.start + from_offset;
  route.note(player, "hipMemcpy", size == 0 ? ", size 0" : "",
             fmt::format("offsets {} and {}, size {}", to_offset, from_offset, size),
             route.is_async ? hipMemcpyAsync(to, from, size, route.direction(), route.stream.handle)
                            : hipMemcpy(to, from, size, route.direction()));
}

void copy_rows(Player& player) {
  const Route route(player);
  if (!route.is_usable() || route.room() < 64) return;
  const std::size_t width = player.below(9);
  const std::size_t height = player.below(5);
  const std::size_t to_pitch = width + player.below(8);
  const bool is_too_wide = width > 1 && player.below(6) == 0;
  const std::size_t from_pitch = is_too_wide ? width - 1 : width + player.below(8);
  std::string form = is_too_wide ? ", wider than its pitch" : "";
  if (is_too_wide && height == 1) form += ", one row";
  if (width * height == 0) form += to_pitch * from_pitch == 0 ? ", empty, pitch 0" : ", empty";
  route.note(player, "hipMemcpy2D", form,
             fmt::format("pitches {} and {}, {} by {}", to_pitch, from_pitch, width, height),
             route.is_async
                 ? hipMemcpy2DAsync(route.to.start, to_pitch, route.from.start, from_pitch, width,
                                    height, route.direction(), route.stream.handle)
                 : hipMemcpy2D(route.to.start, to_pitch, route.from.start, from_pitch, width,
                               height, route.direction()));
}

void copy_with_bad_arguments(Player& player) {
  Buffer& buffer = player.buffer();
  const bool is_to_null = player.below(2) == 0;
  player.use(buffer, player.null_stream());
  player.note(is_to_null ? "hipMemcpy(to null)" : "hipMemcpy(from null)",
              hipMemcpy(is_to_null ? nullptr : buffer.start, is_to_null ? buffer.start : nullptr, 1,
                        hipMemcpyDefault));
}

void copy_in_a_graph(Player& player) {
  const Route route(player);
  if (!route.is_usable() || route.to.kind == Kind::pageable || route.from.kind == Kind::pageable)
    return;
  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr;
  hipGraphExec_t executable = nullptr;
  player.must("hipGraphCreate(&graph)", hipGraphCreate(&graph, 0));
  player.must(fmt::format("hipGraphAddMemcpyNode1D(graph, {}, {}, {})", route.to.name,
                          route.from.name, route.room()),
              hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, route.to.start, route.from.start,
                                      route.room(), hipMemcpyDefault));
  player.must("hipGraphInstantiateWithFlags(&executable, graph)",
              hipGraphInstantiateWithFlags(&executable, graph, 0));
  player.must(fmt::format("hipGraphLaunch(executable, {})", route.stream.name),
              hipGraphLaunch(executable, route.stream.handle));
  player.wait_for(route.to);
  player.must("hipGraphExecDestroy(executable)", hipGraphExecDestroy(executable));
  player.must("hipGraphDestroy(graph)", hipGraphDestroy(graph));
}

/// Null where its device may not reach the memory.
Buffer* buffer_to_fill(Player& player, const Stream& stream) {
  Buffer& buffer = player.buffer();
  if (buffer.device != stream.device || buffer.kind == Kind::pageable) return nullptr;
  player.use(buffer, stream);
  return &buffer;
}

void fill(Player& player) {
  const Stream stream = player.stream();
  const Buffer* buffer = buffer_to_fill(player, stream);
  const auto element = player.one_of<std::size_t>({1, 2, 4});
  if (buffer == nullptr || buffer->size_bytes < element) return;
  const std::size_t first = player.below(buffer->size_bytes / element);
  const std::size_t count = player.below(buffer->size_bytes / element - first + 1);
  const auto value = static_cast<int>(player.below(1U << 30));
  void* start = buffer->start + first * element;
  const std::string name = fmt::format("hipMemsetD{}Async", 8 * element);
  player.note(fmt::format("{}({}{})", name, buffer->kind_name(), count == 0 ? ", count 0" : ""),
              fmt::format("{}({}+{}, {:#x}, {}, {})", name, buffer->name, first * element, value,
                          count, stream.name),
              element == 1   ? hipMemsetD8Async(start, value, count, stream.handle)
              : element == 2 ? hipMemsetD16Async(start, value, count, stream.handle)
                             : hipMemsetD32Async(start, value, count, stream.handle));
}

void fill_rows(Player& player) {
  const Stream stream = player.stream();
  const Buffer* buffer = buffer_to_fill(player, stream);
  if (buffer == nullptr || buffer->size_bytes < 64) return;
  const std::size_t width = player.below(9);
  const std::size_t height = player.below(5);
  const std::size_t pitch = width + player.below(8);
  const auto value = static_cast<int>(player.below(1000));
  player.note(fmt::format("hipMemset2DAsync({}{})", buffer->kind_name(),
                          width * height == 0 ? ", empty" : ""),
              fmt::format("hipMemset2DAsync({}, pitch {}, {:#x}, {} by {}, {})", buffer->name,
                          pitch, value, width, height, stream.name),
              hipMemset2DAsync(buffer->start, pitch, value, width, height, stream.handle));
}

void fill_by_the_host(Player& player) {
  const Stream stream = player.stream();
  Buffer& buffer = player.buffer();
  if (buffer.kind != Kind::pinned && buffer.kind != Kind::registered) return;
  player.use(buffer, stream);
  const auto work = [](void* data) {
    const std::unique_ptr<std::span<std::byte>> bytes(static_cast<std::span<std::byte>*>(data));
    for (std::byte& byte : *bytes) byte = ~byte;
  };
  player.must(fmt::format("hipLaunchHostFunc({}, invert, {})", stream.name, buffer.name),
              hipLaunchHostFunc(stream.handle, work,
                                new std::span(buffer.start, std::min(buffer.size_bytes, 64UL))));
}

void read_back(Player& player) { player.note_content(player.buffer()); }

}  // namespace

std::span<const Player::Step> transfer_steps() {
  static constexpr Player::Step steps[] = {
      copy, copy, copy,      copy_rows,        copy_rows, copy_with_bad_arguments, copy_in_a_graph,
      fill, fill, fill_rows, fill_by_the_host, read_back};
  return steps;
}

}  // namespace understudy::sequences
