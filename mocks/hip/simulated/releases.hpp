#pragma once

// The one table of what differs between ROCm releases. Code asks a row, never a version number:
//
//   if (releases::init_checks_flags.in(rocm)) ...
//
// The sources that were read are hipamd 5.2.3 and clr 5.6.1, 5.7.1, 6.0.2, 6.1.2, 6.2.2, 6.3 and
// 6.4.3. "Run" is AMD's library on a host with no GPU, and "disassembled" its machine code;
// "development" is clr after 7.2; "7.0 notes" is AMD's "HIP API 7.0 changes". Where a change fell
// between two of these, the boundary is a guess: it is put at the major release if one lies
// between, or else just after the last release without it.
//
// tests/mocks/hip/simulated/releases_test.cpp tries each row on both sides of its boundaries.

#include <array>
#include <limits>
#include <string_view>

#include "harness/formats/rocm_version.hpp"

namespace understudy::mocks::hip::releases {

struct Behaviour {
  RocmVersion first;
  RocmVersion end;  // the first release without it
  std::string_view evidence;

  [[nodiscard]] constexpr bool in(RocmVersion rocm) const { return first <= rocm && rocm < end; }
};

constexpr Behaviour since(RocmVersion first, std::string_view evidence) {
  return {first, {std::numeric_limits<int>::max(), 0}, evidence};
}

constexpr Behaviour before(RocmVersion end, std::string_view evidence) {
  return {{}, end, evidence};
}

// clang-format off

// Start-up, errors and the environment
inline constexpr auto no_device_is_invalid_device = before({5, 3}, "run, 5.2.3 and 5.7.1");
inline constexpr auto first_call_without_driver_is_invalid_device = before({6, 2}, "run, 5.7.1 and 6.3.3; 6.1.2 and 6.2.2 rocdevice.cpp");
inline constexpr auto init_checks_flags = since({5, 3}, "5.2.3 and 5.6.1 hip_context.cpp");
inline constexpr auto error_string_is_its_name = before({5, 3}, "run, 5.2.3 and 5.7.1");
inline constexpr auto names_texture_errors = since({7, 0}, "run, 6.4.3 and 7.2.4");
inline constexpr auto last_error_survives_success = since({7, 0}, "7.0 notes; the preview of them in 6.4.3 hip_internal.hpp");
inline constexpr auto last_result_is_kept_apart = since({6, 4}, "6.3 and 6.4.3 hip_error.cpp");
inline constexpr auto hip_visible_devices_takes_uuids = since({6, 2}, "6.1.2 and 6.2.2 rocdevice.cpp");
inline constexpr auto runtime_is_torn_down = since({6, 2}, "6.1.2 and 6.2.2 runtime.cpp; ROCm/rocm-systems#3004");
inline constexpr auto knows_launch_blocking_variable = since({6, 1}, "6.0.2 and 6.1.2 flags.hpp");

// Devices
inline constexpr auto device_get_null_is_invalid_device = before({5, 3}, "5.2.3 and 5.6.1 hip_device.cpp");
inline constexpr auto device_name_is_truncated = since({5, 3}, "5.2.3 and 5.6.1 hip_device.cpp");
inline constexpr auto short_pci_buffer_is_refused = since({5, 3}, "5.2.3 and 5.6.1 hip_device_runtime.cpp");
inline constexpr auto pci_id_has_function = since({6, 2}, "6.1.2 and 6.2.2 hip_device_runtime.cpp");
inline constexpr auto answers_later_attributes = since({6, 0}, "5.7.1 and 6.0.2 hip_device_runtime.cpp");
inline constexpr auto answers_pool_handle_types = since({6, 1}, "6.0.2 and 6.1.2 hip_device_runtime.cpp");
inline constexpr auto answers_access_policy_window = since({6, 2}, "6.1.2 and 6.2.2 hip_device_runtime.cpp");
inline constexpr auto unified_addressing_means_integrated = Behaviour{{6, 1}, {6, 2}, "6.0.2 to 6.2.2 hip_device_runtime.cpp"};
inline constexpr auto reports_grid_y_and_z_of_65536 = since({5, 7}, "5.6.1 and 5.7.1 hip_device.cpp");
inline constexpr auto reports_integrated = since({6, 2}, "6.1.2 and 6.2.2 hip_device.cpp");
inline constexpr auto context_creation_sets_flags = since({6, 1}, "6.0.2 and 6.1.2 hip_context.cpp");
inline constexpr auto allocation_activates_context = since({6, 0}, "5.7.1 and 6.0.2 hip_memory.cpp");
inline constexpr auto announces_memory_pools = since({6, 2}, "6.1.2 and 6.2.2 flags.hpp");
inline constexpr auto reports_opt_in_shared_memory = since({6, 3}, "6.2.2 and 6.3 hip_device.cpp");
inline constexpr auto heap_limit_reads_back = since({6, 3}, "6.2.2 and 6.3 hip_device_runtime.cpp");
inline constexpr auto checks_cache_and_function_settings = since({6, 4}, "6.3 and 6.4.3 hip_device_runtime.cpp and hip_module.cpp");

// Modules and launches
inline constexpr auto loads_compressed_bundles = since({6, 2}, "6.1.2 and 6.2.2 hip_code_object.cpp");
inline constexpr auto unregistering_code_waits = since({6, 2}, "6.1.2 and 6.2.2 hip_platform.cpp");
inline constexpr auto unregistering_code_waits_only_once = since({6, 3}, "6.2.2 and 6.3 hip_platform.cpp");
inline constexpr auto unregistering_code_waits_for_every_device = since({6, 4}, "6.3 and 6.4.3 hip_platform.cpp");
inline constexpr auto missing_program_code_is_no_binary = before({5, 3}, "the 5.2.3 library aborts with that name; 5.6.1 hip_platform.cpp");
inline constexpr auto empty_module_file_is_invalid_image = since({7, 0}, "6.2.2 hip_fatbin.cpp; 7.0 notes");
inline constexpr auto global_query_ignores_a_null_result = before({6, 2}, "6.1.2 and 6.2.2 hip_module.cpp");
inline constexpr auto function_versions_are_the_architecture = since({6, 4}, "6.3 and 6.4.3 hip_module.cpp and hip_global.cpp");
inline constexpr auto module_launch_on_dead_stream_is_destroyed_context = since({7, 0}, "6.4.3 and development hip_module.cpp; 7.0 notes");
inline constexpr auto launch_needs_the_current_device = since({7, 0}, "6.4.3 hip_module.cpp; 7.2.4 disassembled");
inline constexpr auto module_launch_limits_grid = since({5, 7}, "5.6.1 and 5.7.1 hip_module.cpp");
inline constexpr auto module_launch_limits_grid_y_and_z = since({6, 0}, "5.7.1 and 6.0.2 hip_module.cpp");
inline constexpr auto launch_limits_grid_y_and_z_to_65536 = since({6, 4}, "6.3 and 6.4.3 hip_module.cpp and hip_platform.cpp; 7.2.4 disassembled");
inline constexpr auto launch_checks_whole_blocks = since({5, 7}, "5.6.1 and 5.7.1 hip_module.cpp");
inline constexpr auto zero_dimension_is_invalid_configuration = since({6, 0}, "5.7.1 and 6.0.2 hip_module.cpp; 7.2.4 disassembled");
inline constexpr auto empty_grid_is_invalid_value = Behaviour{{6, 4}, {7, 0}, "6.3 and 6.4.3 hip_module.cpp; 7.2.4 disassembled"};
inline constexpr auto large_block_is_invalid_configuration = since({7, 0}, "6.4.3 hip_module.cpp; 7.2.4 disassembled");
inline constexpr auto bad_shape_of_module_launch_is_invalid_value = since({7, 0}, "7.2.4 disassembled; development hip_module.cpp");
inline constexpr auto cooperative_launch_has_its_own_errors = since({6, 3}, "6.2.2 and 6.3 hip_module.cpp");

// Memory
inline constexpr auto memory_info_takes_null = since({5, 3}, "5.2.3 and 5.6.1 hip_memory.cpp");
inline constexpr auto host_alloc_is_pinned = since({6, 3}, "6.2.2 and 6.3 hip_memory.cpp");
inline constexpr auto allocates_contiguous_memory = since({6, 2}, "6.1.2 and 6.2.2 hip_memory.cpp");
inline constexpr auto refused_host_free_is_the_last_error = since({6, 3}, "6.2.2 and 6.3 hip_memory.cpp");
inline constexpr auto unknown_range_is_not_found = since({5, 3}, "5.2.3 and 5.6.1 hip_memory.cpp");
inline constexpr auto managed_memory_has_own_type = since({5, 7}, "5.6.1 and 5.7.1 hip_memory.cpp");
inline constexpr auto pageable_pointer_is_unregistered = since({6, 0}, "5.7.1 and 6.0.2 hip_memory.cpp");
inline constexpr auto null_pointer_is_unregistered = since({7, 0}, "6.4.3 hip_memory.cpp; 7.0 notes");
inline constexpr auto pointer_has_a_context = since({6, 4}, "6.3 and 6.4.3 hip_memory.cpp");
inline constexpr auto sync_memops_reads_back = since({6, 2}, "6.1.2 and 6.2.2 hip_memory.cpp");
inline constexpr auto device_pointer_checks_flags = since({6, 1}, "6.0.2 and 6.1.2 hip_memory.cpp");
inline constexpr auto registers_uncached_memory = since({7, 0}, "6.4.3 hip_memory.cpp; 7.2.4 disassembled");
inline constexpr auto registration_refuses_overlap = since({7, 3}, "7.2.4 disassembled; development hip_memory.cpp");
inline constexpr auto advises_pageable_memory = since({5, 7}, "5.6.1 and 5.7.1 hip_hmm.cpp");
inline constexpr auto prefetch_refuses_pageable_memory = Behaviour{{5, 7}, {6, 1}, "5.6.1 to 6.1.2 hip_hmm.cpp"};
inline constexpr auto attach_takes_null_stream_and_size_0 = since({5, 7}, "5.6.1 and 5.7.1 hip_hmm.cpp");

// Copies and fills
inline constexpr auto copy_checks_kind = since({6, 1}, "6.0.2 and 6.1.2 hip_memory.cpp");
inline constexpr auto copies_without_compute_units = since({6, 1}, "6.0.2 and 6.1.2 hip_memory.cpp");
inline constexpr auto copy_takes_reachable_host_memory_for_device = since({6, 3}, "6.2.2 and 6.3 hip_memory.cpp");
inline constexpr auto copy_checks_device_side = since({7, 3}, "7.2.4 disassembled; development hip_memory.cpp");
inline constexpr auto empty_2d_copy_is_checked = before({6, 1}, "6.0.2 and 6.1.2 hip_memory.cpp");
inline constexpr auto pitched_copy_by_pointers_doubles_host_offsets = Behaviour{{5, 6}, {6, 1}, "5.7.1 hip_memory.cpp; ROCm/clr#40, and its fix d3bfb55d7"};
inline constexpr auto device_copy_returns_early = since({5, 3}, "5.2.3 and 5.6.1 hip_memory.cpp");
inline constexpr auto copy_between_devices_returns_early = Behaviour{{5, 3}, {5, 7}, "5.2.3 to 5.7.1 hip_memory.cpp"};
inline constexpr auto sync_memops_makes_copy_wait = since({6, 4}, "6.3 and 6.4.3 hip_memory.cpp; 7.2.4 disassembled");
inline constexpr auto small_upload_is_staged = since({6, 4}, "6.3, 6.4.3 and development hip_memory.cpp");
inline constexpr auto host_to_host_copy_waits = since({6, 4}, "6.3 and 6.4.3 hip_memory.cpp");
inline constexpr auto device_fill_returns_early = since({5, 3}, "5.2.3 and 5.6.1 hip_memory.cpp");
inline constexpr auto pitched_fill_of_host_memory_does_one_row = before({6, 0}, "5.7.1 and 6.0.2 rocblit.cpp and blit.cpp");
inline constexpr auto sync_memops_makes_fill_return_early = before({7, 0}, "5.6.1 to 6.4.3 hip_memory.cpp");

// Streams, events and pools
inline constexpr auto knows_legacy_stream = since({6, 3}, "6.2.2 and 6.3 hip_stream.cpp and hip_context.cpp");
inline constexpr auto stream_wait_covers_null_stream = before({6, 0}, "5.7.1 and 6.0.2 hip_stream.cpp and hip_context.cpp");
inline constexpr auto null_stream_wait_needs_callback_thread = Behaviour{{6, 4}, {7, 0}, "6.3 and 6.4.3 hip_stream.cpp and commandqueue.cpp; 7.2.4 disassembled"};
inline constexpr auto event_wait_reads_its_stream = since({5, 7}, "5.6.1 and 5.7.1 hip_event.cpp; kokkos/kokkos#8006");
inline constexpr auto event_query_reads_its_stream = since({6, 2}, "6.1.2 and 6.2.2 hip_event.cpp; ROCm/clr#157");
inline constexpr auto event_wait_on_dead_stream_is_invalid_handle = since({5, 7}, "5.6.1 and 5.7.1 hip_stream.cpp");
inline constexpr auto pool_dead_stream_is_invalid_handle = since({6, 2}, "6.1.2 and 6.2.2 hip_mempool.cpp");
inline constexpr auto async_allocation_takes_size_0 = since({5, 6}, "a report in Kokkos; 5.6.1 hip_mempool.cpp");
inline constexpr auto async_free_takes_null = since({7, 0}, "6.4.3 hip_mempool.cpp; 7.0 notes");
inline constexpr auto freeing_pool_memory_waits = before({7, 0}, "6.4.3 hip_memory.cpp; 7.0 notes");

// Graphs
inline constexpr auto graph_takes_node_priority = since({6, 2}, "6.1.2 and 6.2.2 hip_graph.cpp");

// clang-format on

struct Build {
  RocmVersion rocm;
  int number;
  std::string_view evidence;
};

/// The last part of the version that a release reports. It grows from one release to the next.
inline constexpr std::array builds{
    Build{{5, 1}, 20531, "a guess, below the 20730 that Tensile asks of 5.2"},
    Build{{5, 2}, 21153, "run, 5.2.3"},
    Build{{5, 6}, 31062, "HIP's VERSION file, 5.6.1"},
    Build{{5, 7}, 31921, "run, 5.7.1"},
    Build{{6, 0}, 32831, "HIP's VERSION file, 6.0.2"},
    Build{{6, 1}, 40093, "HIP's VERSION file, 6.1.2"},
    Build{{6, 2}, 41134, "HIP's VERSION file, 6.2.2"},
    Build{{6, 3}, 42134, "run, 6.3.3"},
    Build{{6, 4}, 43484, "run, 6.4.3"},
    Build{{7, 0}, 51831, "third-party logs"},
    Build{{7, 2}, 53211, "run, 7.2.4"},
};

/// For hipRuntimeGetVersion. A release that is not listed borrows the build number before it.
constexpr int reported_version(RocmVersion rocm) {
  int number = builds.front().number;
  for (const Build& build : builds) {
    if (build.rocm <= rocm) number = build.number;
  }
  return rocm.major * 10'000'000 + rocm.minor * 100'000 + number;
}

}  // namespace understudy::mocks::hip::releases
