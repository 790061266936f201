#include "tests/mocks/hip/seam/world.hpp"

#include <algorithm>
#include <cstring>
#include <understudy/code_object.hpp>

#include "harness/formats/machine_file/machine_spec.hpp"
#include "harness/runtime/simulator.hpp"
#include "harness/support/text.hpp"

extern "C" {
// NOLINTBEGIN(bugprone-reserved-identifier): only the compiler's own code declares these.
void** __hipRegisterFatBinary(const void*);
void __hipUnregisterFatBinary(void**);
void __hipRegisterFunction(void**, const void*, char*, const char*, unsigned, void*, void*, dim3*,
                           dim3*, int*);
void __hipRegisterVar(void**, void*, char*, char*, int, size_t, int, int);
// NOLINTEND(bugprone-reserved-identifier)
}

namespace {

using Kind = World::Type::Kind;

constexpr std::size_t scratch_bytes = 8192;

template <class T>
Word word_of(T* pointer) {
  return reinterpret_cast<Word>(pointer);
}

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string lower = understudy::text::lower_case(name);
  return std::ranges::any_of(words, [&](auto word) { return lower.find(word) != lower.npos; });
}

/// Finishes within any stream's work, and is a fit body for every callback.
void do_nothing() {}

/// Its kernel and its variable are both called "body".
const void* image_with_a_variable() {
  static const std::vector<std::byte> image = understudy::code_object::write_elf(
      {.target = "gfx90a", .kernels = {{.name = "body"}}, .globals = {{"body", 64}}});
  return image.data();
}

Word good_number(const World::Type& type, std::string_view name) {
  if (mentions(name, {"desc.x", "desc.y", "desc.z", "desc.w"}) && !mentions(name, {"width"}))
    return 32;
  name.remove_prefix(name.rfind('.') + 1);  // of a field, its own name
  if (mentions(name, {"peer", "dstdevice", "device2"})) return 1;
  if (mentions(name, {"flags", "dev", "ordinal", "lod", "numdependencies"}) || name == "id")
    return 0;
  if (name == "x" || name == "y" || name == "z") return 1;
  if (name == "len") return 64;
  if (mentions(name, {"pitch"})) return 64;
  return type.size_bytes == sizeof(std::size_t) || mentions(name, {"element"}) ? 4 : 1;
}

Word good_enumerator(const World::Type& type) {
  const auto usual = std::ranges::find_if(type.enumerators, [](const auto& each) {
    return mentions(each.name, {"memcpydevicetodevice", "typeunified", "typepinned",
                                "locationtypedevice", "protreadwrite", "memory_type"});
  });
  if (usual != type.enumerators.end()) return usual->value;
  return type.enumerators.empty() ? 0 : type.enumerators.front().value;
}

}  // namespace

World::World(const Circumstances& circumstances, std::string_view function) {
  // The CPU reaches its memory, since an address may be where a call stores its answer.
  static const auto machine = understudy::machine_file::parse_machine(
      "format = 1\nextends = pair\n[[device]]\nindex = all\nlarge_bar = true", "reachable.toml");
  understudy::controls::simulator()->reset(machine, circumstances.rocm, 0);
  understudy::controls::simulator()->set_checks({.runs_kernels = false});  // a grid may be vast
  dead_ = make(circumstances.on_device, function);
  EXPECT_OK(hipStreamDestroy(dead_.stream));
  EXPECT_OK(hipEventDestroy(dead_.event));
  EXPECT_OK(hipModuleUnload(dead_.module));
  EXPECT_OK(hipMemPoolDestroy(dead_.pool));
  EXPECT_OK(hipCtxDestroy(dead_.context));
  EXPECT_OK(hipGraphExecDestroy(dead_.executable));
  EXPECT_OK(hipGraphDestroy(dead_.graph));
  EXPECT_OK(hipFree(dead_.memory));
  EXPECT_OK(hipDestroyTextureObject(dead_.texture));
  EXPECT_OK(dead_.array != nullptr ? hipFreeArray(dead_.array) : hipSuccess);
  EXPECT_OK(hipUserObjectRelease(dead_.user_object, 1));
  EXPECT_OK(dead_.physical != nullptr ? hipMemRelease(dead_.physical) : hipSuccess);
  live_ = make(circumstances.on_device, function);
  EXPECT_OK(hipEventRecord(live_.event, live_.stream));
  EXPECT_OK(hipConfigureCall(1, 1, 0, nullptr));
  register_program();
}

World::~World() { __hipUnregisterFatBinary(program_); }

Word World::good(const Type& type, std::string_view name) {
  // In a copy's description, an array excludes a pointer.
  if (mentions(name, {".srcarray", ".dstarray"})) return 0;
  switch (type.kind) {
    case Kind::handle:
      return live_.handle_for(type);
    case Kind::address:
      return word_of(name == "image" ? image_with_a_variable() : live_.memory);
    case Kind::pointer:
      // ROCm 5's headers show what an array holds.
      if (std::string_view(type.pointee->name).ends_with("hipArray")) return word_of(live_.array);
      return name == "extra" ? 0 : word_of(zeros());
    case Kind::text:
      return word_of(std::memcpy(zeros(), "body", sizeof "body"));  // it may be an output
    case Kind::function:
      return word_of(do_nothing);
    case Kind::signed_integer:
    case Kind::unsigned_integer:
      return good_number(type, name);
    case Kind::enumeration:
      return good_enumerator(type);
    default:
      return 0;
  }
}

std::vector<Word> World::bad(const Type& type) {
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
      std::vector<Word> all{UINT32_MAX, INT32_MAX};
      for (const auto& each : type.enumerators) all.push_back(each.value);
      return all;
    }
    default:
      return {};
  }
}

Word World::Objects::handle_for(const Type& type) const {
  if (mentions(type.name, {"stream"})) return word_of(stream);
  if (mentions(type.name, {"event"})) return word_of(event);
  if (mentions(type.name, {"symbol", "function", "kernel"})) return word_of(function);
  if (mentions(type.name, {"array"})) return word_of(array);
  if (mentions(type.name, {"texture"})) return word_of(texture);
  if (mentions(type.name, {"userobject"})) return word_of(user_object);
  if (mentions(type.name, {"genericallocation"})) return word_of(physical);
  if (mentions(type.name, {"module", "library"})) return word_of(module);
  if (mentions(type.name, {"pool"})) return word_of(pool);
  if (mentions(type.name, {"exec"})) return word_of(executable);
  if (mentions(type.name, {"node"})) return word_of(node);
  if (mentions(type.name, {"graph"})) return word_of(graph);
  return word_of(context);
}

void World::add_node(Objects& objects, std::string_view function) {
  const auto& [node, graph, memory] = std::tie(objects.node, objects.graph, objects.memory);
  const hipKernelNodeParams kernel{.blockDim = 1, .func = objects.function, .gridDim = 1};
  const hipMemsetParams fill{.dst = memory, .elementSize = 4, .height = 4, .pitch = 64, .width = 4};
  const hipHostNodeParams call{[](void*) {}};
  const auto is = [&](std::string_view kind) { return mentions(function, {kind}); };
  EXPECT_OK(is("memcpy")   ? hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, memory, memory, 4,
                                                     hipMemcpyDeviceToDevice)
            : is("memset") ? hipGraphAddMemsetNode(&node, graph, nullptr, 0, &fill)
            : is("host")   ? hipGraphAddHostNode(&node, graph, nullptr, 0, &call)
            : is("record") ? hipGraphAddEventRecordNode(&node, graph, nullptr, 0, objects.event)
            : is("wait")   ? hipGraphAddEventWaitNode(&node, graph, nullptr, 0, objects.event)
            : is("child")  ? hipGraphAddChildGraphNode(&node, graph, nullptr, 0, graph)
                           : hipGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
}

World::Objects World::make(bool on_device, std::string_view function) {
  Objects objects{};
  const hipMemPoolProps on_device_0{.allocType = hipMemAllocationTypePinned,
                                    .location = {.type = hipMemLocationTypeDevice}};
  EXPECT_OK(hipStreamCreate(&objects.stream));
  EXPECT_OK(hipEventCreate(&objects.event));
  EXPECT_OK(hipModuleLoadData(&objects.module, image_with_a_variable()));
  EXPECT_OK(hipModuleGetFunction(&objects.function, objects.module, "body"));
  EXPECT_OK(hipMemPoolCreate(&objects.pool, &on_device_0));
  EXPECT_OK(hipCtxCreate(&objects.context, 0, 0));
  EXPECT_OK(on_device ? hipMalloc(&objects.memory, scratch_bytes)
                      : hipHostMalloc(&objects.memory, scratch_bytes));
  EXPECT_OK(hipGraphCreate(&objects.graph, 0));
  add_node(objects, function);
  EXPECT_OK(hipGraphInstantiateWithFlags(&objects.executable, objects.graph, 0));
  EXPECT_OK(hipUserObjectCreate(&objects.user_object, nullptr, [](void*) {}, 1, 1));
  // The rest take system calls, and there are very many worlds.
  if (mentions(function, {"array", "tex", "toa", "ato", "channel"})) {
    const hipChannelFormatDesc one_byte{8, 0, 0, 0, hipChannelFormatKindUnsigned};
    EXPECT_OK(hipMallocArray(&objects.array, &one_byte, 64, 16, 0));
    const hipResourceDesc resource{hipResourceTypeArray, {.array = {objects.array}}};
    const hipTextureDesc sampling{};
    EXPECT_OK(hipCreateTextureObject(&objects.texture, &resource, &sampling, nullptr));
  }
  if (mentions(function, {"memmap", "memrelease", "handle"})) {
    const hipMemAllocationProp properties{.type = hipMemAllocationTypePinned,
                                          .location = on_device_0.location};
    EXPECT_OK(hipMemCreate(&objects.physical, 4096, &properties, 0));
  }
  return objects;
}

void World::register_program() {
  const struct {
    std::uint32_t magic = 0x48495046;
    std::uint32_t version = 1;
    const void* image = image_with_a_variable();
  } wrapper;
  char name[] = "body";
  program_ = __hipRegisterFatBinary(&wrapper);
  __hipRegisterFunction(program_, live_.memory, name, name, 0, {}, {}, {}, {}, {});
  __hipRegisterVar(program_, live_.memory, name, name, 0, 0, 0, 0);
}

char* World::zeros() { return scratch_.emplace_back(scratch_bytes).data(); }
