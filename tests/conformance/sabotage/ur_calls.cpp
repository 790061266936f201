#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <array>
#include <understudy/ur.hpp>
#include <utility>

#include "tests/conformance/sabotage/sabotage.hpp"

extern "C" ur_result_t urGetQueueProcAddrTable(ur_api_version_t version, void** slots);

namespace understudy::sabotage {
namespace {

template <detail::Name call>
Hook drop() {
  return replace<call>([] { return UR_RESULT_SUCCESS; });
}

constexpr Sabotage of_ur_calls[] = {
    {"SwapsThePeers", "p2p.EnablesFromTheCommandDevice",
     [] {
       return before<"urUsmP2PEnablePeerAccessExp">(
           [](auto& from, auto& to) { std::swap(from, to); });
     }},
    {"ContextHoldsOneDevice", "context.HoldsTheDevicesThatItWasGiven",
     [] { return before<"urContextCreate">([](auto& count, auto...) { count = 1; }); }},
    {"HandleLacksItsTables", "loader.FindsTheTablesThroughAHandle/Context",
     [] {
       return after<"urContextCreate">([](ur_result_t, auto, auto, auto, auto* context) {
         *reinterpret_cast<void**>(*context) = nullptr;
       });
     }},
    {"ForgetsDeleters", "context.EachDeleterRunsOnceAtTheLastRelease",
     drop<"urContextSetExtendedDeleter">},
    {"NeverReleasesAnEvent", "lifetime.QueueEventAndMemoryGoInAnyOrder", drop<"urEventRelease">},
    {"NeverReleasesABuffer", "lifetime.BufferIsCounted", drop<"urMemRelease">},
    {"FillKeepsItsQueue", "transfer.FillRepeatsAPowerOfTwoPattern/Device",
     [] {
       return before<"urEnqueueUSMFill">([](auto queue, auto...) {
         constexpr std::size_t retain_slot = 2;
         std::array<void*, 64> slots{};
         urGetQueueProcAddrTable(UR_API_VERSION_CURRENT, slots.data());
         reinterpret_cast<decltype(&urQueueRetain)>(slots[retain_slot])(queue);
       });
     }},
    {"LeaksWhileListingPlatforms", "adapter.KeepsOnlyWhatEachDeviceNeeds",
     [] {
       return before<"urPlatformGet">([] {
         void* memory = nullptr;
         static_cast<void>(hipMalloc(&memory, 64));
       });
     }},
    {"FreesWhatItNeverHad", "event.WaitCompletesTheCommand/Alone",
     [] {
       return before<"urAdapterGet">([] {
         int on_the_stack = 0;
         static_cast<void>(hipFree(&on_the_stack));
         static_cast<void>(hipGetLastError());
       });
     }},
    {"IgnoresThePool", "pool.EachPointerNamesItsOwnPool/Device",
     [] {
       return before<"urUSMDeviceAlloc">(
           [](auto, auto, auto, auto& pool, auto...) { pool = nullptr; });
     }},
    {"IgnoresTheBuffersSize", "info.RefusesASmallBuffer/Context",
     [] {
       return before<"urContextGetInfo">(
           [](auto, auto, auto& size, auto...) { size += size == 0 ? 0 : 8; });
     }},
    {"StatesTooLargeASize", "info.StatesEachSize/Queue",
     [] {
       return after<"urQueueGetInfo">([](ur_result_t& result, ur_queue_handle_t, ur_queue_info_t,
                                         std::size_t, void*, std::size_t* size) {
         if (result == UR_RESULT_SUCCESS && size != nullptr) *size = std::max(*size, sizeof(int));
       });
     }},
    {"ReadNeverBlocks", "command.BlocksWhenAsked/Read",
     [] {
       return before<"urEnqueueMemBufferRead">(
           [](auto, auto, auto& blocking, auto...) { blocking = false; });
     }},
    {"WritesAtOffsetZero", "buffer.PartialWriteAndReadKeepTheirOffsets/Alone",
     [] {
       return before<"urEnqueueMemBufferWrite">(
           [](auto, auto, auto, auto& offset, auto...) { offset = 0; });
     }},
    {"CopiesFromTheWrongOffset", "random.BuffersOnOneDeviceAgreeWithTheModel",
     [] {
       return before<"urEnqueueMemBufferCopy">(
           [](auto, auto, auto, auto& from, auto to, auto...) { from = to; });
     }},
    {"FillsWithTheFirstWord", "transfer.FillRepeatsAPowerOfTwoPattern/Device",
     [] {
       return before<"urEnqueueUSMFill">(
           [](auto, auto, auto& size, auto...) { size = std::min<std::size_t>(size, 4); });
     }},
    {"RecordsEveryBufferWriteAtOffsetZero", "command_buffer.BufferCommandsKeepTheirOffsets",
     [] {
       return before<"urCommandBufferAppendMemBufferWriteExp">(
           [](auto, auto, auto& offset, auto...) { offset = 0; });
     }},
    {"NeverReleasesACommandBuffer", "command_buffer.LastReleaseWaitsForItsSubmissions",
     drop<"urCommandBufferReleaseExp">},
    {"WaitsForTheFirstEventOnly", "event.WaitCoversEveryEventOfItsList",
     [] { return before<"urEventWait">([](auto& count, auto) { count = 1; }); }},
    {"MapsWithoutReading", "buffer.MapsSeveralRegionsAtOnce",
     [] {
       return before<"urEnqueueMemBufferMap">([](auto, auto, auto, auto& flags, auto...) {
         if (flags == UR_MAP_FLAG_WRITE) flags = UR_MAP_FLAG_WRITE_INVALIDATE_REGION;
       });
     }},
};

}  // namespace

std::span<const Sabotage> in_ur_calls() { return of_ur_calls; }

}  // namespace understudy::sabotage
