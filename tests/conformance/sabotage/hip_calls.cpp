#include <understudy/hip.hpp>
#include <utility>

#include "tests/conformance/sabotage/sabotage.hpp"

namespace understudy::sabotage {
namespace {

template <detail::Name call>
Hook drop(std::string_view ur_call = "ur") {
  return replace<call>([ur_call](auto next, auto... arguments) {
    return made_by(ur_call) ? hipSuccess : next(arguments...);
  });
}

constexpr Sabotage of_hip_calls[] = {
    // Dropped waits
    {"StreamWaitsForNoEvent", "command.WaitsForItsList/UsmCopy", "bytes:*@urEnqueueUSMMemcpy",
     [] { return drop<"hipStreamWaitEvent">(); }},
    {"BarrierWaitsForNothing", "queue.BarrierPassesOnAnotherQueuesEvent/InOrder",
     "bytes:*@urEnqueueEventsWaitWithBarrier",
     [] { return drop<"hipStreamWaitEvent">("urEnqueueEventsWaitWithBarrier"); }},
    {"KernelWaitsForNothing", "command.WaitsForItsList/Kernel", "bytes:*@urEnqueueKernelLaunch",
     [] { return drop<"hipStreamWaitEvent">("urEnqueueKernelLaunch"); }},
    {"MapWaitsForNothing", "command.WaitsForItsList/MapToOverwrite",
     "bytes:*@urEnqueueMemBufferMap",
     [] { return drop<"hipStreamWaitEvent">("urEnqueueMemBufferMap"); }},
    {"FinishDoesNotWait", "queue.FinishCompletesEverythingEachTime/InOrder", "bytes@urQueueFinish",
     [] { return drop<"hipStreamSynchronize">("urQueueFinish"); }},
    {"EventWaitDoesNotWait", "event.WaitCompletesTheCommand/Alone", "bytes@urEventWait",
     [] { return drop<"hipEventSynchronize">("urEventWait"); }},
    {"EventIsNeverRecorded", "command.EventStandsForIt/UsmCopy", "bytes@urEventWait",
     [] { return drop<"hipEventRecord">("urEnqueue"); }},
    {"EveryEventLooksComplete", "event.StatusMovesForwardAndTellsTheTruth",
     "bytes:*:UR_EVENT_INFO_COMMAND_EXECUTION_STATUS@urEventGetInfo",
     [] { return drop<"hipEventQuery">(); }},
    {"EveryQueueLooksEmpty", "queue.IsEmptyOnlyWhenItsWorkIsDone/InOrder",
     "bytes:*:UR_QUEUE_INFO_EMPTY@urQueueGetInfo", [] { return drop<"hipStreamQuery">(); }},

    // Dropped device switches
    {"AllocatesOnTheCurrentDevice", "usm.EachKindLandsWhereItWasAskedFor/OtherCurrent",
     "placement:*@urUSMDeviceAlloc", [] { return drop<"hipSetDevice">("urUSMDeviceAlloc"); }},
    {"TrustsANewThreadsDevice", "pool.AllocatesOnTheDeviceThatWasAskedFor/SecondThread",
     "placement:*@urUSMDeviceAlloc", [] { return drop<"hipSetDevice">("urUSMDeviceAlloc"); }},
    {"MakesStreamsOnTheCurrentDevice", "queue.BelongsToItsContextAndDevice/Subset",
     "wrong-device:hipEventRecord:*@urQueueCreate", [] { return drop<"hipSetDevice">("urQueue"); }},
    {"ReportsTheCurrentDevicesFreeMemory", "device.FreeMemoryIsItsOwn/OtherCurrent",
     "check:*:UR_DEVICE_INFO_GLOBAL_MEM_FREE@urDeviceGetInfo",
     [] { return drop<"hipSetDevice">("urDeviceGetInfo"); }},
    {"EnablesFromTheCurrentDevice", "p2p.EnablesWhileThePeerIsCurrent",
     "INVALID_DEVICE@urUsmP2PEnablePeerAccessExp",
     [] { return drop<"hipSetDevice">("urUsmP2PEnable"); }},
    {"LoadsOnTheCurrentDevice", "kernel.RunsOnItsQueuesDevice/Reversed",
     "wrong-device:hipModuleGetFunction@*", [] { return drop<"hipSetDevice">("urProgram"); }},

    // Peers
    {"AsksAboutTheReverseLink", "p2p.InfoDescribesEachLinkInItsDirection/Alone",
     "check:*:UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT@urUsmP2PPeerAccessGetInfoExp",
     [] {
       return before<"hipDeviceCanAccessPeer">([](int*, int& from, int& to) {
         if (made_by()) std::swap(from, to);
       });
     },
     "one-way-peer"},
    {"EnablesNothing", "p2p.EnablesFromTheCommandDevice", "check:*@urUsmP2PEnablePeerAccessExp",
     [] { return drop<"hipDeviceEnablePeerAccess">(); }},
    {"DisablesNothing", "p2p.EnablesFromTheCommandDevice", "check:*@urUsmP2PDisablePeerAccessExp",
     [] { return drop<"hipDeviceDisablePeerAccess">(); }},
    {"NeverMovesABuffer", "migration.PartialWriteKeepsTheRest", "bytes:*@urEnqueueMemBufferWrite",
     [] { return drop<"hipMemcpyPeerAsync">(); }},

    // Missed releases
    {"KeepsDeviceMemory", "usm.HonoursAnAlignment/Device", "leak-memory:hipMalloc@*",
     [] { return drop<"hipFree">(); }},
    {"KeepsHostMemory", "usm.HonoursAnAlignment/Host", "leak-memory:hipHostMalloc@*",
     [] { return drop<"hipHostFree">(); }},
    {"PoolKeepsItsBlocks", "pool.IsStillFoundAfterAnotherIsReleased", "leak-memory:hipMalloc@*",
     [] { return drop<"hipFree">("urUSMPoolRelease"); }},
    {"KeepsStreams", "interop.QueueDestroysAStreamThatItOwns",
     "leak-stream:hipStreamCreateWithFlags:*@urQueueCreateWithNativeHandle",
     [] { return drop<"hipStreamDestroy">(); }},
    {"KeepsEvents", "event.WaitCompletesTheCommand/Alone", "leak-event:hipEventCreateWithFlags@*",
     [] { return drop<"hipEventDestroy">(); }},
    {"KeepsModules", "program.BuildMakesAnExecutable", "leak-module:hipModuleLoadData@*",
     [] { return drop<"hipModuleUnload">(); }},

    // Wrong sizes
    {"AllocatesAByteTooFew", "transfer.HipSeesWhatTheQueueWrote/Alone",
     "out-of-bounds:hipMemsetD8Async@*",
     [] { return before<"hipMalloc">([](void**, std::size_t& size) { --size; }); }},
    {"AllocatesBy32BitSizes", "usm.AnAllocationPastFourGibIsWhole",
     "out-of-bounds:hipMemcpyAsync@*",
     [] { return before<"hipMalloc">([](void**, std::size_t& size) { size &= UINT32_MAX; }); }},
    {"FillsBytesForWords", "buffer.FillRepeatsEachPatternAtItsOffset",
     "bytes:*@urEnqueueMemBufferFill",
     [] {
       return before<"hipMemsetD32Async">(
           [](hipDeviceptr_t, int, std::size_t& count, hipStream_t) { count /= 4; });
     }},
    {"CopiesOneRowLess", "buffer.CopyRectKeepsBothShapes", "bytes:*@urEnqueueMemBufferCopyRect",
     [] {
       return before<"hipMemcpy2DAsync">([](void*, std::size_t, const void*, std::size_t,
                                            std::size_t, std::size_t& height, hipMemcpyKind,
                                            hipStream_t) { --height; });
     }},
    {"SwapsGridAxes", "kernel.EachDimensionKeepsItsSizes", "check:*@urEnqueueKernelLaunch",
     [] {
       return before<"hipModuleLaunchKernel">(
           [](auto, auto, auto& y, auto& z, auto...) { std::swap(y, z); });
     }},
    {"DescribesDeviceZero", "device.ValuesAreThoseOfItsHipDevice/Subset",
     "check:*:UR_DEVICE_INFO_MAX_COMPUTE_UNITS@urDeviceGetInfo",
     [] {
       return before<"hipGetDeviceProperties">([](hipDeviceProp_t*, int& device) {
         if (made_by()) device = 0;
       });
     },
     "mixed"},
    // Flags and units
    {"AdvisesDeviceZero", "hints.AdviceIsSetAndCleared/PreferredDevice",
     "check:*@urEnqueueUSMAdvise",
     [] { return before<"hipMemAdvise">([](auto, auto, auto, auto& device) { device = 0; }); }},
    {"PrefetchesToDeviceZero", "hints.PrefetchMovesToTheQueuesDevice/Subset",
     "check:*@urEnqueueUSMPrefetch",
     [] {
       return before<"hipMemPrefetchAsync">([](auto, auto, auto& device, auto) { device = 0; });
     }},
    {"GivesNoPriority", "queue.HighPriorityIsNotBelowLow", "check:*@urQueueCreate",
     [] {
       return before<"hipStreamCreateWithPriority">([](auto, auto, auto& level) { level = 0; });
     }},
    {"CountsMicroseconds", "event.ProfilingUsesItsDevicesClock/Alone",
     "check:*:UR_PROFILING_INFO_COMMAND_QUEUED@urEventGetProfilingInfo",
     [] {
       return after<"hipEventElapsedTime">([](hipError_t, float* ms, auto, auto) { *ms /= 1000; });
     }},
    {"LeavesTheDirectionOfA2DCopyToHip", "transfer.Copy2DStartsInsideItsAllocations/Device",
     "bytes:*@urEnqueueUSMMemcpy2D",
     [] {
       return before<"hipMemcpy2DAsync">(
           [](auto, auto, auto, auto, auto, auto, auto& kind, auto) { kind = hipMemcpyDefault; });
     },
     "pair", "6.0"},
    {"NeverGivesUpCoherence", "hints.AdviceIsSetAndCleared/NonCoherent",
     "check:*@urEnqueueUSMAdvise",
     [] {
       return before<"hipMemAdvise">([](auto, auto, auto& advice, auto) {
         if (advice == hipMemAdviseSetCoarseGrain) advice = hipMemAdviseSetReadMostly;
       });
     }},
    {"KernelHasNoResources", "kernel.ResourcesAreThoseOfItsHipFunction",
     "check:*:UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE@urKernelGetGroupInfo",
     [] { return drop<"hipFuncGetAttribute">(); }},
    {"FillsNoMoreThan16BitsOfRows", "transfer.FillOwnsItsPatternAndTakesManyRepeats/Device",
     "bytes:*@urEnqueueUSMFill",
     [] {
       return before<"hipMemsetD16Async">(
           [](auto, auto, auto& count, auto) { count &= UINT16_MAX; });
     }},
};

}  // namespace

std::span<const Sabotage> in_hip_calls() { return of_hip_calls; }

}  // namespace understudy::sabotage
