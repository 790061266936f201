#include "harness/support/fatal.hpp"

#include <cstdio>
#include <cstdlib>

namespace understudy {

void cannot_run(std::string_view cause) {
  std::fprintf(stderr, "understudy: %.*s\n", static_cast<int>(cause.size()), cause.data());
  std::fflush(nullptr);
  // Exit handlers may call back into whatever could not start.
  std::_Exit(2);
}

}  // namespace understudy
