#include "harness/formats/packing.hpp"

#include <understudy/blame.hpp>

#include "harness/formats/journal.hpp"
#include "harness/formats/json_fields.hpp"
#include "harness/formats/protocol.hpp"

// The library finds each in its record's namespace.
#define FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE

FIELDS(UnderstudyTestPosition, pid, events)

namespace understudy {

FIELDS(ExitStatus, kind, code, seconds, stragglers, output)

namespace cases {
FIELDS(Blame, function, kind, title, query, is_of_claim, ends_case, other_suspects, extent,
       is_the_cases_own)
}
namespace findings {
FIELDS(Suppression, rule, function, place, is_once_for_each_device)
}
namespace runner {
FIELDS(Request, kind, subject, cases, faults, timeout_seconds, site_repeats, blames_swallowing,
       signal, omitted_call, omitted_from)
FIELDS(Listing, suite, cases, is_simulated, has_subject)
FIELDS(Reply, exit, listing, open_call, last_calls)
}  // namespace runner
namespace journal {
FIELDS(Context, test, is_off_main_thread)
FIELDS(FirstHit, call, test)
FIELDS(CallSite, call, nth, identity, callers)

void fields(auto& field, Raised& raised) {
  understudy::fields(field, static_cast<Finding&>(raised));
  field.always("cpu_access", raised.cpu_access);
  field.always("in_kernel", raised.in_kernel);
  field.always("context", raised.context);
  field.always("suppressions", raised.suppressions);
  field.always("device_count", raised.device_count);
}
}  // namespace journal

template <class T>
std::string pack(const T& record) {
  std::string bytes;
  nlohmann::json::to_msgpack(record, bytes);
  return bytes;
}

template <class T>
std::optional<T> unpack(std::string_view bytes) try {
  return nlohmann::json::from_msgpack(bytes).get<T>();
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

#define PACKABLE(T)                    \
  template std::string pack(const T&); \
  template std::optional<T> unpack(std::string_view);

PACKABLE(std::vector<Frame>)
PACKABLE(cases::Blame)
PACKABLE(journal::CallSite)
PACKABLE(journal::FirstHit)
PACKABLE(journal::Raised)
PACKABLE(runner::Reply)
PACKABLE(runner::Request)

}  // namespace understudy
