#pragma once

#include <dlfcn.h>

#include <string>

#include "harness/support/input_error.hpp"

namespace understudy::conformance {

/// The Suite::load_subject of a suite that is linked to what it tests, and can load nothing else.
inline void refuse_other_subject(const std::string& subject) {
  if (subject.empty() || dlopen(subject.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr) return;
  throw InputError("this suite cannot load " + subject +
                   ": it is linked to its subject (for MPICH, build with MPICH_ROOT)");
}

}  // namespace understudy::conformance
