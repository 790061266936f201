#include "conformance/ur/subject/held_handles.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <string>

namespace understudy::conformance::ur::held_handles {
namespace {

struct Kind {
  std::string_view noun;
  std::string_view output;  // the parameter that gives a new one
  std::string_view retain;
  std::string_view release;
  std::size_t released_argument = 0;
};

constexpr auto kinds = std::to_array<Kind>({
    {"event", "phEvent", "urEventRetain", "urEventRelease"},
    {"queue", "phQueue", "urQueueRetain", "urQueueRelease"},
    {"context", "phContext", "urContextRetain", "urContextRelease"},
    {"buffer", "phBuffer", "urMemRetain", "urMemRelease"},
    {"memory object", "phMem", "", ""},
    {"program", "phProgram", "urProgramRetain", "urProgramRelease"},
    {"kernel", "phKernel", "urKernelRetain", "urKernelRelease"},
    {"sampler", "phSampler", "urSamplerRetain", "urSamplerRelease"},
    {"pool", "ppPool", "urUSMPoolRetain", "urUSMPoolRelease"},
    {"physical memory", "phPhysicalMem", "urPhysicalMemRetain", "urPhysicalMemRelease"},
    {"command buffer", "phCommandBuffer", "urCommandBufferRetainExp", "urCommandBufferReleaseExp"},
    {"memory", "ppMem", "", "urUSMFree", 1},
    {"memory", "", "", "urEnqueueUSMFreeExp", 2},
});

struct Reference {
  std::size_t serial;
  const Kind* kind;
  const char* call;
};

struct Ledger {
  std::mutex mutex;
  std::multimap<void*, Reference> held;
  std::size_t taken = 0;
};

// Never destroyed: an adapter may be called from an exit handler.
Ledger& ledger = *new Ledger;

void* handle_in(const ur_subject::Call& call, std::size_t index) {
  return *static_cast<void**>(call.arguments[index]);
}

}  // namespace

void begin_case() {
  const std::scoped_lock lock(ledger.mutex);
  ledger.held.clear();
}

void after(const ur_subject::Call& call, ur_result_t result) {
  const std::scoped_lock lock(ledger.mutex);
  for (const Kind& kind : kinds) {
    // A release that fails is the adapter's doing.
    if (call.name == kind.release) {
      const auto [first, end] = ledger.held.equal_range(handle_in(call, kind.released_argument));
      if (first != end) ledger.held.erase(first);
    }
    if (result != UR_RESULT_SUCCESS || kind.output.empty()) continue;
    if (void* handle = call.name == kind.retain ? handle_in(call, 0) : call.output(kind.output))
      ledger.held.emplace(handle, Reference{ledger.taken++, &kind, call.name});
  }
}

std::optional<cases::Blame> forgotten() {
  const std::scoped_lock lock(ledger.mutex);
  if (ledger.held.empty()) return {};
  const Reference& earliest = std::ranges::min_element(ledger.held, {}, [](const auto& each) {
                                return each.second.serial;
                              })->second;
  return cases::Blame{.function = earliest.call,
                      .kind = "case-keeps",
                      .title = "The case never releases the " + std::string(earliest.kind->noun) +
                               " that it has from {}",
                      .is_the_cases_own = true};
}

}  // namespace understudy::conformance::ur::held_handles
