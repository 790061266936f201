#include "harness/runtime/registry/bypass.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <map>
#include <mutex>
#include <set>

#include "harness/stacks/stack.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/files.hpp"
#include "harness/support/fork_safety.hpp"
#include "harness/support/immortal.hpp"
#include "harness/support/text.hpp"

namespace understudy::registry {
namespace {

struct Api {
  std::string_view prefix;
  const char* sample;
  const char* marker;  // what each library that implements it exports
  std::string_view without_seam;
  std::string_view with_rival;
};

constexpr std::array<Api, 2> apis = {
    {{"ur", "urAdapterGet", "urGetPlatformProcAddrTable",
      "link Understudy::ur_mock, and load your adapter with understudy::AdapterUnderTest",
      "load it with understudy::AdapterUnderTest, and in no other way"},
     {"hip", "hipGetDevice", "hipDriverGetVersion",
      "link Understudy::hip_mock, and keep AMD's libamdhip64 out of LD_LIBRARY_PATH",
      "build everything against one HIP release, and keep AMD's out of LD_LIBRARY_PATH"}}};

const Api* api_of(std::string_view entry_point) {
  if (entry_point.starts_with("__hip")) entry_point.remove_prefix(2);
  const auto* found = std::ranges::find_if(
      apis, [&](const Api& api) { return entry_point.starts_with(api.prefix); });
  return found != apis.end() ? found : nullptr;
}

// The main program's is empty.
std::string module_of(const void* address) {
  Dl_info place;
  link_map* module = nullptr;
  const bool is_known =
      dladdr1(address, &place, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  return is_known ? module->l_name : "";
}

// A program that is not position-independent has a stub for each function whose address it takes.
const void* definition_of(void* handle, const char* symbol) {
  const void* const address = dlsym(handle, symbol);
  Dl_info place;
  ElfW(Sym)* entry = nullptr;
  dladdr1(address, &place, reinterpret_cast<void**>(&entry), RTLD_DL_SYMENT);
  return entry != nullptr && entry->st_shndx != SHN_UNDEF ? address : nullptr;
}

// Its own, and not that of a library that it depends on.
bool defines(const std::string& module, const char* symbol) {
  void* const handle = dlopen(module.empty() ? nullptr : module.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return false;
  const void* const address = definition_of(handle, symbol);
  const bool is_its_own = address != nullptr && module_of(address) == module;
  dlclose(handle);
  return is_its_own;
}

/// What the loaded libraries offer. It is read again only after one has come or gone.
struct Loaded {
  unsigned long long changes = 0;
  std::map<const Api*, std::vector<std::string>> implementers;
  std::set<std::string> loaders;
};

constinit ForkSafeMutex seams_mutex;
std::atomic<bool> tables_taken = false;

struct Seams {
  std::multimap<std::string, std::string, std::less<>> modules_by_prefix;
  std::multiset<std::string> subjects;
  Loaded loaded;

  [[nodiscard]] bool is_seam(const std::string& module) const {
    return std::ranges::count(modules_by_prefix, module, [](auto& each) { return each.second; }) >
           0;
  }
};

Loaded look_at_libraries() {
  struct Listing {
    Loaded loaded;
    std::vector<std::string> modules;
  } listing;
  {
    const std::scoped_lock lock(seams_mutex);
    listing.loaded = immortal<Seams>().loaded;
  }
  {
    const ForkDelay delay;
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t, void* data) {
          auto& [loaded, modules] = *static_cast<Listing*>(data);
          const auto changes = module->dlpi_adds + module->dlpi_subs;
          if (modules.empty() && loaded.changes == changes) return 1;
          loaded = {changes};
          modules.emplace_back(module->dlpi_name);
          return 0;
        },
        &listing);
  }
  // With no lock held: these wait for the dynamic loader, and a constructor may be setting a hook.
  for (const std::string& module : listing.modules) {
    if (defines(module, "urLoaderInit")) {
      listing.loaded.loaders.insert(module);
      continue;
    }
    for (const Api& api : apis) {
      if (defines(module, api.marker)) listing.loaded.implementers[&api].push_back(module);
    }
  }
  dlerror();  // the program's next look must not find ours
  const std::scoped_lock lock(seams_mutex);
  return immortal<Seams>().loaded = std::move(listing.loaded);
}

void drop_seams_and_subjects(std::vector<std::string>& modules) {
  const std::scoped_lock lock(seams_mutex);
  const auto& seams = immortal<Seams>();
  std::erase_if(modules, [&](const std::string& module) {
    return seams.is_seam(module) || seams.subjects.contains(module) ||
           std::ranges::any_of(seams.subjects, [&](const std::string& subject) {
             return files::is_same(subject, module);
           });
  });
}

std::string shown(const std::string& module) {
  return module.empty() ? program_invocation_name : module;
}

// A library that adds to a HIP function and passes it on is usual, so only UR's are looked up.
std::string explain_ur_symbol(const std::string& name) {
  const void* const address = definition_of(RTLD_DEFAULT, name.c_str());
  if (address == nullptr) return "";
  const std::string module = module_of(address);
  const bool is_loader = look_at_libraries().loaders.contains(module);
  const std::scoped_lock lock(seams_mutex);
  const auto& seams = immortal<Seams>();
  if (seams.is_seam(module)) return "";
  if (!is_loader) {
    return fmt::format(
        "{} has a {} of its own, which the program calls in place of ours; build the adapter as a "
        "library that the test does not link, and load it with understudy::AdapterUnderTest",
        shown(module), name);
  }
  const bool will_take =
      text::variable("UR_ADAPTERS_FORCE_LOAD").find("libur_adapter_mock") != std::string::npos;
  return tables_taken || will_take
             ? ""
             : "the program calls UR's loader, which loads adapters of its own choice; make an "
               "understudy::AdapterUnderTest or a UrMachine before urLoaderInit";
}

}  // namespace

void add_seam(std::string_view prefix, const void* address) {
  std::string module = module_of(address);
  const std::scoped_lock lock(seams_mutex);
  immortal<Seams>().modules_by_prefix.emplace(prefix, std::move(module));
}

bool has_any_seam() {
  const std::scoped_lock lock(seams_mutex);
  return !immortal<Seams>().modules_by_prefix.empty();
}

void add_subject(const std::string& path) {
  const std::scoped_lock lock(seams_mutex);
  immortal<Seams>().subjects.insert(path);
}

void remove_subject(const std::string& path) {
  stacks::forget_addresses();
  const std::scoped_lock lock(seams_mutex);
  immortal<Seams>().subjects.extract(path);
}

void note_tables_taken() { tables_taken = true; }

bool are_tables_taken() { return tables_taken; }

std::vector<std::string> rival_libraries(std::string_view entry_point) {
  const Api* api = api_of(entry_point);
  if (api == nullptr) return {};
  std::vector<std::string> rivals = look_at_libraries().implementers[api];
  drop_seams_and_subjects(rivals);
  return rivals;
}

std::string explain_bypass(std::string_view entry_point, std::vector<std::string> earlier_rivals) {
  const Api* api = api_of(entry_point);
  if (api == nullptr) return "";
  drop_seams_and_subjects(earlier_rivals);
  const std::vector<std::string> rivals =
      earlier_rivals.empty() ? rival_libraries(entry_point) : earlier_rivals;
  if (!contains(sample_entry_points(), api->sample)) {
    return fmt::format("{}; {}",
                       rivals.empty() ? "no library of ours takes its calls"
                                      : "its calls go straight to " + shown(rivals.front()),
                       api->without_seam);
  }
  if (!rivals.empty()) {
    return fmt::format("the program has loaded {}, and calls of that library pass no hook; {}",
                       shown(rivals.front()), api->with_rival);
  }
  return api->prefix == "ur" ? explain_ur_symbol(std::string(entry_point)) : "";
}

std::vector<std::string_view> sample_entry_points() {
  const std::scoped_lock lock(seams_mutex);
  std::vector<std::string_view> samples;
  for (const Api& api : apis) {
    if (immortal<Seams>().modules_by_prefix.contains(api.prefix)) samples.emplace_back(api.sample);
  }
  return samples;
}

}  // namespace understudy::registry
