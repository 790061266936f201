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
    {"StreamWaitsForNoEvent", "command.WaitsForItsList/UsmCopy",
     [] { return drop<"hipStreamWaitEvent">(); }},
    {"BarrierWaitsForNothing", "queue.BarrierPassesOnAnotherQueuesEvent/InOrder",
     [] { return drop<"hipStreamWaitEvent">("urEnqueueEventsWaitWithBarrier"); }},
    {"KernelWaitsForNothing", "command.WaitsForItsList/Kernel",
     [] { return drop<"hipStreamWaitEvent">("urEnqueueKernelLaunch"); }},
    {"MapWaitsForNothing", "command.WaitsForItsList/MapToOverwrite",
     [] { return drop<"hipStreamWaitEvent">("urEnqueueMemBufferMap"); }},
    {"FinishDoesNotWait", "queue.FinishCompletesEverythingEachTime/InOrder",
     [] { return drop<"hipStreamSynchronize">("urQueueFinish"); }},
    {"EventWaitDoesNotWait", "event.WaitCompletesTheCommand/Alone",
     [] { return drop<"hipEventSynchronize">("urEventWait"); }},
    {"EventIsNeverRecorded", "command.EventStandsForIt/UsmCopy",
     [] { return drop<"hipEventRecord">("urEnqueue"); }},
    {"EveryEventLooksComplete", "event.StatusMovesForwardAndTellsTheTruth",
     [] { return drop<"hipEventQuery">(); }},
    {"EveryQueueLooksEmpty", "queue.IsEmptyOnlyWhenItsWorkIsDone/InOrder",
     [] { return drop<"hipStreamQuery">(); }},

    // Dropped device switches
    {"AllocatesOnTheCurrentDevice", "usm.EachKindLandsWhereItWasAskedFor/OtherCurrent",
     [] { return drop<"hipSetDevice">("urUSMDeviceAlloc"); }},
    {"TrustsANewThreadsDevice", "pool.AllocatesOnTheDeviceThatWasAskedFor/SecondThread",
     [] { return drop<"hipSetDevice">("urUSMDeviceAlloc"); }},
    {"MakesStreamsOnTheCurrentDevice", "queue.BelongsToItsContextAndDevice/Subset",
     [] { return drop<"hipSetDevice">("urQueue"); }},
    {"ReportsTheCurrentDevicesFreeMemory", "device.FreeMemoryIsItsOwn/OtherCurrent",
     [] { return drop<"hipSetDevice">("urDeviceGetInfo"); }},
    {"EnablesFromTheCurrentDevice", "p2p.EnablesWhileThePeerIsCurrent",
     [] { return drop<"hipSetDevice">("urUsmP2PEnable"); }},
    {"LoadsOnTheCurrentDevice", "kernel.RunsOnItsQueuesDevice/Reversed",
     [] { return drop<"hipSetDevice">("urProgram"); }},

    // Peers
    {"AsksAboutTheReverseLink", "p2p.InfoDescribesEachLinkInItsDirection/Alone",
     [] {
       return before<"hipDeviceCanAccessPeer">([](int*, int& from, int& to) {
         if (made_by()) std::swap(from, to);
       });
     },
     "one-way-peer"},
    {"EnablesNothing", "p2p.EnablesFromTheCommandDevice",
     [] { return drop<"hipDeviceEnablePeerAccess">(); }},
    {"DisablesNothing", "p2p.EnablesFromTheCommandDevice",
     [] { return drop<"hipDeviceDisablePeerAccess">(); }},
    {"NeverMovesABuffer", "migration.PartialWriteKeepsTheRest",
     [] { return drop<"hipMemcpyPeerAsync">(); }},

    // Missed releases
    {"KeepsDeviceMemory", "usm.HonoursAnAlignment/Device", [] { return drop<"hipFree">(); }},
    {"KeepsHostMemory", "usm.HonoursAnAlignment/Host", [] { return drop<"hipHostFree">(); }},
    {"PoolKeepsItsBlocks", "pool.IsStillFoundAfterAnotherIsReleased",
     [] { return drop<"hipFree">("urUSMPoolRelease"); }},
    {"KeepsStreams", "interop.QueueDestroysAStreamThatItOwns",
     [] { return drop<"hipStreamDestroy">(); }},
    {"KeepsEvents", "event.WaitCompletesTheCommand/Alone",
     [] { return drop<"hipEventDestroy">(); }},
    {"KeepsModules", "program.BuildMakesAnExecutable", [] { return drop<"hipModuleUnload">(); }},

    // Wrong sizes
    {"AllocatesAByteTooFew", "transfer.HipSeesWhatTheQueueWrote/Alone",
     [] { return before<"hipMalloc">([](void**, std::size_t& size) { --size; }); }},
    {"AllocatesBy32BitSizes", "usm.AnAllocationPastFourGibIsWhole",
     [] { return before<"hipMalloc">([](void**, std::size_t& size) { size &= UINT32_MAX; }); }},
    {"FillsBytesForWords", "buffer.FillRepeatsEachPatternAtItsOffset",
     [] {
       return before<"hipMemsetD32Async">(
           [](hipDeviceptr_t, int, std::size_t& count, hipStream_t) { count /= 4; });
     }},
    {"CopiesOneRowLess", "buffer.CopyRectKeepsBothShapes",
     [] {
       return before<"hipMemcpy2DAsync">([](void*, std::size_t, const void*, std::size_t,
                                            std::size_t, std::size_t& height, hipMemcpyKind,
                                            hipStream_t) { --height; });
     }},
    {"SwapsGridAxes", "kernel.EachDimensionKeepsItsSizes",
     [] {
       return before<"hipModuleLaunchKernel">(
           [](auto, auto, auto& y, auto& z, auto...) { std::swap(y, z); });
     }},
    {"DescribesDeviceZero", "device.ValuesAreThoseOfItsHipDevice/Subset",
     [] {
       return before<"hipGetDeviceProperties">([](hipDeviceProp_t*, int& device) {
         if (made_by()) device = 0;
       });
     },
     "mixed"},
};

}  // namespace

std::span<const Sabotage> in_hip_calls() { return of_hip_calls; }

}  // namespace understudy::sabotage
