#include "conformance/ur/probe/hip_probe.hpp"

#include <hip/hip_runtime_api.h>

#include <cstring>
#include <memory>
#include <vector>

namespace understudy::conformance::ur {
namespace {

void require(hipError_t result, std::string_view call) {
  if (result != hipSuccess) {
    throw ProbeError(std::string(call.substr(0, call.find('('))) + " returned " +
                     hipGetErrorName(result));
  }
}

#define MUST(call) require((call), #call)

class CurrentDevice {
 public:
  explicit CurrentDevice(int ordinal) {
    MUST(hipGetDevice(&earlier_));
    MUST(hipSetDevice(ordinal));
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice() { static_cast<void>(hipSetDevice(earlier_)); }

 private:
  int earlier_ = 0;
};

/// An error that the probe provoked must not reach a subject that reads the last error.
void forget_error() { static_cast<void>(hipGetLastError()); }

hipMemoryType memory_type(const hipPointerAttribute_t& attributes) {
#if HIP_VERSION >= 50500000
  return attributes.type;
#else
  return attributes.memoryType;
#endif
}

std::array<std::size_t, 3> sizes(const int (&values)[3]) {
  return {static_cast<std::size_t>(values[0]), static_cast<std::size_t>(values[1]),
          static_cast<std::size_t>(values[2])};
}

hipStream_t as_stream(void* stream) { return static_cast<hipStream_t>(stream); }
hipEvent_t as_event(void* event) { return static_cast<hipEvent_t>(event); }

class Probe final : public HipProbe {
 public:
  int device_count() override {
    int count = 0;
    if (const hipError_t result = hipGetDeviceCount(&count); result != hipErrorNoDevice) {
      require(result, "hipGetDeviceCount");
    }
    return count;
  }

  void make_current(int ordinal) override { MUST(hipSetDevice(ordinal)); }

  DeviceFacts device_facts(int ordinal) override {
    hipDeviceProp_t properties{};
    MUST(hipGetDeviceProperties(&properties, ordinal));
    std::array<char, 32> pci_address{};
    MUST(hipDeviceGetPCIBusId(pci_address.data(), pci_address.size(), ordinal));
    hipUUID uuid{};
    MUST(hipDeviceGetUuid(&uuid, ordinal));

    DeviceFacts facts{
        .name = properties.name,
        .architecture = properties.gcnArchName,
        .pci_address = pci_address.data(),
        .memory_bytes = properties.totalGlobalMem,
        .shared_memory_bytes = properties.sharedMemPerBlock,
        .l2_cache_bytes = static_cast<std::uint64_t>(properties.l2CacheSize),
        .max_block_threads = sizes(properties.maxThreadsDim),
        .max_grid_blocks = sizes(properties.maxGridSize),
        .max_threads_per_block = static_cast<std::size_t>(properties.maxThreadsPerBlock),
        .multiprocessors = static_cast<std::uint32_t>(properties.multiProcessorCount),
        .warp_size = static_cast<std::uint32_t>(properties.warpSize),
        .clock_khz = static_cast<std::uint32_t>(properties.clockRate),
        .integrated = properties.integrated != 0,
        .memory_clock_khz = static_cast<std::uint32_t>(properties.memoryClockRate),
        .memory_bus_bits = static_cast<std::uint32_t>(properties.memoryBusWidth),
        .registers_per_block = static_cast<std::uint32_t>(properties.regsPerBlock),
        .constant_memory_bytes = properties.totalConstMem,
        .corrects_errors = properties.ECCEnabled != 0,
        .has_doubles = properties.arch.hasDoubles != 0,
        .has_64_bit_atomics = properties.arch.hasGlobalInt64Atomics != 0,
        .has_managed_memory = properties.managedMemory != 0,
        .shares_managed_memory_concurrently = properties.concurrentManagedAccess != 0,
        .reaches_pageable_memory = properties.pageableMemoryAccess != 0,
        .max_image_2d = {static_cast<std::size_t>(properties.maxTexture2D[0]),
                         static_cast<std::size_t>(properties.maxTexture2D[1])},
        .max_image_3d = sizes(properties.maxTexture3D),
    };
    MUST(
        hipDeviceGetStreamPriorityRange(&facts.least_urgent_priority, &facts.most_urgent_priority));
    std::memcpy(facts.uuid.data(), uuid.bytes, facts.uuid.size());
    return facts;
  }

  std::uint64_t free_memory_bytes(int ordinal) override {
    const CurrentDevice current(ordinal);
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    MUST(hipMemGetInfo(&free_bytes, &total_bytes));
    return free_bytes;
  }

  bool can_access_peer(int from, int to) override {
    int can = 0;
    MUST(hipDeviceCanAccessPeer(&can, from, to));
    return can != 0;
  }

  bool has_peer_atomics(int from, int to) override {
    int has = 0;
    MUST(hipDeviceGetP2PAttribute(&has, hipDevP2PAttrNativeAtomicSupported, from, to));
    return has != 0;
  }

  // HIP has no query for this, so enable it, and undo that if it worked.
  bool peer_is_enabled(int from, int to) override {
    if (!can_access_peer(from, to)) return false;
    const CurrentDevice current(from);
    const hipError_t result = hipDeviceEnablePeerAccess(to, 0);
    if (result == hipErrorPeerAccessAlreadyEnabled) {
      forget_error();
      return true;
    }
    require(result, "hipDeviceEnablePeerAccess");
    MUST(hipDeviceDisablePeerAccess(to));
    return false;
  }

  KernelFacts kernel_facts(int ordinal, const void* binary, const char* name) override {
    const CurrentDevice current(ordinal);
    hipModule_t module = nullptr;
    MUST(hipModuleLoadData(&module, binary));
    const std::shared_ptr<void> unloader(
        module, [=](void*) { static_cast<void>(hipModuleUnload(module)); });
    hipFunction_t function = nullptr;
    MUST(hipModuleGetFunction(&function, module, name));
    const auto attribute = [&](hipFunction_attribute which) {
      int value = 0;
      MUST(hipFuncGetAttribute(&value, which, function));
      return static_cast<std::uint32_t>(value);
    };
    return {attribute(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            attribute(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
            attribute(HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES), attribute(HIP_FUNC_ATTRIBUTE_NUM_REGS)};
  }

  RangeFacts range_facts(const void* memory, std::size_t size_bytes) override {
    const auto attribute = [&](hipMemRangeAttribute which, std::size_t count = 1) {
      std::vector<int> values(count, RangeFacts::nowhere);
      MUST(hipMemRangeGetAttribute(values.data(), count * sizeof(int), which, memory, size_bytes));
      return values;
    };
    const std::vector<int> users = attribute(hipMemRangeAttributeAccessedBy, device_count() + 1);
    RangeFacts facts{attribute(hipMemRangeAttributeReadMostly)[0] != 0,
                     attribute(hipMemRangeAttributePreferredLocation)[0],
                     {users.begin(), users.end()},
                     attribute(hipMemRangeAttributeLastPrefetchLocation)[0]};
    facts.accessed_by.erase(RangeFacts::nowhere);
    // Only AMD's runtime knows this attribute.
    int mode = hipMemRangeCoherencyModeFineGrain;
    if (hipMemRangeGetAttribute(&mode, sizeof mode, hipMemRangeAttributeCoherencyMode, memory,
                                size_bytes) != hipSuccess) {
      forget_error();
    }
    facts.is_coherent = mode != hipMemRangeCoherencyModeCoarseGrain;
    return facts;
  }

  TextureFacts texture_facts(std::uintptr_t texture) override {
    HIP_TEXTURE_DESC settings{};
    MUST(hipTexObjectGetTextureDesc(&settings, reinterpret_cast<hipTextureObject_t>(texture)));
    const auto edge = [&](int axis) {
      return static_cast<TextureFacts::Edge>(settings.addressMode[axis]);
    };
    return {{edge(0), edge(1), edge(2)},
            settings.filterMode == HIP_TR_FILTER_MODE_LINEAR,
            (settings.flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0,
            (settings.flags & HIP_TRSF_READ_AS_INTEGER) != 0};
  }

  void read_first_row(void* destination, std::uintptr_t array, std::size_t size_bytes) override {
    MUST(hipMemcpy2DFromArray(destination, size_bytes, reinterpret_cast<hipArray_t>(array), 0, 0,
                              size_bytes, 1, hipMemcpyDeviceToHost));
  }

  int exported_file(int ordinal, std::size_t size_bytes, const void* start,
                    std::size_t start_bytes) override {
    const CurrentDevice current(ordinal);
    hipMemAllocationProp properties{};
    properties.type = hipMemAllocationTypePinned;
    properties.requestedHandleType = hipMemHandleTypePosixFileDescriptor;
    properties.location = {hipMemLocationTypeDevice, ordinal};
    const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
    hipMemGenericAllocationHandle_t memory{};
    void* range = nullptr;
    int descriptor = -1;
    MUST(hipMemCreate(&memory, size_bytes, &properties, 0));
    MUST(hipMemAddressReserve(&range, size_bytes, 0, nullptr, 0));
    MUST(hipMemMap(range, size_bytes, 0, memory, 0));
    MUST(hipMemSetAccess(range, size_bytes, &access, 1));
    copy(range, start, start_bytes);
    MUST(hipMemExportToShareableHandle(&descriptor, memory, properties.requestedHandleType, 0));
    MUST(hipMemUnmap(range, size_bytes));
    MUST(hipMemAddressFree(range, size_bytes));
    MUST(hipMemRelease(memory));
    return descriptor;
  }

  void add_fill_to_graph(void* graph, void* memory, std::uint8_t value,
                         std::size_t size_bytes) override {
    const hipMemsetParams fill{.dst = memory,
                               .elementSize = 1,
                               .height = 1,
                               .pitch = size_bytes,
                               .value = value,
                               .width = size_bytes};
    hipGraphNode_t node = nullptr;
    MUST(hipGraphAddMemsetNode(&node, static_cast<hipGraph_t>(graph), nullptr, 0, &fill));
  }

  PointerFacts pointer_facts(const void* pointer) override {
    hipPointerAttribute_t attributes{};
    const hipError_t result = hipPointerGetAttributes(&attributes, pointer);
    if (result == hipErrorInvalidValue) {  // how ROCm 5 and NVIDIA say "pageable"
      forget_error();
      return {MemoryKind::pageable, -1};
    }
    require(result, "hipPointerGetAttributes");
    if (attributes.isManaged != 0) return {MemoryKind::shared, attributes.device};
    switch (memory_type(attributes)) {
      case hipMemoryTypeDevice:
        return {MemoryKind::device, attributes.device};
      case hipMemoryTypeHost:
        return {MemoryKind::host, attributes.device};
#if HIP_VERSION >= 50300000
      case hipMemoryTypeManaged:
        return {MemoryKind::shared, attributes.device};
#endif
      default:
        return {MemoryKind::pageable, -1};
    }
  }

  void copy(void* destination, const void* source, std::size_t size_bytes) override {
    MUST(hipMemcpy(destination, source, size_bytes, hipMemcpyDefault));
  }

  void synchronize_every_device() override {
    for (int ordinal = 0; ordinal < device_count(); ++ordinal) {
      const CurrentDevice current(ordinal);
      MUST(hipDeviceSynchronize());
    }
  }

  void* create_stream(int ordinal) override {
    const CurrentDevice current(ordinal);
    hipStream_t stream = nullptr;
    MUST(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
  }

  void destroy_stream(void* stream) override { MUST(hipStreamDestroy(as_stream(stream))); }

  // Every release refuses to record an event on another device's stream; few can name its device.
  bool stream_is_on(void* stream, int ordinal) override {
    const CurrentDevice current(ordinal);
    hipEvent_t event = nullptr;
    MUST(hipEventCreate(&event));
    const bool recorded = hipEventRecord(event, as_stream(stream)) == hipSuccess;
    forget_error();
    MUST(hipEventDestroy(event));
    return recorded;
  }

  int stream_priority(void* stream) override {
    int priority = 0;
    MUST(hipStreamGetPriority(as_stream(stream), &priority));
    return priority;
  }

  void enqueue_fill(void* stream, void* memory, std::uint8_t value,
                    std::size_t size_bytes) override {
    MUST(hipMemsetAsync(memory, value, size_bytes, as_stream(stream)));
  }

  void* record_event(void* stream, int ordinal) override {
    const CurrentDevice current(ordinal);
    hipEvent_t event = nullptr;
    MUST(hipEventCreate(&event));
    const hipError_t result = hipEventRecord(event, as_stream(stream));
    if (result != hipSuccess) destroy_event(event);
    require(result, "hipEventRecord");
    return event;
  }

  void destroy_event(void* event) override { MUST(hipEventDestroy(as_event(event))); }
  void synchronize_event(void* event) override { MUST(hipEventSynchronize(as_event(event))); }
};

}  // namespace

HipProbe& hip_probe() {
  static Probe probe;
  return probe;
}

}  // namespace understudy::conformance::ur
