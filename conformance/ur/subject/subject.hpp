#pragma once

#include <ur_api.h>

#include <map>
#include <string>

namespace understudy::conformance::ur {

/// Opens the adapter for the rest of the process and takes its tables, without the loader.
/// Throws InputError for a library that cannot be loaded, is no adapter, or has other tables than
/// our headers describe.
void load_subject(const std::string& path);

/// Whatever it says of its backend.
bool links_hip();

/// What each of the subject's table getters returns for this version. The tables are discarded.
std::map<std::string, ur_result_t> ask_for_tables(ur_api_version_t version);

}  // namespace understudy::conformance::ur
