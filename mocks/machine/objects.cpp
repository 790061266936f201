#include "mocks/machine/objects.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace understudy::mocks::machine {
namespace {

// A handle is a tag, a kind and a serial number. The tag makes it no valid address, so a program
// that looks behind one faults at once.
constexpr Handle tag = Handle{0x0bad} << 48;
constexpr int kind_shift = 44;
constexpr int serial_shift = 4;
constexpr Handle serial_mask = (Handle{1} << kind_shift) - 1;

constexpr std::array kind_names{
    "stream",          "event",           "pool",  "module",     "function",
    "context",         "graph",           "node",  "executable", "user object",
    "physical memory", "external memory", "array", "texture",    "surface"};

// They go on counting across resets, so a handle from before one is foreign.
constinit std::array<std::uint64_t, kind_names.size()> serials{};

std::size_t kind_index(Handle handle) { return (handle ^ tag) >> kind_shift; }

}  // namespace

Objects::Objects(checker::Checker& checker) : checker_(checker), serials_before_(serials) {}

Handle Objects::null_stream_handle(int device) {
  return tag | kind_count << kind_shift | static_cast<Handle>(device) << serial_shift;
}

void Objects::add(Kind kind, std::shared_ptr<Object> object,
                  std::optional<findings::Rule> leak_rule) {
  const auto index = static_cast<std::size_t>(kind);
  const Handle handle = tag | index << kind_shift | ++serials[index] << serial_shift;
  object->handle = handle;
  if (leak_rule) {
    object->created = findings::CallSite::here();
    checker_.leaks().created(handle, {*leak_rule, object->device, object->created});
  }
  alive_.emplace(handle, std::move(object));
}

Object* Objects::find(Kind kind, Handle handle) const {
  if (kind_index(handle) != static_cast<std::size_t>(kind)) return nullptr;
  const auto found = alive_.find(handle);
  return found == alive_.end() ? nullptr : found->second.get();
}

void Objects::destroy(const Object& object) {
  const Handle handle = object.handle;
  if (alive_.erase(handle) != 0) checker_.destroyed(handle);
}

void Objects::report_if_dead(const void* pointer) const {
  const Handle handle = address_of(pointer);
  if (!alive_.contains(handle)) checker_.lifetimes().check_dead_handle(handle);
}

std::string Objects::name_of(Handle handle) const {
  const std::size_t index = kind_index(handle);
  if (index > kind_count || handle % (1 << serial_shift) != 0) return {};
  const std::uint64_t serial = (handle & serial_mask) >> serial_shift;
  if (index == kind_count) return fmt::format("the null stream of device {}", serial);
  if (serial <= serials_before_[index] || serial > serials[index]) return {};
  return fmt::format("{}#{}", kind_names[index], serial - serials_before_[index]);
}

std::vector<std::shared_ptr<Object>> Objects::alive() const {
  std::vector<std::shared_ptr<Object>> objects;
  objects.reserve(alive_.size());
  for (const auto& [handle, object] : alive_) objects.push_back(object);
  std::ranges::sort(objects, {}, &Object::handle);
  return objects;
}

}  // namespace understudy::mocks::machine
