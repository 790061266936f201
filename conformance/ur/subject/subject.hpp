#pragma once

#include <string>

namespace understudy::conformance::ur {

/// Opens the adapter for the rest of the process and takes its tables, without the loader.
/// Throws InputError for a library that cannot be loaded, is no adapter, or has other tables than
/// our headers describe.
void load_subject(const std::string& path);

}  // namespace understudy::conformance::ur
