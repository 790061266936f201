// Every modelled function, with each argument in turn made as bad as its type allows. The generated
// signatures drive it, so a function is covered from the day that it is modelled.

#include <array>
#include <cstring>

#include "generated/hip_runtime.hpp"
#include "harness/controls/simulator.hpp"
#include "harness/machine_file/machine_spec.hpp"
#include "tests/simulator/machine.hpp"

namespace {

using understudy::registry::Binding;
using understudy::registry::Type;
using Kind = Type::Kind;
using Word = std::uint64_t;

template <class T>
Word word_of(T* pointer) {
  return reinterpret_cast<Word>(pointer);
}

/// Finishes within any stream's work, and is a fit body for every callback.
void do_nothing() {}

/// A live and a dead object of each kind, on a machine that has just started.
class World {
 public:
  World() {
    static const auto pair = understudy::machine_file::load_machine("pair");
    understudy::controls::Simulator& simulator = *understudy::controls::simulator();
    simulator.reset(pair, simulator.rocm(), 0);
    const Objects gone = make();
    EXPECT_OK(hipStreamDestroy(gone.stream));
    EXPECT_OK(hipEventDestroy(gone.event));
    EXPECT_OK(hipModuleUnload(gone.module));
    EXPECT_OK(hipMemPoolDestroy(gone.pool));
    EXPECT_OK(hipCtxDestroy(gone.context));
    EXPECT_OK(hipHostFree(gone.memory));
    dead_ = gone;
    live_ = make();
    EXPECT_OK(hipEventRecord(live_.event, live_.stream));
  }

  /// What a correct program might pass.
  Word good(const Type& type) {
    switch (type.kind) {
      case Kind::handle:
        return live_.handle_for(type);
      case Kind::address:
        return word_of(live_.memory);
      case Kind::pointer:
        return word_of(zeros());
      case Kind::text:
        return word_of(std::memcpy(zeros(), "body", sizeof "body"));  // it may be an output
      case Kind::function:
        return word_of(do_nothing);
      case Kind::unsigned_integer:
        return type.size_bytes == sizeof(std::size_t) ? 4 : small_;
      case Kind::enumeration:
        return type.enumerators.empty() ? 0 : type.enumerators.front().value;
      default:
        return 0;
    }
  }

  /// Null comes first. A wild address is left out: no runtime could write a result there.
  std::vector<Word> bad(const Type& type) {
    switch (type.kind) {
      case Kind::handle: {
        const bool is_stream = live_.handle_for(type) == word_of(live_.stream);
        return {0, dead_.handle_for(type), 0xdeadbeef0, word_of(zeros()),
                is_stream ? word_of(live_.event) : word_of(live_.stream)};
      }
      case Kind::address:
        return {0, word_of(dead_.memory), word_of(zeros())};
      case Kind::pointer:
      case Kind::text:
      case Kind::function:
        return {0};
      case Kind::signed_integer:
      case Kind::unsigned_integer:
        return {0, UINT64_MAX, INT32_MAX, Word{1} << 31, Word{1} << 40, Word{1} << 62, INT64_MAX};
      case Kind::enumeration: {
        std::vector<Word> all;
        for (const auto& each : type.enumerators) all.push_back(each.value);
        return all;
      }
      default:
        return {};
    }
  }

  /// A count or a dimension wants 1, and flags want 0.
  void use_for_small_numbers(Word value) { small_ = value; }

 private:
  static constexpr std::size_t scratch_bytes = 8192;

  struct Objects {
    hipStream_t stream;
    hipEvent_t event;
    hipModule_t module;
    hipFunction_t function;
    hipMemPool_t pool;
    hipCtx_t context;
    void* memory;

    [[nodiscard]] Word handle_for(const Type& type) const {
      const auto is = [&](const char* noun) { return strcasestr(type.name, noun) != nullptr; };
      if (is("stream")) return word_of(stream);
      if (is("event")) return word_of(event);
      if (is("symbol") || is("function")) return word_of(function);
      if (is("module")) return word_of(module);
      if (is("pool")) return word_of(pool);
      return word_of(context);
    }
  };

  static Objects make() {
    Objects objects{};
    const hipMemPoolProps on_device_0{.allocType = hipMemAllocationTypePinned,
                                      .location = {.type = hipMemLocationTypeDevice}};
    EXPECT_OK(hipStreamCreate(&objects.stream));
    EXPECT_OK(hipEventCreate(&objects.event));
    EXPECT_OK(hipModuleLoadData(&objects.module, test_image()));
    EXPECT_OK(hipModuleGetFunction(&objects.function, objects.module, "body"));
    EXPECT_OK(hipMemPoolCreate(&objects.pool, &on_device_0));
    EXPECT_OK(hipCtxCreate(&objects.context, 0, 0));
    EXPECT_OK(hipHostMalloc(&objects.memory, scratch_bytes));
    return objects;
  }

  char* zeros() { return scratch_.emplace_back(scratch_bytes).data(); }

  Objects live_{};
  Objects dead_{};
  Word small_ = 0;
  std::vector<std::vector<char>> scratch_;
};

/// A number, handle or pointer in a call: an argument, or a field of one that is passed by value.
struct Slot {
  const Type* type;
  std::size_t argument;
  std::size_t offset_bytes;
  std::string name;
};

void add_slots(std::vector<Slot>& slots, const Slot& whole) {
  if (whole.type->kind != Kind::record) slots.push_back(whole);
  for (const auto& field : whole.type->fields) {
    add_slots(slots, {field.type, whole.argument, whole.offset_bytes + field.offset_bytes,
                      whole.name + "." + field.name});
  }
}

class Call {
 public:
  Call(Binding& binding, Word small) : binding_(binding) {
    world_.use_for_small_numbers(small);
    const std::span parameters = binding.signature.parameters;
    values_.resize(parameters.size() + 1);  // the last is for the result
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      add_slots(slots_, {parameters[index].type, index, 0, parameters[index].name});
    }
    for (const Slot& slot : slots_) set(slot, world_.good(*slot.type));
  }

  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  std::vector<Word> bad_values(const Slot& slot) { return world_.bad(*slot.type); }

  void set(const Slot& slot, Word value) {
    std::memcpy(&values_[slot.argument].bytes[slot.offset_bytes], &value, slot.type->size_bytes);
  }

  /// Also runs whatever work the call left behind.
  int make() {
    std::vector<void*> arguments;
    for (Value& value : values_) arguments.push_back(&value);
    const int status = understudy::mocks::hip::enter(binding_, arguments.data());
    EXPECT_OK(hipDeviceSynchronize());
    return status;
  }

 private:
  struct alignas(std::max_align_t) Value {
    std::array<std::byte, 128> bytes{};
  };

  World world_;
  Binding& binding_;
  std::vector<Slot> slots_;
  std::vector<Value> values_;
};

/// ROCm ignores most contexts, and a launch's configuration is only stored until the launch.
bool looks_at_handles(const understudy::registry::Signature& function) {
  const std::string_view name = function.name;
  return function.returns_status && !name.starts_with("hipCtx") &&
         !name.ends_with("Configuration") && name != "hipConfigureCall";
}

void try_bad_value(Binding& binding, Word small, std::size_t slot_index, std::size_t value_index) {
  Call call(binding, small);
  const Slot& slot = call.slots()[slot_index];
  call.set(slot, call.bad_values(slot)[value_index]);
  const int status = call.make();
  const bool is_no_handle = slot.type->kind == Kind::handle && value_index > 0;
  EXPECT_FALSE(is_no_handle && status == hipSuccess && looks_at_handles(binding.signature))
      << binding.signature.name << " accepts bad handle " << value_index << " as " << slot.name;
}

/// Sizes that are each harmless may overflow together.
void try_all_sizes_at(Word size_bytes, Binding& binding, Word small) {
  Call call(binding, small);
  for (const Slot& slot : call.slots()) {
    const bool is_size = slot.type->kind == Kind::unsigned_integer && slot.type->size_bytes == 8;
    if (is_size) call.set(slot, size_bytes);
  }
  call.make();
}

TEST(BadArguments, CrashNoFunctionAndNoBadHandleIsAccepted) {
  int modelled = 0;
  int succeeded = 0;
  for (Binding& binding : understudy::mocks::hip::bindings()) {
    if (binding.behaviour == nullptr) continue;
    ++modelled;
    const bool wants_ones = Call(binding, 0).make() != hipSuccess;
    const Word small = wants_ones ? 1 : 0;
    std::vector<std::size_t> value_counts;
    {
      Call good(binding, small);
      for (const Slot& slot : good.slots()) value_counts.push_back(good.bad_values(slot).size());
      succeeded += good.make() == hipSuccess ? 1 : 0;
    }
    for (std::size_t slot = 0; slot < value_counts.size(); ++slot) {
      for (std::size_t value = 0; value < value_counts[slot]; ++value) {
        try_bad_value(binding, small, slot, value);
      }
    }
    for (const int bits : {22, 32, 63}) try_all_sizes_at(Word{1} << bits, binding, small);
  }
  (void)take_rules();
  EXPECT_GT(modelled, 150);
  EXPECT_GT(succeeded, modelled / 2) << "a call that is refused anyway shows little";
}

// Its sizes lie behind a pointer, where the test above leaves zeros.
TEST(BadArguments, NoFieldOfA3dCopyOverflowsIntoSuccess) {
  const World world;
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
          << huge << " at offset " << word_of(field) - word_of(&bad);
    }
  }
  (void)take_rules();
}

}  // namespace
