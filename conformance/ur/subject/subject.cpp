#include "conformance/ur/subject/subject.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "conformance/ur/subject/calls.hpp"
#include "conformance/ur/subject/symbols.hpp"
#include "generated/ur_subject.hpp"
#include "harness/support/input_error.hpp"

namespace understudy::conformance::ur {
namespace {

// An adapter writes as many slots as its own headers have. No table has a tenth of this many.
constexpr std::size_t spare_slots = 1024;

[[noreturn]] void refuse_hip_abi(const std::string& path, const std::string& library) {
  throw InputError(path + " is linked to " + library +
                   ", a HIP ABI that this suite was not built for; set HIP_ROOT to that ROCm and "
                   "build again");
}

[[noreturn]] void refuse_headers(const std::string& path, const std::string& evidence) {
  throw InputError(path + " was built on other Unified Runtime headers than this suite: " +
                   evidence + "; set UR_ROOT to the ones that it was built on and build again");
}

void* open_library(const std::string& path) {
  if (path.empty()) throw InputError("there is no UR adapter to test; name one with --adapter");
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) throw InputError(path + " does not exist");
  const std::string file = std::filesystem::absolute(path);
  // Lazily, as the loader does it: an adapter may name functions that it never calls.
  if (void* const library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;

  std::string error = dlerror();
  if (error.starts_with(file + ": ")) {
    throw InputError(path + " cannot be loaded: " + error.substr(file.size() + 2));
  }
  const std::size_t end = error.find(": cannot open shared object file");
  if (end == std::string::npos) throw InputError(path + " cannot be loaded: " + error);
  error.resize(end);
  if (error.starts_with("libamdhip64.so")) refuse_hip_abi(path, error);
  throw InputError(path + " needs " + error +
                   ", which was not found; add its folder to LD_LIBRARY_PATH");
}

// The cases would otherwise look for effects in a runtime that the subject does not use.
void require_our_hip(const std::string& path, void* library) {
  const void* const theirs = dlsym(library, "hipGetDevice");
  const void* const ours = dlsym(RTLD_DEFAULT, "hipGetDevice");
  Dl_info place;
  if (theirs != nullptr && ours != nullptr && theirs != ours && dladdr(theirs, &place) != 0) {
    refuse_hip_abi(path, std::filesystem::path(place.dli_fname).filename());
  }
}

bool is_ours(const std::string& getter) {
  return std::ranges::any_of(tables(), [&](const Table& table) { return getter == table.getter; });
}

using Getter = ur_result_t (*)(ur_api_version_t, void*);
std::map<std::string, Getter> getters;
bool subject_links_hip = false;

// A packaged release may have empty slots that the public source of the same API lacks, so both
// layouts are taken.
void close_gaps(std::vector<void*>& slots, const Table& table) {
  if (slots.size() <= table.count) return;
  for (std::size_t slot = std::min<std::size_t>(slots.size(), 64); slot-- > 0;) {
    if ((table.gaps >> slot & 1U) != 0 && slots[slot] == nullptr) {
      slots.erase(slots.begin() + static_cast<std::ptrdiff_t>(slot));
    }
  }
}

void take_table(const std::string& path, const Table& table, Getter getter) {
  std::vector<void*> slots(table.count + spare_slots);
  const ur_result_t result = getter(UR_API_VERSION_CURRENT, slots.data());
  const std::string name = table.getter;
  if (result == UR_RESULT_ERROR_UNSUPPORTED_VERSION) {
    refuse_headers(path, name + " refuses version " +
                             std::to_string(UR_MAJOR_VERSION(UR_API_VERSION_CURRENT)) + "." +
                             std::to_string(UR_MINOR_VERSION(UR_API_VERSION_CURRENT)));
  }
  if (result != UR_RESULT_SUCCESS) {
    throw InputError(path + " gives no table: " + name + " returned " + name_of(result));
  }
  while (slots.size() > table.count && slots.back() == nullptr) slots.pop_back();
  close_gaps(slots, table);
  if (slots.size() > table.count) {
    refuse_headers(path, name + " gives " + std::to_string(slots.size()) + " functions, not " +
                             std::to_string(table.count));
  }
  std::ranges::copy(slots, &subject_functions()[table.first]);
}

// One function may serve several slots, so only one that is missing from its own slot has moved.
void require_functions_in_place(const std::string& path, const Symbols& symbols) {
  std::map<std::string_view, std::size_t> slot_of;
  for (std::size_t slot = 0; slot < bindings().size(); ++slot) {
    slot_of.emplace(bindings()[slot].signature.name, slot);
  }
  for (std::size_t slot = 0; slot < bindings().size(); ++slot) {
    const void* const function = subject_functions()[slot];
    std::string moved;
    bool in_place = false;
    for (auto [symbol, end] = symbols.functions.equal_range(function); symbol != end; ++symbol) {
      const auto own = slot_of.find(symbol->second);
      if (own == slot_of.end()) continue;
      moved = symbol->second;
      in_place = in_place || subject_functions()[own->second] == function;
    }
    if (!moved.empty() && !in_place) {
      refuse_headers(path,
                     "it has " + moved + " where ours have " + bindings()[slot].signature.name);
    }
  }
}

}  // namespace

void load_subject(const std::string& path) {
  void* const library = open_library(path);
  const void* const any_getter = dlsym(library, "urGetPlatformProcAddrTable");
  if (any_getter == nullptr) {
    throw InputError(path + " is not a UR adapter: it does not export urGetPlatformProcAddrTable");
  }
  if (dlsym(library, "urPrintResult") != nullptr) {
    throw InputError(path + " is not a UR adapter but the loader; name a libur_adapter_* library");
  }
  require_our_hip(path, library);
  subject_links_hip = dlsym(library, "hipGetDevice") != nullptr;

  const Symbols symbols = read_symbols(any_getter);
  for (const std::string& getter : symbols.table_getters) {
    if (!is_ours(getter)) refuse_headers(path, "it exports " + getter + ", which ours do not have");
  }
  std::ranges::fill(subject_functions(), nullptr);
  getters.clear();
  for (const Table& table : tables()) {
    const std::string name = table.getter;
    if (const auto getter = reinterpret_cast<Getter>(dlsym(library, table.getter))) {
      getters[name] = getter;
      take_table(path, table, getter);
    } else if (!name.ends_with("ExpProcAddrTable") || symbols.functions.empty()) {
      // It may leave out an experimental table, if its symbols show that the others are in order.
      refuse_headers(path, "it does not export " + name);
    }
  }
  require_functions_in_place(path, symbols);
}

bool links_hip() { return subject_links_hip; }

std::map<std::string, ur_result_t> ask_for_tables(ur_api_version_t version) {
  std::map<std::string, ur_result_t> results;
  std::vector<void*> slots(spare_slots);
  for (const auto& [name, getter] : getters) results[name] = getter(version, slots.data());
  return results;
}

}  // namespace understudy::conformance::ur
