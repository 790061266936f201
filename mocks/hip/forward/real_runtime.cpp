#include "mocks/hip/forward/real_runtime.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "harness/cli/loader/variables.h"
#include "harness/runtime/cannot_run.hpp"
#include "harness/runtime/registry/bypass.hpp"
#include "harness/support/text.hpp"

namespace understudy::mocks::hip::forward {
namespace {

constinit void* real_library = nullptr;

std::string real_runtime_file() {
  const std::string name = fmt::format("libamdhip64.so.{}", forwarded_abi);
  const std::string files = text::variable(UNDERSTUDY_REAL_RUNTIMES_VARIABLE);
  for (const std::string_view file : text::split(files, ':')) {
    if (file.ends_with(name)) return std::string(file);
  }
  cannot_run(fmt::format("the program needs {}, and no real one was found; set ROCM_PATH", name));
}

}  // namespace

void load_real_runtime() {
  const std::string file = real_runtime_file();
  const InRealRuntime inside;
  real_library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (real_library == nullptr) cannot_run(fmt::format("the real HIP runtime: {}", dlerror()));
  registry::add_subject(file);
  for (std::size_t index = 0; index < bindings().size(); ++index) {
    real_functions[index] = real_function(real_symbols[index]);
  }
}

void* real_function(const char* symbol) { return dlsym(real_library, symbol); }

registry::Status call_real(const registry::Binding& binding, void** arguments) {
  static const registry::Binding* const first = bindings().data();
  // Its release is older than our headers.
  if (real_functions[&binding - first] == nullptr) return hipErrorNotSupported;
  const InRealRuntime inside;
  return binding.behaviour(arguments);
}

bool success_clears_last_error() {
  static const bool is_cuda =
      std::string_view(REAL_CALL(hipGetErrorName, hipSuccess)) == "cudaSuccess";
  return forwarded_abi < 7 && !is_cuda;
}

}  // namespace understudy::mocks::hip::forward
