#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <array>
#include <understudy/ur.hpp>
#include <utility>

#include "generated/ur_features.h"
#include "tests/conformance/sabotage/sabotage.hpp"

extern "C" ur_result_t urGetQueueProcAddrTable(ur_api_version_t version, void** slots);

namespace understudy::sabotage {
namespace {

template <detail::Name call>
Hook drop() {
  return replace<call>([] { return UR_RESULT_SUCCESS; });
}

constexpr Sabotage of_ur_calls[] = {
    {"SwapsThePeers", "p2p.EnablesFromTheCommandDevice", "check:*@urUsmP2PEnablePeerAccessExp",
     [] {
       return before<"urUsmP2PEnablePeerAccessExp">(
           [](auto& from, auto& to) { std::swap(from, to); });
     }},
    {"ContextHoldsOneDevice", "context.HoldsTheDevicesThatItWasGiven",
     "check:*:UR_CONTEXT_INFO_NUM_DEVICES@urContextGetInfo",
     [] { return before<"urContextCreate">([](auto& count, auto...) { count = 1; }); }},
    {"HandleLacksItsTables", "loader.FindsTheTablesThroughAHandle/Context",
     "handle-without-tables@urContextCreate",
     [] {
       return after<"urContextCreate">([](ur_result_t, auto, auto, auto, auto* context) {
         *reinterpret_cast<void**>(*context) = nullptr;
       });
     }},
    {"ForgetsDeleters", "context.EachDeleterRunsOnceAtTheLastRelease",
     "check:*@urContextSetExtendedDeleter", drop<"urContextSetExtendedDeleter">},
    {"NeverReleasesAnEvent", "lifetime.QueueEventAndMemoryGoInAnyOrder",
     "keeps-queue@urEventRelease", drop<"urEventRelease">},
    {"NeverReleasesABuffer", "lifetime.BufferIsCounted", "check:*@urMemRelease",
     drop<"urMemRelease">},
    {"FillKeepsItsQueue", "transfer.FillRepeatsAPowerOfTwoPattern/Device",
     "keeps-queue@urEnqueueUSMFill",
     [] {
       return before<"urEnqueueUSMFill">([](auto queue, auto...) {
         constexpr std::size_t retain_slot = 2;
         std::array<void*, 64> slots{};
         urGetQueueProcAddrTable(UR_API_VERSION_CURRENT, slots.data());
         reinterpret_cast<decltype(&urQueueRetain)>(slots[retain_slot])(queue);
       });
     }},
    {"LeaksWhileListingPlatforms", "adapter.KeepsOnlyWhatEachDeviceNeeds",
     "leak-memory:hipMalloc@urPlatformGet",
     [] {
       return before<"urPlatformGet">([] {
         void* memory = nullptr;
         static_cast<void>(hipMalloc(&memory, 64));
       });
     }},
    {"FreesWhatItNeverHad", "event.WaitCompletesTheCommand/Alone", "bad-free:hipFree@urAdapterGet",
     [] {
       return before<"urAdapterGet">([] {
         int on_the_stack = 0;
         static_cast<void>(hipFree(&on_the_stack));
         static_cast<void>(hipGetLastError());
       });
     }},
    {"IgnoresThePool", "pool.EachPointerNamesItsOwnPool/Device",
     "check:*:UR_USM_ALLOC_INFO_POOL@urUSMGetMemAllocInfo",
     [] {
       return before<"urUSMDeviceAlloc">(
           [](auto, auto, auto, auto& pool, auto...) { pool = nullptr; });
     }},
    {"IgnoresTheBuffersSize", "info.RefusesASmallBuffer/Context",
     "SUCCESS:*:UR_CONTEXT_INFO_NUM_DEVICES@urContextGetInfo",
     [] {
       return before<"urContextGetInfo">(
           [](auto, auto, auto& size, auto...) { size += size == 0 ? 0 : 8; });
     }},
    {"StatesTooLargeASize", "info.StatesEachSize/Queue",
     "check:*:UR_QUEUE_INFO_EMPTY@urQueueGetInfo",
     [] {
       return after<"urQueueGetInfo">([](ur_result_t& result, ur_queue_handle_t, ur_queue_info_t,
                                         std::size_t, void*, std::size_t* size) {
         if (result == UR_RESULT_SUCCESS && size != nullptr) *size = std::max(*size, sizeof(int));
       });
     }},
    {"ReadNeverBlocks", "command.BlocksWhenAsked/Read", "bytes:*@urEnqueueMemBufferRead",
     [] {
       return before<"urEnqueueMemBufferRead">(
           [](auto, auto, auto& blocking, auto...) { blocking = false; });
     }},
    {"WriteRectNeverBlocks", "buffer.BlockingWriteIsDoneWithItsSource",
     "host-race*@urEnqueueMemBufferWriteRect",
     [] {
       return before<"urEnqueueMemBufferWriteRect">(
           [](auto, auto, auto& blocking, auto...) { blocking = false; });
     }},
    {"WriteNeverBlocks", "buffer.BlockingWriteIsDoneWithItsSource",
     "host-race*@urEnqueueMemBufferWrite",
     [] {
       return before<"urEnqueueMemBufferWrite">(
           [](auto, auto, auto& blocking, auto...) { blocking = false; });
     }},
    {"CopyBlocksOnlyForAnEvent", "command.BlocksWhenAsked/UsmCopy", "bytes:*@urEnqueueUSMMemcpy",
     [] {
       return before<"urEnqueueUSMMemcpy">(
           [](auto, auto& blocking, auto, auto, auto, auto, auto, auto event) {
             blocking = blocking && event != nullptr;
           });
     }},
    {"FillLosesTheTopBit", "transfer.FillRepeatsAPowerOfTwoPattern/Device",
     "bytes:*@urEnqueueUSMFill",
     [] {
       return before<"urEnqueueUSMFill">([](auto, auto, auto size, auto& pattern, auto...) {
         static std::uint32_t word = 0;
         if (size != sizeof word) return;
         word = *static_cast<const std::uint32_t*>(pattern);
         word &= INT32_MAX;
         pattern = &word;
       });
     }},
    {"WritesAtOffsetZero", "buffer.PartialWriteAndReadKeepTheirOffsets/Alone",
     "bytes:*@urEnqueueMemBufferWrite",
     [] {
       return before<"urEnqueueMemBufferWrite">(
           [](auto, auto, auto, auto& offset, auto...) { offset = 0; });
     }},
    {"CopiesFromTheWrongOffset", "random.BuffersOnOneDeviceAgreeWithTheModel", "random:*@urEnqueue",
     [] {
       return before<"urEnqueueMemBufferCopy">(
           [](auto, auto, auto, auto& from, auto to, auto...) { from = to; });
     }},
    {"FillsWithTheFirstWord", "transfer.FillRepeatsAPowerOfTwoPattern/Device",
     "bytes:*@urEnqueueUSMFill",
     [] {
       return before<"urEnqueueUSMFill">(
           [](auto, auto, auto& size, auto...) { size = std::min<std::size_t>(size, 4); });
     }},
    {"RecordsEveryBufferWriteAtOffsetZero", "command_buffer.BufferCommandsKeepTheirOffsets",
     "bytes:*@urCommandBufferAppendMemBufferWriteExp",
     [] {
       return before<"urCommandBufferAppendMemBufferWriteExp">(
           [](auto, auto, auto& offset, auto...) { offset = 0; });
     }},
    {"NeverReleasesACommandBuffer", "command_buffer.LastReleaseWaitsForItsSubmissions",
     "bytes:*@urCommandBufferReleaseExp", drop<"urCommandBufferReleaseExp">},
    {"WaitsForTheFirstEventOnly", "event.WaitCoversEveryEventOfItsList", "bytes:*@urEventWait",
     [] { return before<"urEventWait">([](auto& count, auto) { count = 1; }); }},
    {"MapsWithoutReading", "buffer.MapsSeveralRegionsAtOnce", "bytes:*@urEnqueueMemBufferMap",
     [] {
       return before<"urEnqueueMemBufferMap">([](auto, auto, auto, auto& flags, auto...) {
         if (flags == UR_MAP_FLAG_WRITE) flags = UR_MAP_FLAG_WRITE_INVALIDATE_REGION;
       });
     }},
    {"RunsOutOfMemoryForNoKnownReason", "pool.AnImpossibleSizeIsRefused/Device",
     "UNKNOWN:*@urUSMDeviceAlloc",
     [] {
       return after<"urUSMDeviceAlloc">([](ur_result_t& result) {
         if (result != UR_RESULT_SUCCESS) result = UR_RESULT_ERROR_UNKNOWN;
       });
     }},
#ifdef UNDERSTUDY_UR_HAS_urEnqueueCommandBufferExp
    {"UpdatesOneCommandOnly", "command_buffer_update.OneCallChangesSeveralCommandsAndCanBeRepeated",
     "bytes:*@urCommandBufferUpdateKernelLaunchExp",
     [] {
       return before<"urCommandBufferUpdateKernelLaunchExp">(
           [](auto, auto& count, auto) { count = 1; });
     }},
#endif
};

constexpr Sabotage of_the_mock_adapter[] = {
    {"WritesImagesAtTheCorner", "image.APartKeepsItsOrigin/3D", "bytes:*@urEnqueueMemImageWrite",
     [] {
       return before<"urEnqueueMemImageWrite">(
           [](auto, auto, auto, auto& origin, auto...) { origin.z = 0; });
     }},
    {"ReadsImagesIntoPackedRows", "image.HostMemoryKeepsItsPitches/2D",
     "bytes:*@urEnqueueMemImageRead",
     [] {
       return before<"urEnqueueMemImageRead">(
           [](auto, auto, auto, auto, auto, auto& row_pitch, auto...) { row_pitch = 0; });
     }},
    {"MapsFromTheStart", "virtual_memory.AMapKeepsItsOffset", "bytes:*@urVirtualMemMap",
     [] {
       return before<"urVirtualMemMap">(
           [](auto, auto, auto, auto, auto& offset, auto) { offset = 0; });
     }},
    {"NeverChangesAccess", "virtual_memory.EachMappingKeepsItsAccess",
     "check:*@urVirtualMemGetInfo", drop<"urVirtualMemSetAccess">},
#ifdef UNDERSTUDY_UR_HAS_urBindlessImagesSupportsImportingHandleTypeExp
    {"MapsImportsFromTheStart", "sharing.ExportedMemoryCanBeImported",
     "bytes:*@urMemoryExportExportMemoryHandleExp",
     [] {
       return before<"urBindlessImagesMapExternalLinearMemoryExp">(
           [](auto, auto, auto& offset, auto...) { offset = 0; });
     }},
#endif
#ifdef UNDERSTUDY_UR_HAS_urEnqueueUSMDeviceAllocExp
    {"QueuesFromNoPool", "queued_allocation.APoolCountsItsOwnBytes",
     "check:*:UR_USM_POOL_INFO_USED_CURRENT_EXP@urUSMPoolGetInfoExp",
     [] {
       return before<"urEnqueueUSMDeviceAllocExp">(
           [](auto, auto& pool, auto...) { pool = nullptr; });
     }},
#endif
};

}  // namespace

std::span<const Sabotage> in_ur_calls() { return of_ur_calls; }
std::span<const Sabotage> in_the_mock_adapter() { return of_the_mock_adapter; }

}  // namespace understudy::sabotage
