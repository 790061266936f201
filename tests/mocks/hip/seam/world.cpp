#include "tests/mocks/hip/seam/world.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "generated/hip_features.h"
#include "harness/formats/machine_file/machine_spec.hpp"
#include "harness/runtime/simulator.hpp"

namespace {

using Kind = World::Type::Kind;

/// Finishes within any stream's work, and is a fit body for every callback.
void do_nothing() {}

/// Of a field, its own.
std::string_view last_name(std::string_view name) { return name.substr(name.rfind('.') + 1); }

void reset_machine(understudy::RocmVersion rocm) {
  static const auto machine = [] {
    // The CPU reaches its memory, since an address may be where a call stores its answer.
    auto spec = understudy::machine_file::parse_machine(
        "format = 1\nextends = pair\n[[device]]\nindex = all\nlarge_bar = true", "reachable.toml");
    spec.devices[0].attributes["MaxTexture2DMipmap"] = 16384;
    return spec;
  }();
  understudy::controls::simulator()->reset(machine, rocm, 0);
  understudy::controls::simulator()->set_checks({.runs_kernels = false});  // a grid may be vast
}

Word good_enumerator(const World::Type& type, bool is_of_stream) {
  const auto usual = std::ranges::find_if(type.enumerators, [&](const auto& each) {
    if (mentions(each.name, {"attributesynchronizationpolicy"})) return is_of_stream;
    return mentions(each.name, {"memcpydevicetodevice", "typeunified", "typepinned",
                                "locationtypedevice", "protreadwrite", "sync_memops", "posixfile",
                                "usedmemhigh", "llvm_bitcode", "llvmbitcode"});
  });
  if (usual != type.enumerators.end()) return usual->value;
  return type.enumerators.empty() ? 0 : type.enumerators.front().value;
}

}  // namespace

World::World(const Circumstances& circumstances, std::string_view function)
    : function_(function), circumstances_(circumstances), live_(function, circumstances.on_device) {
  reset_machine(circumstances.rocm);
  EXPECT_OK(hipConfigureCall(1, 1, 0, nullptr));
  if (is_for({"ctx"})) live_.of("ctx");
  if (is_for({"graph"})) live_.of("graph_node");
  if (is_for({"synchronize", "query", "destroy", "free", "reset"}))
    live_.of("event");  // pending work
  if (is_for({"disablepeer"})) {
    EXPECT_OK(hipDeviceEnablePeerAccess(1, 0));
  }
}

// Else the end of the samples' program would wait for the devices, and it takes real time to see
// that a wait for a value never ends.
World::~World() { reset_machine(circumstances_.rocm); }

void World::run_pending_work() {
  if (is_for({"waitvalue"})) {
    for (int look = 0; look < 8; ++look) (void)hipStreamQuery(live_.of<hipStream_t>("stream"));
  } else if (!is_for({"capture"})) {
    EXPECT_OK(hipDeviceSynchronize());
  }
}

/// Of the sample that it stands for. Empty for none.
std::string_view World::noun_of(const Type& type, std::string_view name) const {
  if (type.kind == Kind::handle)
    return name == "childGraph" ? "child graph" : name == "clonedGraph" ? "clone" : type.name;
  if (type.kind == Kind::pointer) {
    if (last_name(name) == "paramArray") return "batch operation";
    // Headers show what these hold: ROCm 5's of an array, and all of the other two.
    const std::string_view record = type.pointee->name;
    return record.ends_with("hipArray")            ? "array"
           : record.ends_with("hipMipmappedArray") ? "mipmap"
           : record.ends_with("textureReference")  ? "texture reference"
                                                   : "";
  }
  if (type.kind != Kind::address) return "";
  if (is_for({"memmap", "addressfree"})) return "reserved memory";
  if (is_for({"memunmap", "memsetaccess", "memgetaccess", "retainallocation"}))
    return "mapped memory";
  if (is_for({"addmemfree"})) return "graph memory";
  const bool is_source = mentions(name, {"src"}) || (name == "symbol" && is_for({"fromsymbol"}));
  return is_source ? "source memory" : "memory";
}

Word World::good(const Type& type, std::string_view name) {
  // In a copy's description, an array excludes a pointer.
  if (mentions(name, {".srcarray", ".dstarray", "extra", "dependencydata"})) return 0;
  if (name == "dependencies" && is_for({"capturetograph"})) return 0;
  if (type.kind == Kind::address && mentions(name, {"image", "code", "fatbin"}) && is_for({"load"}))
    return word_of(sample_image().data());
  if (name == "hostPtr" && is_for({"register"})) {
    char* own = zeros();
    if (is_for({"unregister"})) {
      EXPECT_OK(hipHostRegister(own, sample_bytes, 0));
    }
    return word_of(own);
  }
  if (const std::string_view noun = noun_of(type, name); !noun.empty())
    return word_of(live_.of(noun));
  switch (type.kind) {
    case Kind::pointer:
      return word_of(good_pointee(*type.pointee, name));
    case Kind::text:
      return word_of(good_text(name));
    case Kind::function:
      return word_of(do_nothing);
    case Kind::signed_integer:
    case Kind::unsigned_integer:
      return good_number(type, name);
    case Kind::enumeration:
      return good_enumerator(type, is_for({"stream"}));
    default:
      return 0;
  }
}

Word World::good_number(const Type& type, std::string_view name) const {
  if (mentions(name, {"desc.x", "desc.y", "desc.z", "desc.w"}) && !mentions(name, {"width"}))
    return 32;
  name = last_name(name);
  if (mentions(name, {"flags"}))
    return is_for({"mallocmanaged", "attachmem", "userobjectcreate", "texrefsetarray",
                   "texrefsetmipmappedarray", "ipcopen"})
               ? 1
               : 0;
  if (name == "numDependencies") return is_for({"node"}) ? 1 : 0;
  if (mentions(name, {"peer", "dstdevice", "device2", "numdevices"})) return 1;
  if (mentions(name, {"dev", "ordinal", "lod", "anisotropy", "numjit"}) || name == "id") return 0;
  if (name == "x" || name == "y" || name == "z") return 1;
  if (name == "len") return is_for({"validdevices"}) ? 1 : 64;
  if (mentions(name, {"pitch"})) return is_for({"tex"}) ? 256 : 64;
  if (name == "count" && is_for({"setaccess"})) return 1;
  if (name == "offset" && is_for({"memmap"})) return 0;
  if (name == "length" ||
      (name == "size" && is_for({"memmap", "memunmap", "memcreate", "memaddress", "setaccess"})))
    return sample_bytes;
  return type.size_bytes == sizeof(std::size_t) || mentions(name, {"element", "cumask"}) ? 4 : 1;
}

const char* World::good_text(std::string_view name) {
  if (is_for({"load", "linkaddfile"})) {
    std::ofstream("image", std::ios::binary)
        .write(reinterpret_cast<const char*>(sample_image().data()), std::ssize(sample_image()));
    return "image";
  }
  if (name == "symbol") return "hipMalloc";
  if (name == "options") return "--offload-arch=gfx90a";
  char* text = zeros();                                      // it may be an output
  if (name != "pciBusId") return std::strcpy(text, "body");  // NOLINT(clang-analyzer-security.*)
  EXPECT_OK(hipDeviceGetPCIBusId(text, 64, 0));
  return text;
}

/// The first element of an array, and what lies in a union. The caller fills in other fields.
void* World::good_pointee(const Type& type, std::string_view name) {
  void* start = zeros();
  const std::string_view record = type.name;
  if (type.kind == Kind::text) *static_cast<const char**>(start) = good_text(name);
  if (type.kind == Kind::address && name == "data") *static_cast<void**>(start) = zeros();
  if (name == "data_sizes") *static_cast<std::size_t*>(start) = sizeof(int);
  if (type.kind == Kind::handle &&
      ((mentions(name, {"dependencies"}) && is_for({"add"})) || is_for({"destroyprogram"})))
    *static_cast<void**>(start) = live_.of(type.name);
  if (record.ends_with("hipResourceDesc"))
    static_cast<hipResourceDesc*>(start)->res.array = {live_.of<hipArray_t>("array")};
  if (mentions(record, {"hip_resource_desc"}))
    static_cast<HIP_RESOURCE_DESC*>(start)->res.array = {live_.of<hipArray_t>("array")};
#ifdef UNDERSTUDY_HIP_HAS_hipGraphAddNode
  if (record.ends_with("hipGraphNodeParams"))
    static_cast<hipGraphNodeParams*>(start)->kernel = {
        .blockDim = 1, .func = live_.of("function"), .gridDim = 1};
#endif
  return start;
}

std::vector<Word> World::bad(const Type& type, std::string_view name) {
  const std::string_view noun = noun_of(type, name);
  switch (type.kind) {
    case Kind::handle:
      return {0, dead(noun), 0xdeadbeef0, word_of(zeros()),
              word_of(live_.of(noun == "stream" ? "event" : "stream"))};
    case Kind::address:
      return {0, dead(noun), word_of(zeros())};
    case Kind::pointer:
      if (noun == "array" || noun == "mipmap") return {0, dead(noun), word_of(zeros())};
      return {0};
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

Word World::dead(std::string_view noun) {
  Samples others(function_, circumstances_.on_device);
  const Word word = word_of(others.of(noun));
  others.destroy_all();
  return word;
}

char* World::zeros() { return scratch_.emplace_back(sample_bytes).data(); }
