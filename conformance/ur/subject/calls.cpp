#include "conformance/ur/subject/calls.hpp"

#include <mutex>
#include <set>
#include <understudy/case.hpp>

#include "conformance/ur/subject/held_handles.hpp"
#include "conformance/ur/subject/queue_audit.hpp"

namespace understudy::conformance::ur {
namespace {

using ur_subject::Call;

thread_local ur_result_t last_result = UR_RESULT_SUCCESS;
thread_local const char* last_name = "";
thread_local const char* last_failed_name = "";

std::mutex called_mutex;
// Never destroyed: an adapter may be called from an exit handler.
auto& called = *new std::set<std::string_view>;

void note_called(const char* name) {
  const std::scoped_lock lock(called_mutex);
  called.insert(name);
}

bool is_audited(const Call& call) {
  return call.is_of_the_case && call.is_outermost && links_hip() && cases::leak_check().met;
}

void before_call(const Call& call) {
  if (call.is_of_the_case) note_called(call.name);
  if (is_audited(call)) queue_audit::before(call);
}

void after_call(const Call& call, ur_result_t result) {
  if (is_audited(call)) {
    queue_audit::after(call, result);
    held_handles::after(call, result);
  }
  last_name = call.name;
  if (result != UR_RESULT_SUCCESS) last_failed_name = last_name;
  last_result = result;
}

}  // namespace

void load_subject(const std::string& path) { ur_subject::load(path, {before_call, after_call}); }

const ur_subject::AdapterLibrary& subject() { return *ur_subject::library(); }

bool links_hip() { return ur_subject::library() != nullptr && subject().links_hip(); }

bool last_call_failed() { return last_result != UR_RESULT_SUCCESS; }
std::string last_call_name() { return last_name; }
std::string last_failed_call_name() { return last_failed_name; }

bool was_called(std::string_view function) {
  const std::scoped_lock lock(called_mutex);
  return called.contains(function);
}

void forget_calls() {
  queue_audit::begin_case();
  held_handles::begin_case();
  const std::scoped_lock lock(called_mutex);
  called.clear();
}

}  // namespace understudy::conformance::ur
