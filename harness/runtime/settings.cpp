#include "harness/runtime/settings.hpp"

#include <understudy/input_error.hpp>

#include "harness/runtime/cannot_run.hpp"
#include "harness/runtime/crash_handler.hpp"
#include "harness/runtime/injection.hpp"
#include "harness/runtime/trace.hpp"

namespace understudy {

const Settings& process_settings() try {
  static const Settings& settings = *[] {
    const auto* read = new Settings(Settings::from_environment());
    faults::arm(read->faults, read->site_repeats);
    if (!read->trace_file.empty()) trace::start(read->trace_file);
    if (!read->journal_file.empty()) crashes::record_into(read->journal_file.c_str());
    return read;
  }();
  return settings;
} catch (const InputError& error) {
  cannot_run(error.what());
}

}  // namespace understudy
