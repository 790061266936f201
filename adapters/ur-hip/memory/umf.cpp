#include "adapters/ur-hip/memory/umf.hpp"

#include <dlfcn.h>

#include <optional>

#include "adapters/ur-hip/common/errors.hpp"

namespace understudy::adapters::ur_hip {
namespace {

std::optional<Umf> load() {
  void* library = dlopen("libumf.so.1", RTLD_NOW);
  if (library == nullptr) return std::nullopt;
  Umf functions{};
#define UR_HIP_LOOK_UP(name)                                                     \
  functions.name = reinterpret_cast<decltype(Umf::name)>(dlsym(library, #name)); \
  if (functions.name == nullptr) return std::nullopt;
  UR_HIP_UMF_FUNCTIONS(UR_HIP_LOOK_UP)
#undef UR_HIP_LOOK_UP
  return functions;
}

const std::optional<Umf>& loaded() {
  static const std::optional<Umf> functions = load();
  return functions;
}

}  // namespace

bool has_umf() { return loaded().has_value(); }

const Umf& umf() {
  require(has_umf(), UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "pools need libumf.so.1");
  return *loaded();
}

}  // namespace understudy::adapters::ur_hip
