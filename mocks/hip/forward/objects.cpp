#include "mocks/hip/forward/objects.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace understudy::mocks::hip::forward {
namespace {

// Null streams come before the families.
constexpr Handle first_family = 2;

std::string_view noun_of(std::string_view type_name) {
  if (type_name == "graph_exec") return "executable";
  if (type_name == "graph_node") return "node";
  if (type_name == "mem_generic_allocation_handle") return "memory";
  if (type_name == "texture_object") return "texture";
  if (type_name == "surface_object") return "surface";
  if (type_name == "mem_pool") return "pool";
  return type_name == "ctx" ? "context" : type_name;
}

}  // namespace

Family& Objects::family(std::string_view type_name) {
  const auto known = std::ranges::find(families_, type_name, &Family::type_name);
  if (known != families_.end()) return *known;
  return families_.emplace_back(
      Family{type_name, (first_family + families_.size()) << family_shift});
}

Object& Objects::create(Family& family, Address real, int device,
                        std::optional<findings::Rule> leak_rule) {
  Object& object = family.objects[real];
  checker_.leaks().forget(object.handle);
  object = {family.next_handle(), device};
  if (leak_rule) {
    object.created = findings::CallSite::here();
    checker_.leaks().created(object.handle, {*leak_rule, device, object.created});
  }
  return object;
}

void Objects::destroy(Family& family, Address real, Handle handle) {
  checker_.destroyed(handle);
  if (Object* object = family.find(real); object != nullptr && object->handle == handle) {
    *object = {.handle = handle, .is_alive = false};
  }
}

void Objects::forget_device(int device) {
  for (Family& family : families_) {
    family.last_found = nullptr;
    std::erase_if(family.objects, [&](const auto& entry) {
      if (entry.second.device == device) checker_.leaks().forget(entry.second.handle);
      return entry.second.device == device;
    });
  }
}

void Objects::forgive_leak(Address real) {
  for (Family& family : families_) {
    if (const Object* object = family.find(real)) checker_.leaks().forget(object->handle);
  }
}

std::string Objects::name_of(Handle handle) const {
  const Handle index = handle >> family_shift;
  const Handle number = handle % null_streams;
  if (index == 0) return {};
  if (index < first_family) return fmt::format("the null stream of device {}", number);
  return fmt::format("{}#{}", noun_of(families_[index - first_family].type_name), number);
}

}  // namespace understudy::mocks::hip::forward
