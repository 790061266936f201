#include "harness/runtime/registry/observer.hpp"

#include <mutex>
#include <vector>

#include "harness/runtime/registry/argument_text.hpp"
#include "harness/support/fork_safety.hpp"
#include "harness/support/immortal.hpp"

namespace understudy::registry {
namespace {

constinit ForkSafeMutex observers_mutex;

thread_local unsigned unobserved_scopes = 0;

using Observers = std::vector<Observer*>;

unsigned thread_number() {
  static std::atomic<unsigned> threads_seen = 0;
  thread_local const unsigned number = ++threads_seen;
  return number;
}

std::vector<LoggedArgument> arguments_at_entry(const Call& call) {
  const std::span parameters = call.binding->signature.parameters;
  std::vector<LoggedArgument> arguments;
  arguments.reserve(parameters.size());
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Type& type = *parameters[index].type;
    arguments.push_back(
        {parameters[index].name, argument_text(call, index, !parameters[index].is_output),
         load_word(type, call.arguments[index]),
         type.kind == Type::Kind::signed_integer || type.kind == Type::Kind::unsigned_integer});
  }
  return arguments;
}

}  // namespace

std::atomic<unsigned> observer_count = 0;

LoggedCall observe_start(const Call& call) {
  LoggedCall logged{.name = call.binding->signature.name,
                    .arguments = arguments_at_entry(call),
                    .thread = thread_number()};
  for (const Call* outer = call.outer; outer != nullptr; outer = outer->outer) ++logged.depth;
  if (call.seam->current_device != nullptr) logged.device = call.seam->current_device();

  const std::scoped_lock lock(observers_mutex);
  for (Observer* observer : immortal<Observers>()) observer->began(call, logged);
  return logged;
}

void observe_end(const Call& call, LoggedCall& logged, Status status) {
  const std::span parameters = call.binding->signature.parameters;
  for (std::size_t index = 0; status == 0 && index < parameters.size(); ++index) {
    if (parameters[index].is_output)
      logged.arguments[index].text = argument_text(call, index, true);
  }
  logged.status = status;
  logged.result = result_text(call, status);

  const std::scoped_lock lock(observers_mutex);
  for (Observer* observer : immortal<Observers>()) observer->ended(call, logged);
}

Unobserved::Unobserved() { ++unobserved_scopes; }
Unobserved::~Unobserved() { --unobserved_scopes; }
bool Unobserved::is_on() { return unobserved_scopes != 0; }

void add_observer(Observer& observer) {
  const std::scoped_lock lock(observers_mutex);
  auto& observers = immortal<Observers>();
  // A log then reads the same whichever tests ran before it.
  if (observers.empty()) forget_handle_names();
  observers.push_back(&observer);
  observer_count = observers.size();
}

void remove_observer(Observer& observer) {
  const std::scoped_lock lock(observers_mutex);
  auto& observers = immortal<Observers>();
  std::erase(observers, &observer);
  observer_count = observers.size();
}

}  // namespace understudy::registry
