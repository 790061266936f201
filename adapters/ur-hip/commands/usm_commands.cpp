#include <array>

#include "adapters/ur-hip/commands/command.hpp"
#include "adapters/ur-hip/commands/transfers.hpp"
#include "adapters/ur-hip/common/ranges.hpp"
#include "adapters/ur-hip/ur_releases.hpp"

namespace understudy::adapters::ur_hip {
namespace {

struct Advice {
  ur_usm_advice_flags_t flags;
  hipMemoryAdvise hip;
  bool about_host = false;
};

// The default is what holds once all advice is withdrawn. HIP has no advice on atomics or caching.
constexpr ur_usm_advice_flags_t reset = UR_USM_ADVICE_FLAG_DEFAULT;
constexpr std::array<Advice, 12> advice_table = {{
    {UR_USM_ADVICE_FLAG_CLEAR_READ_MOSTLY | reset, hipMemAdviseUnsetReadMostly},
    {UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION | reset, hipMemAdviseUnsetPreferredLocation},
    {UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION_HOST, hipMemAdviseUnsetPreferredLocation, true},
    {UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_DEVICE | reset, hipMemAdviseUnsetAccessedBy},
    {UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_HOST, hipMemAdviseUnsetAccessedBy, true},
    {UR_USM_ADVICE_FLAG_CLEAR_NON_COHERENT_MEMORY | reset, hipMemAdviseUnsetCoarseGrain},
    {UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, hipMemAdviseSetReadMostly},
    {UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION, hipMemAdviseSetPreferredLocation},
    {UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST, hipMemAdviseSetPreferredLocation, true},
    {UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_DEVICE, hipMemAdviseSetAccessedBy},
    {UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_HOST, hipMemAdviseSetAccessedBy, true},
    {UR_USM_ADVICE_FLAG_SET_NON_COHERENT_MEMORY, hipMemAdviseSetCoarseGrain},
}};

void check_range(const Command& command, const void* pointer, std::size_t size_bytes) {
  require(size_bytes != 0, UR_RESULT_ERROR_INVALID_SIZE, "the size is zero");
  command.context().allocations().check_range(pointer, size_bytes);
}

void check_rows(const Command& command, const void* pointer, std::size_t pitch,
                std::size_t width_bytes, std::size_t rows) {
  require(width_bytes != 0 && rows != 0 && pitch >= width_bytes, UR_RESULT_ERROR_INVALID_SIZE,
          "the region is empty, or wider than its pitch");
  check_range(command, pointer, stride(rows - 1, pitch, width_bytes));
  const auto allocation = command.context().allocations().find(pointer);
  require(!allocation || stride(rows, pitch, 0) <= allocation->size_bytes,
          UR_RESULT_ERROR_INVALID_SIZE, "pitch times height is more than the allocation holds");
}

/// Prefetches and advice are hints, which are dropped for memory that cannot move.
bool can_move(const Command& command, const void* pointer) {
  const auto allocation = command.context().allocations().find(pointer);
  return allocation && allocation->type == UR_USM_TYPE_SHARED &&
         command.device().has(hipDeviceAttributeConcurrentManagedAccess);
}

}  // namespace

extern "C" {

ur_result_t urEnqueueUSMMemcpy(ur_queue_handle_t queue, bool blocking, void* destination,
                               const void* source, size_t size_bytes, uint32_t wait_count,
                               const ur_event_handle_t* wait_list, ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_USM_MEMCPY, {wait_count, wait_list, event});
    check_range(command, destination, size_bytes);
    check_range(command, source, size_bytes);
    command.blocks_if(blocking).submit(
        [&](const Stream& stream) { copy(stream, destination, source, size_bytes); });
  });
}

ur_result_t urEnqueueUSMMemcpy2D(ur_queue_handle_t queue, bool blocking, void* destination,
                                 size_t destination_pitch, const void* source, size_t source_pitch,
                                 size_t width_bytes, size_t rows, uint32_t wait_count,
                                 const ur_event_handle_t* wait_list, ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_USM_MEMCPY_2D, {wait_count, wait_list, event});
    check_rows(command, destination, destination_pitch, width_bytes, rows);
    check_rows(command, source, source_pitch, width_bytes, rows);
    command.blocks_if(blocking).submit([&](const Stream& stream) {
      copy_rows(stream, destination, destination_pitch, source, source_pitch, width_bytes, rows);
    });
  });
}

ur_result_t urEnqueueUSMFill(ur_queue_handle_t queue, void* destination, size_t pattern_bytes,
                             const void* pattern_data, size_t size_bytes, uint32_t wait_count,
                             const ur_event_handle_t* wait_list, ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_USM_FILL, {wait_count, wait_list, event});
    const Pattern pattern = checked_pattern(pattern_data, pattern_bytes, size_bytes);
    check_range(command, destination, size_bytes);
    command.submit([&](const Stream& stream) { fill(stream, destination, pattern, size_bytes); });
  });
}

ur_result_t urEnqueueUSMFill2D(ur_queue_handle_t queue, void* destination, size_t pitch,
                               size_t pattern_bytes, const void* pattern_data, size_t width_bytes,
                               size_t rows, uint32_t wait_count, const ur_event_handle_t* wait_list,
                               ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_USM_FILL_2D, {wait_count, wait_list, event});
    const Pattern pattern = checked_pattern(pattern_data, pattern_bytes, width_bytes);
    check_rows(command, destination, pitch, width_bytes, rows);
    command.submit([&](const Stream& stream) {
      fill_rows(stream, destination, pitch, pattern, width_bytes, rows);
    });
  });
}

ur_result_t urEnqueueUSMPrefetch(ur_queue_handle_t queue, const void* pointer, size_t size_bytes,
                                 ur_usm_migration_flags_t flags, uint32_t wait_count,
                                 const ur_event_handle_t* wait_list, ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_USM_PREFETCH, {wait_count, wait_list, event});
    require((flags & UR_USM_MIGRATION_FLAGS_MASK) == 0, UR_RESULT_ERROR_INVALID_ENUMERATION,
            "there is no such migration flag");
    check_range(command, pointer, size_bytes);
    const int target =
        release::prefetches_to_host(flags) ? hipCpuDeviceId : command.device().ordinal();
    command.submit([&](const Stream& stream) {
      if (!can_move(command, pointer)) return;
      CHECK_HIP(hipMemPrefetchAsync(pointer, size_bytes, target, stream.native()));
    });
  });
}

ur_result_t urEnqueueUSMAdvise(ur_queue_handle_t queue, const void* pointer, size_t size_bytes,
                               ur_usm_advice_flags_t flags, ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_USM_ADVISE, {0, nullptr, event});
    require((flags & UR_USM_ADVICE_FLAGS_MASK) == 0, UR_RESULT_ERROR_INVALID_ENUMERATION,
            "there is no such advice");
    check_range(command, pointer, size_bytes);
    command.submit([&](const Stream&) {
      if (!can_move(command, pointer)) return;
      for (const Advice& advice : advice_table) {
        if ((flags & advice.flags) == 0) continue;
        const int target = advice.about_host ? hipCpuDeviceId : command.device().ordinal();
        CHECK_HIP(hipMemAdvise(pointer, size_bytes, advice.hip, target));
      }
    });
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
