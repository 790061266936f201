#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <optional>
#include <set>
#include <understudy/adapter_under_test.hpp>
#include <understudy/input_error.hpp>

#include "generated/ur_renames.hpp"
#include "harness/runtime/registry/bypass.hpp"
#include "harness/runtime/settings.hpp"
#include "harness/runtime/simulator.hpp"
#include "harness/runtime/test_support/machine_holder.hpp"
#include "harness/support/immortal.hpp"
#include "harness/support/text.hpp"
#include "mocks/ur/calls/entry.hpp"
#include "mocks/ur/forced_loading.hpp"
#include "mocks/ur/state/adapter.hpp"
#include "mocks/ur/under_test/fresh_library.hpp"

namespace understudy {
namespace {

namespace ur = mocks::ur;

bool has_symbol(const char* name) { return dlsym(RTLD_DEFAULT, name) != nullptr; }

bool has_sycl_runtime() { return has_symbol("_ZN4sycl3_V18platform13get_platformsEv"); }

void require_that_no_loader_goes_around(const std::string& path) {
  const char* const intercept = std::getenv("UR_ENABLE_LOADER_INTERCEPT");
  const std::set<std::string> off = {"", "0", "n", "no", "f", "false"};
  if (!has_symbol("urLoaderInit")) return;
  if (intercept != nullptr && !off.contains(text::lower_case(intercept))) {
    throw InputError(
        "with UR_ENABLE_LOADER_INTERCEPT, UR's loader calls an adapter around the hooks; unset it");
  }
  const bool has_the_mock = has_sycl_runtime() && ur::adapter().object.references() > 0;
  if (has_the_mock ||
      (!registry::are_tables_taken() && ur::FreshLibrary::is_loaded_by_another(path))) {
    throw InputError(fmt::format(
        "{} is loaded already; make the AdapterUnderTest before UR's loader or SYCL starts, and do "
        "not link the adapter",
        has_the_mock ? "the mock adapter" : path));
  }
}

std::string checked_path(const std::string& name) {
  require_no_machine_holder("AdapterUnderTest");
  std::string path = ur::find_library(name);
  if (files::is_same(ur::own_library(), path)) {
    throw InputError(path + " is the mock adapter; for that, make a UrMachine");
  }
  require_that_no_loader_goes_around(path);
  return path;
}

std::unique_ptr<HipMachine> machine_if_there_is_none() {
  if (is_a_hip_machine_alive() || controls::simulator() == nullptr) return nullptr;
  return std::make_unique<HipMachine>(process_settings().machine,
                                      HipMachineOptions{.seed = process_settings().seed});
}

/// Reports at its end, which is after the library's. The test's own objects are its HipMachine's.
struct LeakCheck {
  ~LeakCheck() {
    if (simulator != nullptr) simulator->report_leaks_of_ur_calls();
  }

  controls::Simulator* simulator = controls::simulator();
};

/// What listing the devices gave. It ends at the first call that fails.
struct Listing {
  ur_adapter_handle_t adapter = nullptr;
  ur_platform_handle_t platform = nullptr;
  std::vector<ur_device_handle_t> devices;
  std::string failure;

  bool succeeded(const char* call, ur_result_t result) {
    if (result != UR_RESULT_SUCCESS)
      failure = fmt::format("{} gave {}", call, detail::name_of(result));
    return failure.empty();
  }

  template <class Handle>
  std::vector<Handle> list(const char* call, auto get) {
    uint32_t count = 0;
    if (!succeeded(call, get(0, nullptr, &count)) || count == 0) return {};
    std::vector<Handle> handles(count);
    return succeeded(call, get(count, handles.data(), nullptr)) ? handles : std::vector<Handle>();
  }

  void fill() {
    ur_adapter_handle_t given = nullptr;
    if (!succeeded("urAdapterGet", urAdapterGet(1, &given, nullptr))) return;
    adapter = given;
    const auto platforms = list<ur_platform_handle_t>(
        "urPlatformGet", [&](auto... rest) { return get_platforms(adapter, rest...); });
    for (ur_platform_handle_t candidate : platforms) {
      devices = list<ur_device_handle_t>("urDeviceGet", [&](auto... rest) {
        return urDeviceGet(candidate, UR_DEVICE_TYPE_ALL, rest...);
      });
      if (platform == nullptr || !devices.empty()) platform = candidate;
      if (!devices.empty() || !failure.empty()) return;
    }
  }
};

}  // namespace

struct AdapterUnderTest::Scope {
  std::string path;
  std::unique_ptr<HipMachine> own_machine = machine_if_there_is_none();
  LeakCheck leaks;
  std::optional<ur::FreshLibrary> library;
  std::optional<detail::AdapterLibrary> functions;
  ur::ForcedLoading loading;
  Listing listing;

  void start() {
    library.emplace(path);
    functions.emplace(library->handle(), path);
    if (functions->links_hip() && leaks.simulator == nullptr) {
      throw InputError(path +
                       " needs the HIP simulator: link Understudy::hip_mock, and keep AMD's "
                       "libamdhip64 out of LD_LIBRARY_PATH");
    }
    static auto& announced = *new std::set<std::string>;
    if (announced.insert(path).second) {
      fmt::print(stderr, "understudy: the adapter under test is {}\n", text::printable(path));
    }
    ur::stand_in_front_of(&*functions);
    set_machine_holder(MachineHolder::adapter);
    listing.fill();
  }

  void require_whole_listing() const {
    if (!listing.failure.empty()) {
      throw InputError(fmt::format("{} did not start: {}", path, listing.failure));
    }
  }
};

AdapterUnderTest::AdapterUnderTest(const std::string& library, const detail::Statement& made)
    : no_temporary_("AdapterUnderTest", made), scope_(new Scope{checked_path(library)}) {
  // An adapter keeps what it makes for its devices until exit, as the suite allows too.
  const auto start = [this] { scope_->start(); };
  controls::Simulator* const simulator = scope_->leaks.simulator;
  simulator != nullptr ? simulator->forgive_leaks_of(start) : start();
}

AdapterUnderTest::~AdapterUnderTest() {
  if (ur::subject_references() > 0 && scope_->listing.adapter != nullptr) {
    const ur_result_t result = urAdapterRelease(scope_->listing.adapter);
    if (result != UR_RESULT_SUCCESS && result != UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
      fail_test("urAdapterRelease gave " + detail::name_of(result));
    }
  }
  if (ur::subject_references() > 0 && has_sycl_runtime()) {
    set_machine_holder(MachineHolder::sycl);
    scope_->own_machine.reset();
    immortal<std::unique_ptr<Scope>>() = std::move(scope_);
    return;
  }
  scope_->library.reset();  // its destructors may still make calls
  ur::stand_in_front_of(nullptr);
  set_machine_holder(MachineHolder::none);
}

ur_adapter_handle_t AdapterUnderTest::adapter() const {
  if (scope_->listing.adapter == nullptr) scope_->require_whole_listing();
  return scope_->listing.adapter;
}

ur_platform_handle_t AdapterUnderTest::platform() const {
  if (scope_->listing.platform == nullptr) scope_->require_whole_listing();
  return scope_->listing.platform;
}

const std::vector<ur_device_handle_t>& AdapterUnderTest::devices() const {
  scope_->require_whole_listing();
  return scope_->listing.devices;
}

const std::string& AdapterUnderTest::path() const { return scope_->path; }

}  // namespace understudy
