// Every modelled function, with each argument in turn made as bad as its type allows. The generated
// signatures drive it, so a function is covered from the day that it is modelled.

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "generated/hip_runtime.hpp"
#include "harness/runtime/findings.hpp"
#include "tests/mocks/hip/seam/world.hpp"

namespace {

using understudy::registry::Binding;
using understudy::registry::Signature;
using understudy::registry::Type;

bool returns_compiler_status(const Signature& function) {
  return function.result->name == std::string_view("hiprtcResult");
}

/// A number, handle or pointer in a call: an argument, or a field of one, or of what it points to.
struct Slot {
  const Type* type;
  std::byte* value;
  std::string name;

  void set(Word word) const { std::memcpy(value, &word, type->size_bytes); }
  [[nodiscard]] bool is_size() const {
    return type->kind == Type::Kind::unsigned_integer && type->size_bytes == 8;
  }
};

class Call {
 public:
  Call(Binding& binding, const Circumstances& circumstances)
      : world_(circumstances, binding.signature.name), binding_(binding) {
    const std::span parameters = binding.signature.parameters;
    values_.resize(parameters.size() + 1);  // the last is for the result
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      add_good({parameters[index].type, values_[index].bytes.data(), parameters[index].name});
    }
  }

  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  std::vector<Word> bad_values(const Slot& slot) { return world_.bad(*slot.type, slot.name); }

  /// Also runs whatever work the call left behind. False if the call is refused.
  bool make() {
    std::vector<void*> arguments;
    for (Value& value : values_) arguments.push_back(&value);
    const int status = understudy::mocks::hip::enter(binding_, arguments.data());
    world_.run_pending_work();
    if (returns_compiler_status(binding_.signature))
      return load_word(*binding_.signature.result, &values_.back()) == HIPRTC_SUCCESS;
    return status == hipSuccess || status == hipErrorNotReady;
  }

 private:
  struct alignas(std::max_align_t) Value {
    std::array<std::byte, 128> bytes{};
  };

  void add_good(const Slot& slot) {
    if (slot.type->kind == Type::Kind::record) return add_fields(*slot.type, slot.value, slot.name);
    const Word good = world_.good(*slot.type, slot.name);
    slot.set(good);
    slots_.push_back(slot);
    if (slot.type->kind == Type::Kind::pointer && good != 0) {
      add_fields(*slot.type->pointee, reinterpret_cast<std::byte*>(good), slot.name);
    }
  }

  void add_fields(const Type& record, std::byte* start, const std::string& name) {
    for (const auto& field : record.fields) {
      add_good({field.type, start + field.offset_bytes, name + "." + field.name});
    }
  }

  World world_;
  Binding& binding_;
  std::vector<Slot> slots_;
  std::vector<Value> values_;
};

/// ROCm looks at a context only to make it current, and a launch's configuration is only stored
/// until the launch.
bool looks_at(const Type& handle, const Signature& function) {
  const std::string_view name = function.name;
  if (handle.name == std::string_view("ctx"))
    return name == "hipCtxPushCurrent" || name == "hipCtxSetCurrent";
  return (function.returns_status || returns_compiler_status(function)) &&
         !name.ends_with("Configuration") && name != "hipConfigureCall";
}

/// A context never dies, and ROCm takes a dead user object without an error.
bool is_dead_but_allowed(const Type& handle, std::string_view function) {
  if (handle.name == std::string_view("ctx")) return true;
  return handle.name == std::string_view("user_object") &&
         std::ranges::any_of(understudy::findings::raised(), [&](const auto& each) {
           return each.rule == "use-after-free" && each.call.name == function;
         });
}

class BadArguments : public testing::TestWithParam<Circumstances> {
 protected:
  static void try_bad_value(Binding& binding, std::size_t slot_index, std::size_t value_index) {
    Call call(binding, GetParam());
    const Slot& slot = call.slots()[slot_index];
    slot.set(call.bad_values(slot)[value_index]);
    const bool is_no_handle = slot.type->kind == Type::Kind::handle && value_index > 0 &&
                              slot.name.find('.') == std::string::npos;
    if (!call.make() || !is_no_handle || !looks_at(*slot.type, binding.signature)) return;
    EXPECT_TRUE(value_index == 1 && is_dead_but_allowed(*slot.type, binding.signature.name))
        << binding.signature.name << " accepts bad handle " << value_index << " as " << slot.name;
  }

  /// Sizes that are each harmless may overflow together.
  static void try_all_sizes_at(Word size_bytes, Binding& binding) {
    Call call(binding, GetParam());
    for (const Slot& slot : call.slots()) {
      if (slot.is_size()) slot.set(size_bytes);
    }
    call.make();
  }
};

INSTANTIATE_TEST_SUITE_P(Under, BadArguments,
                         testing::Values(Circumstances{"Rocm5WithDeviceMemory", {5, 2}, true},
                                         Circumstances{"Rocm6WithPinnedMemory", {6, 3}, false},
                                         Circumstances{"Rocm7WithDeviceMemory", {7, 0}, true}),
                         [](const auto& each) { return each.param.name; });

TEST_P(BadArguments, CrashNoFunctionAndNoBadHandleIsAccepted) {
  int modelled = 0;
  std::vector<std::string> refused_anyway;
  // A call may write a file.
  const std::filesystem::path folder =
      testing::TempDir() + "bad-arguments-" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  std::filesystem::current_path(folder);
  for (Binding& binding : understudy::mocks::hip::bindings()) {
    if (binding.behaviour == nullptr) continue;
    ++modelled;
    std::vector<std::size_t> value_counts;
    bool has_sizes = false;
    {
      Call good(binding, GetParam());
      has_sizes = std::ranges::any_of(good.slots(), &Slot::is_size);
      for (const Slot& slot : good.slots()) value_counts.push_back(good.bad_values(slot).size());
      if (!good.make()) refused_anyway.emplace_back(binding.signature.name);
    }
    for (std::size_t slot = 0; slot < value_counts.size(); ++slot) {
      for (std::size_t value = 0; value < value_counts[slot]; ++value) {
        try_bad_value(binding, slot, value);
      }
    }
    if (!has_sizes) continue;
    for (const int bits : {22, 32, 63}) try_all_sizes_at(Word{1} << bits, binding);
  }
  std::filesystem::remove_all(folder);
  (void)take_rules();
  EXPECT_GT(modelled, 150);
  EXPECT_LT(refused_anyway.size(), modelled / 5)
      << "a call that is refused anyway shows little: " << testing::PrintToString(refused_anyway);
}

TEST_P(BadArguments, NoFieldOfA3dCopyOverflowsIntoSuccess) {
  const World world(GetParam());
  void* memory = nullptr;
  EXPECT_OK(hipMalloc(&memory, 64));
  using Copy = hipMemcpy3DParms;
  const Copy good{.srcPtr = {memory, 4, 4, 4},
                  .dstPtr = {memory, 4, 4, 4},
                  .extent = {2, 2, 2},
                  .kind = hipMemcpyDefault};
  EXPECT_OK(hipMemcpy3D(&good));

  Copy bad{};
  for (std::size_t* field : {&bad.srcPos.x, &bad.srcPos.y, &bad.srcPos.z, &bad.dstPos.x,
                             &bad.dstPos.y, &bad.dstPos.z, &bad.srcPtr.pitch, &bad.srcPtr.ysize,
                             &bad.extent.width, &bad.extent.height, &bad.extent.depth}) {
    for (const std::size_t huge : {SIZE_MAX, SIZE_MAX / 2 + 1, SIZE_MAX / 4, SIZE_MAX / 16}) {
      bad = good;
      *field = huge;
      EXPECT_NE(hipMemcpy3D(&bad), hipSuccess)
          << huge << " at offset " << reinterpret_cast<Word>(field) - reinterpret_cast<Word>(&bad);
    }
  }
  (void)take_rules();
}

}  // namespace
