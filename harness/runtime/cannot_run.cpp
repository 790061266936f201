#include "harness/runtime/cannot_run.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "harness/formats/journal.hpp"

namespace understudy {

void cannot_run(std::string_view cause) {
  std::fprintf(stderr, "understudy: %.*s\n", static_cast<int>(cause.size()), cause.data());
  std::fflush(nullptr);
  // Not by journal::note, whose settings or file may be the cause.
  if (const char* journal = std::getenv(UNDERSTUDY_JOURNAL_VARIABLE)) {
    understudy_append_note(journal, journal::keys::cannot_run, std::string(cause).c_str(), "", 0);
  }
  // Exit handlers may call back into whatever could not start.
  std::_Exit(2);
}

}  // namespace understudy
