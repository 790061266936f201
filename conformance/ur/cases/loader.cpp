// What UR's loader asks of an adapter's handles once a second adapter is installed.

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <understudy/conformance.hpp>

#include "generated/ur_tables.hpp"

namespace understudy::conformance::ur {
namespace {

namespace tables = detail::ur_tables;

// The kernel reads it, so that a wild pointer is an answer and not a crash.
const void* word_at(const void* start, std::size_t index) {
  const void* word = nullptr;
  const iovec local{static_cast<void*>(&word), sizeof word};
  const iovec remote{
      reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(start) + index * sizeof word),
      sizeof word};
  if (process_vm_readv(getpid(), &local, 1, &remote, 1, 0) < 0 && errno != EFAULT) {
    skip_case("needs process_vm_readv, which this system refuses");
  }
  return word;
}

/// The first function that the loader would not find; null for none.
const char* first_misplaced(const void* block, bool with_gaps) {
  std::size_t position = 0;
  for (const tables::Table& table : tables::all) {
    std::uint64_t gaps = with_gaps ? table.gaps : 0;
    for (std::size_t index = table.first; index < table.first + table.count; ++index) {
      for (; (gaps & 1U) != 0; gaps >>= 1U) ++position;
      const void* const function = subject().functions()[index];
      if (function != nullptr && word_at(block, position) != function) return tables::names[index];
      gaps >>= 1U;
      ++position;
    }
  }
  return nullptr;
}

void expect_leads_to_the_tables(const void* handle, const char* maker) {
  const void* const block = word_at(handle, 0);
  // A packaged loader may have empty slots that one from the public source lacks.
  const char* const missed = first_misplaced(block, true);
  if (missed == nullptr || first_misplaced(block, false) == nullptr) return;
  cases::fail(std::string("beside another adapter, the loader would not find ") + missed +
                  " through the handle's first word, and crash. With Understudy::ur_adapter, "
                  "derive each handle from understudy::UrHandle",
              {.function = maker,
               .kind = "handle-without-tables",
               .title = "A handle from {} does not lead the loader to the adapter's tables"});
}

using HandleCheck = std::function<void(const void* handle)>;

void add_handle(const std::string& kind, const char* maker, void (*make)(const HandleCheck&)) {
  add_case("loader", "FindsTheTablesThroughAHandle/" + kind, [=] {
    checks("The loader: with several adapters, a handle's first word points to its ur_dditable_t");
    if (!loader_dispatches_by_handle) skip_case("needs a loader that dispatches by handle");
    make([=](const void* handle) { expect_leads_to_the_tables(handle, maker); });
  });
}

const bool handles_added = [] {
  add_handle("Adapter", "urAdapterGet", [](const HandleCheck& check) { check(adapter()); });
  add_handle("Platform", "urPlatformGet", [](const HandleCheck& check) { check(platform()); });
  add_handle("Device", "urDeviceGet", [](const HandleCheck& check) { check(last_device()); });
  add_handle("Context", "urContextCreate",
             [](const HandleCheck& check) { check(make_context(outer_devices()).get()); });
  add_handle("Queue", "urQueueCreate",
             [](const HandleCheck& check) { check(Bench().queue.get()); });
  add_handle("Event", "urEnqueueUSMFill", [](const HandleCheck& check) {
    const Bench bench;
    const Memory memory = bench.memory(MemoryKind::device, 64);
    const Event event = start_fill(bench.queue, memory, 1);
    wait_for(event);
    check(event.get());
  });
  add_handle("Buffer", "urMemBufferCreate",
             [](const HandleCheck& check) { check(make_buffer(Bench().context, 64).get()); });
  add_handle("SubBuffer", "urMemBufferPartition", [](const HandleCheck& check) {
    check(make_sub_buffer(make_buffer(Bench().context, 64), 0, 32).get());
  });
  add_handle("Pool", "urUSMPoolCreate",
             [](const HandleCheck& check) { check(make_pool(Bench().context).get()); });
  add_handle("Sampler", "urSamplerCreate",
             [](const HandleCheck& check) { check(make_sampler(Bench().context).get()); });
  add_handle("Program", "urProgramCreateWithBinary",
             [](const HandleCheck& check) { check(BuiltKernel(Bench(), "add").program.get()); });
  add_handle("Kernel", "urKernelCreate",
             [](const HandleCheck& check) { check(BuiltKernel(Bench(), "add").kernel.get()); });
  add_handle("CommandBuffer", "urCommandBufferCreateExp", [](const HandleCheck& check) {
    check(static_cast<ur_exp_command_buffer_handle_t>(Recording(Bench())));
  });
  return true;
}();

}  // namespace
}  // namespace understudy::conformance::ur
