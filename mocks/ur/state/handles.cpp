#include "mocks/ur/state/handles.hpp"

#include <fmt/format.h>

#include <understudy/ur_handle.hpp>
#include <utility>

#include "harness/runtime/findings.hpp"
#include "harness/support/text.hpp"
#include "mocks/ur/state/uncounted.hpp"

namespace understudy::mocks::ur {
namespace {

using findings::Rule;

constexpr std::size_t max_dead_handles = 16384;

}  // namespace

Object* Object::source(std::string_view wanted) const {
  for (const auto& [role, object] : sources) {
    if (role == wanted) return object.get();
  }
  for (const auto& [role, object] : sources) {
    if (Object* found = object->source(wanted)) return found;
  }
  return nullptr;
}

Object& Handles::add(Object::Origin origin) {
  Uncounted::forget_all();
  auto object = std::make_shared<Object>();
  object->origin = origin;
  object->block = std::make_unique<mock::dummy_handle_t_>();
  object->block->tables = ur_dispatch_block;
  object->address = object->block.get();
  return *(objects_[object->address] = object);
}

Object& Handles::create(const std::string& type_name) {
  Object& object = create_permanent(type_name, ++numbering_[type_name]);
  object.serial = next_serial_++;
  object.count_is_known = true;
  object.made_by = findings::CallSite::here();
  return object;
}

Object& Handles::create_permanent(const std::string& type_name, unsigned number) {
  Object& object = add(Object::Origin::mock);
  object.type_name = type_name;
  object.name = fmt::format("{}#{}", type_name, number);
  return object;
}

Object& Handles::create_dummy(unsigned char* data, std::size_t size_bytes) {
  Object& object = add(Object::Origin::dummy);
  object.name = fmt::format("dummy#{}", ++numbering_["dummy"]);
  object.count_is_known = true;
  mock::dummy_handle_t_& block = *object.block;
  if (data == nullptr) block.MStorage.resize(size_bytes);
  block.MData = data != nullptr ? data : block.MStorage.data();
  block.MSize = size_bytes;
  return object;
}

Object* Handles::find(const void* handle) const {
  const auto found = objects_.find(handle);
  return found == objects_.end() ? nullptr : found->second.get();
}

Object& Handles::operator[](const void* handle) {
  std::shared_ptr<Object>& object = objects_[handle];
  if (!object) {
    object = std::make_shared<Object>();
    object->address = const_cast<void*>(handle);
  }
  return *object;
}

bool Handles::check_alive(const void* handle) {
  const Object* object = find(handle);
  if (object == nullptr || !object->released) return true;
  const bool was_released = object->references() == 0;
  findings::raise(Rule::use_after_free,
                  fmt::format("{} is used after {}", object->name,
                              was_released ? "its last release" : "the end of its UrMachine"),
                  findings::CallSite::here(), was_released ? object->released_by : object->made_by);
  return false;
}

void Handles::retain(Object& object) {
  if (object.block) ++object.block->MRefCounter;
}

void Handles::release(Object& object) {
  if (!object.block || object.references() == 0) return;
  if (--object.block->MRefCounter != 0 || !object.count_is_known) return;
  object.released_by = findings::CallSite::here();
  for (const auto& action : std::exchange(object.on_release, {})) action();
  quarantine(object);
}

void Handles::quarantine(Object& object) {
  object.released = true;
  object.block->MStorage = std::vector<unsigned char>();
  quarantine_.push_back(object.shared_from_this());
  if (quarantine_.size() <= max_dead_handles) return;
  if (quarantine_.front()->released) objects_.erase(quarantine_.front()->address);
  quarantine_.pop_front();
}

void* Handles::handle_for_query(Object& object) {
  if (std::exchange(object.released, false)) {
    object.count_is_known = false;
    objects_[object.address] = object.shared_from_this();
  }
  return object.address;
}

void Handles::report_leaks(const Checkpoint& since) {
  std::map<std::uint64_t, Object*> leaks;
  for (const auto& [address, object] : objects_) {
    if (object->is_ours() && object->serial >= since.serial && object->count_is_known &&
        !object->released && object->references() > 0) {
      leaks[object->serial] = object.get();
    }
  }
  for (const auto& [serial, object] : leaks) {
    object->count_is_known = false;
    findings::raise(Rule::leak_handle,
                    object->name + " still has " + text::counted(object->references(), "reference"),
                    object->made_by);
  }
}

void Handles::roll_back(const Checkpoint& to) {
  std::erase_if(objects_,
                [](const auto& entry) { return entry.second->origin == Object::Origin::invented; });
  std::vector<std::shared_ptr<Object>> survivors;
  for (const auto& [address, object] : objects_) {
    if (object->serial >= to.serial && !object->released) survivors.push_back(object);
  }
  for (const auto& object : survivors) {
    object->on_release.clear();
    object->drop_state();
    quarantine(*object);
  }
  numbering_ = to.numbering;
}

}  // namespace understudy::mocks::ur
