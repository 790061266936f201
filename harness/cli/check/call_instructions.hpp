#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace understudy::cli {

/// Where an x86-64 library calls functions that it imports: each name, by the offset of its call
/// instruction's last byte. Tail calls and calls through a pointer are not among them.
std::map<std::uint64_t, std::string> calls_of_imports(const std::string& library);

}  // namespace understudy::cli
