#include "tests/mocks/hip/seam/samples.hpp"

#include <understudy/code_object.hpp>

#include "generated/hip_runtime.hpp"
#include "harness/support/text.hpp"
#include "tests/mocks/hip/registration.hpp"

namespace {

constexpr hipMemLocation device_0{hipMemLocationTypeDevice, 0};
constexpr hipMemPoolProps pool_on_device_0{.allocType = hipMemAllocationTypePinned,
                                           .handleTypes = hipMemHandleTypePosixFileDescriptor,
                                           .location = device_0};

}  // namespace

bool mentions(std::string_view name, std::initializer_list<std::string_view> parts) {
  const std::string lower = understudy::text::lower_case(name);
  for (const std::string_view part : parts) {
    if (lower.find(part) != lower.npos) return true;
  }
  return false;
}

const std::vector<std::byte>& sample_image() {
  static const std::vector<std::byte> image = understudy::code_object::write_elf(
      {.target = "gfx90a", .kernels = {{.name = "body"}}, .globals = {{"body", 256}}});
  return image;
}

// All else goes with the next reset of the machine.
Samples::~Samples() {
  if (program_ != nullptr) __hipUnregisterFatBinary(program_);
}

void Samples::destroy_all() {
  for (; !destructions_.empty(); destructions_.pop_back()) EXPECT_OK(destructions_.back()());
}

template <class T>
T Samples::create(hipError_t (*destroy)(T), const std::function<hipError_t(T*)>& make) {
  T made{};
  EXPECT_EQ(make(&made), hipSuccess) << "for " << function_;
  if (destroy != nullptr) destructions_.emplace_back([=] { return destroy(made); });
  return made;
}

void* Samples::make(std::string_view noun) {
  if (noun == "stream") {
    return create<hipStream_t>(hipStreamDestroy, [&](auto* made) {
      EXPECT_OK(hipStreamCreate(made));
      return is_for({"endcapture", "updatecapture"})
                 ? hipStreamBeginCapture(*made, hipStreamCaptureModeRelaxed)
                 : hipSuccess;
    });
  }
  if (noun == "event") {
    return create<hipEvent_t>(hipEventDestroy, [&](auto* made) {
      const unsigned flags = is_for({"ipc"}) ? hipEventInterprocess | hipEventDisableTiming : 0;
      EXPECT_OK(hipEventCreateWithFlags(made, flags));
      return hipEventRecord(*made, of<hipStream_t>("stream"));
    });
  }
  if (noun == "module" || noun == "library") {
    return create<hipModule_t>(
        hipModuleUnload, [](auto* made) { return hipModuleLoadData(made, sample_image().data()); });
  }
  if (noun == "function" || noun == "kernel") {
    return create<hipFunction_t>(nullptr, [&](auto* made) {
      return hipModuleGetFunction(made, of<hipModule_t>("module"), "body");
    });
  }
  if (noun == "ctx")
    return create<hipCtx_t>(hipCtxDestroy, [](auto* made) { return hipCtxCreate(made, 0, 0); });
  if (noun == "graph" || noun == "child graph")
    return create<hipGraph_t>(hipGraphDestroy, [](auto* made) { return hipGraphCreate(made, 0); });
  if (noun == "graph_node") return make_node();
  if (noun == "graph_exec" || noun == "clone") of("graph_node");
  if (noun == "clone")
    return create<hipGraph_t>(
        hipGraphDestroy, [&](auto* made) { return hipGraphClone(made, of<hipGraph_t>("graph")); });
  if (noun == "graph_exec") {
    return create<hipGraphExec_t>(hipGraphExecDestroy, [&](auto* made) {
      return hipGraphInstantiateWithFlags(made, of<hipGraph_t>("graph"), 0);
    });
  }
  if (noun == "user_object") {
    return create<hipUserObject_t>(
        [](hipUserObject_t made) { return hipUserObjectRelease(made, 1); },
        [](auto* made) { return hipUserObjectCreate(made, nullptr, [](void*) {}, 1, 1); });
  }
  if (mentions(noun, {"rtc_", "link_"})) return make_for_compiler(noun);
  return mentions(noun, {"array", "mipmap", "texture", "surface"}) ? make_for_images(noun)
                                                                   : make_memory(noun);
}

void* Samples::make_memory(std::string_view noun) {
  using Physical = hipMemGenericAllocationHandle_t;
  if (noun == "mem_pool")
    return create<hipMemPool_t>(
        hipMemPoolDestroy, [](auto* made) { return hipMemPoolCreate(made, &pool_on_device_0); });
  if (noun == "mem_generic_allocation_handle") {
    hipMemAllocationProp properties{};
    properties.type = hipMemAllocationTypePinned;
    properties.requestedHandleType = hipMemHandleTypePosixFileDescriptor;
    properties.location = device_0;
    return create<Physical>(hipMemRelease, [&](auto* made) {
      return hipMemCreate(made, sample_bytes, &properties, 0);
    });
  }
  if (noun == "reserved memory") {
    return create<void*>(
        [](void* made) { return hipMemAddressFree(made, sample_bytes); },
        [](void** made) { return hipMemAddressReserve(made, sample_bytes, 0, nullptr, 0); });
  }
  if (noun == "mapped memory") {
    return create<void*>([](void* made) { return hipMemUnmap(made, sample_bytes); },
                         [&](void** made) {
                           *made = of("reserved memory");
                           return hipMemMap(*made, sample_bytes, 0,
                                            of<Physical>("mem_generic_allocation_handle"), 0);
                         });
  }
#ifdef UNDERSTUDY_HIP_HAS_hipStreamBatchMemOp
  if (noun == "batch operation") {
    auto* operation = static_cast<hipStreamBatchMemOpParams*>(
        create<void*>(hipFree, [](void** made) { return hipHostMalloc(made, sample_bytes); }));
    operation->writeValue = {.operation = hipStreamMemOpWriteValue32, .address = of("memory")};
    return operation;
  }
#endif
  if (noun == "graph memory") {
    hipMemAllocNodeParams block{.poolProps = pool_on_device_0, .bytesize = sample_bytes};
    hipGraphNode_t node = nullptr;
    EXPECT_OK(hipGraphAddMemAllocNode(&node, of<hipGraph_t>("graph"), nullptr, 0, &block));
    return block.dptr;
  }
  EXPECT_TRUE(noun == "memory" || noun == "source memory") << "there is no sample of " << noun;
  return as_kernel_and_variable(create<void*>(hipFree, [&](void** made) {
    if (!on_device_) return hipHostMalloc(made, sample_bytes);
    return is_for({"advise", "memrange"}) ? hipMallocManaged(made, sample_bytes)
                                          : hipMalloc(made, sample_bytes);
  }));
}

void* Samples::make_for_images(std::string_view noun) {
  static constexpr hipChannelFormatDesc one_byte{8, 0, 0, 0, hipChannelFormatKindUnsigned};
  if (noun == "texture reference") {
    static constexpr textureReference unbound{.format = HIP_AD_FORMAT_UNSIGNED_INT8};
    static textureReference reference = unbound;
    reference = unbound;
    return as_kernel_and_variable(&reference);
  }
  if (noun == "array")
    return create<hipArray_t>(
        hipFreeArray, [](auto* made) { return hipMallocArray(made, &one_byte, 64, 16, 0); });
  if (noun == "mipmap") {
    return create<hipMipmappedArray_t>(hipFreeMipmappedArray, [](auto* made) {
      return hipMallocMipmappedArray(made, &one_byte, {64, 16, 0}, 2, 0);
    });
  }
  const hipResourceDesc resource{hipResourceTypeArray, {.array = {of<hipArray_t>("array")}}};
  if (noun == "surface_object") {
    return create<hipSurfaceObject_t>(hipDestroySurfaceObject, [&](auto* made) {
      return hipCreateSurfaceObject(made, &resource);
    });
  }
  const hipTextureDesc sampling{};
  return create<hipTextureObject_t>(hipDestroyTextureObject, [&](auto* made) {
    return hipCreateTextureObject(made, &resource, &sampling, nullptr);
  });
}

// Null without AMD's libhiprtc.
void* Samples::make_for_compiler([[maybe_unused]] std::string_view noun) {
#ifdef UNDERSTUDY_HIP_HAS_hiprtcVersion
  if (hiprtcProgram program = nullptr;
      noun == "rtc_program" &&
      hiprtcCreateProgram(&program, "int body;", "body", 0, nullptr, nullptr) == HIPRTC_SUCCESS) {
    destructions_.emplace_back(
        [=]() mutable { return hipError_t(hiprtcDestroyProgram(&program)); });
    return program;
  }
  if (hiprtcLinkState link = nullptr;
      noun != "rtc_program" && hiprtcLinkCreate(0, nullptr, nullptr, &link) == HIPRTC_SUCCESS) {
    destructions_.emplace_back([=] { return hipError_t(hiprtcLinkDestroy(link)); });
    return link;
  }
#elif defined(UNDERSTUDY_HIP_HAS_hipLinkCreate)
  if (hipLinkState_t link = nullptr; hipLinkCreate(0, nullptr, nullptr, &link) == hipSuccess) {
    destructions_.emplace_back([=] { return hipLinkDestroy(link); });
    return link;
  }
#endif
  return nullptr;
}

void* Samples::make_node() {
  auto* const graph = of<hipGraph_t>("graph");
  return create<hipGraphNode_t>(nullptr, [&](hipGraphNode_t* node) {
    if (is_for({"child"}))
      return hipGraphAddChildGraphNode(node, graph, nullptr, 0, of<hipGraph_t>("child graph"));
#ifdef UNDERSTUDY_HIP_HAS_hipGraphAddNode
    if (is_for({"drvgraphmemcpy"})) {
      const HIP_MEMCPY3D empty{};
      return hipDrvGraphAddMemcpyNode(node, graph, nullptr, 0, &empty, of<hipCtx_t>("ctx"));
    }
    if (is_for({"batch"})) {
      auto* operation = of<hipStreamBatchMemOpParams*>("batch operation");
      const hipBatchMemOpNodeParams batch{of<hipCtx_t>("ctx"), 1, operation};
      return hipGraphAddBatchMemOpNode(node, graph, nullptr, 0, &batch);
    }
#endif
    if (is_for({"memcpy"})) {
      return hipGraphAddMemcpyNode1D(node, graph, nullptr, 0, of("memory"), of("source memory"), 4,
                                     hipMemcpyDeviceToDevice);
    }
    if (is_for({"memset"})) {
      const hipMemsetParams fill{
          .dst = of("memory"), .elementSize = 4, .height = 4, .pitch = 64, .width = 4};
      return hipGraphAddMemsetNode(node, graph, nullptr, 0, &fill);
    }
    if (is_for({"kernel", "graphlaunch", "instantiate", "graphexecupdate", "graphnode",
                "graphexecnode", "dotprint"})) {
      const hipKernelNodeParams kernel{.blockDim = 1, .func = of("function"), .gridDim = 1};
      return hipGraphAddKernelNode(node, graph, nullptr, 0, &kernel);
    }
    if (is_for({"memalloc"})) {
      hipMemAllocNodeParams block{.poolProps = pool_on_device_0, .bytesize = sample_bytes};
      return hipGraphAddMemAllocNode(node, graph, nullptr, 0, &block);
    }
    if (is_for({"memfreenodeget"}))
      return hipGraphAddMemFreeNode(node, graph, nullptr, 0, of("graph memory"));
    if (is_for({"record"}))
      return hipGraphAddEventRecordNode(node, graph, nullptr, 0, of<hipEvent_t>("event"));
    if (is_for({"wait"}))
      return hipGraphAddEventWaitNode(node, graph, nullptr, 0, of<hipEvent_t>("event"));
    const hipHostNodeParams call{[](void*) {}};
    return hipGraphAddHostNode(node, graph, nullptr, 0, &call);
  });
}

/// A program names both by an address, which may be any.
void* Samples::as_kernel_and_variable(void* address) {
  char name[] = "body";
  if (program_ == nullptr) program_ = register_program(sample_image().data());
  __hipRegisterFunction(program_, address, name, name, 0, {}, {}, {}, {}, {});
  __hipRegisterVar(program_, address, name, name, 0, 0, 0, 0);
  return address;
}
