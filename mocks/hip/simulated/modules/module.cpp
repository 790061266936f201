// Evidence: clr 5.6.1 to 6.4.3, hip_module.cpp, hip_code_object.cpp and hip_fatbin.cpp.

#include "mocks/hip/simulated/modules/module.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>

#include "harness/formats/code_object/reader.hpp"
#include "harness/support/text.hpp"

namespace understudy::mocks::hip {
namespace {

using code_object::Global;

/// The symbol, then for a C++ kernel what its source calls it: "blas::scale<float>", "blas::scale".
std::vector<std::string> names_of_kernel(const std::string& symbol) {
  const std::string declaration = symbol.starts_with("_Z") ? text::demangled(symbol) : symbol;
  if (declaration == symbol) return {symbol};
  // SYCL names a kernel as the typeinfo of a class.
  if (constexpr std::string_view prefix = "typeinfo name for "; declaration.starts_with(prefix)) {
    return {symbol, declaration.substr(prefix.size())};
  }
  std::string_view name = text::without_last_group(declaration, '(', ')');
  for (const std::string_view prefix : {"void ", "(anonymous namespace)::"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return {symbol, std::string(name),
          std::string(name.ends_with('>') ? text::without_last_group(name, '<', '>') : name)};
}

/// A program may try images until one fits, so this is no finding.
ApiError invalid_image(const code_object::Malformed& why) {
  journal::notice("invalid-image", std::string("a code object was refused, since ") + why.what());
  return {hipErrorInvalidImage};
}

hipError_t load_for_program(hipModule_t* handle, code_object::Bytes image) {
  const auto module = load_module(image, this_thread().device, Rule::leak_module);
  require(module != nullptr, hipErrorNoBinaryForGpu);
  *handle = handle_of<hipModule_t>(*module);
  return hipSuccess;
}

Module& module_to_search(hipModule_t handle, const char* name) {
  require(name != nullptr && *name != '\0');
  require(handle != nullptr, hipErrorInvalidResourceHandle);
  auto& module = object_of<Module>(handle, hipErrorNotFound);
  require_loaded_on(module, this_thread().device, "aborts the process");
  return module;
}

}  // namespace

Function* Module::function(const std::string& name) {
  if (const auto made = functions_.find(name); made != functions_.end()) return made->second.get();
  const auto kernel = std::ranges::find(code.kernels, name, &code_object::Kernel::name);
  if (kernel == code.kernels.end()) return nullptr;
  const auto made = the_machine().objects().create<Function>(device, std::nullopt);
  made->kernel = *kernel;
  made->body_names = names_of_kernel(name);
  made->module = this;
  made->created = created;
  return (functions_[name] = made).get();
}

const std::shared_ptr<machine::LoadedCode>& Module::loaded() {
  if (loaded_) return loaded_;
  machine::Memory& memory = the_machine().memory();
  try {
    loaded_ = machine::LoadedCode::load(file, code.target, memory, device);
  } catch (const code_object::Malformed& why) {
    throw invalid_image(why);
  }
  require(loaded_ != nullptr, hipErrorOutOfMemory);
  file = {};
  own_memory_.push_back(loaded_->image.get());
  // A managed variable's own symbol is only a pointer; its value is under this one.
  constexpr std::string_view suffix = ".managed";
  for (const Global& value : code.globals) {
    if (!value.name.ends_with(suffix)) continue;
    const std::string name = value.name.substr(0, value.name.size() - suffix.size());
    if (!managed.contains(name)) {
      machine::Allocation* made =
          memory.allocate_zeroed(MemoryKind::managed, device, value.size_bytes,
                                 machine::Allocation::Owner::module, value.initial);
      require(made != nullptr, hipErrorOutOfMemory);
      own_memory_.push_back(made);
      managed[name] = {static_cast<std::byte*>(pointer_to(made->base())), value.size_bytes};
    }
    loaded_->point_at_managed(name, address_of(managed[name].data()));
  }
  return loaded_;
}

std::span<std::byte> Module::global(const std::string& name) {
  const auto is_it = [&](const Global& each) {
    return each.name == name || each.name == name + ".managed";
  };
  if (std::ranges::none_of(code.globals, is_it)) return {};
  const Range variable = loaded()->symbol(name);
  if (managed.contains(name)) return managed[name];
  return {static_cast<std::byte*>(pointer_to(variable.start)), variable.end - variable.start};
}

void Module::unload() {
  for (machine::Allocation* each : own_memory_) the_machine().memory().free(*each);
  for (const auto& [name, made] : functions_) the_machine().objects().destroy(*made);
  the_machine().objects().destroy(*this);
}

std::shared_ptr<Module> load_module(code_object::Bytes image, int device,
                                    std::optional<Rule> leak_rule) {
  require(code_object::format_of(image) != code_object::Format::compressed_bundle ||
              releases::loads_compressed_bundles.in(rocm()),
          hipErrorInvalidImage);
  code_object::Selection selection;
  try {
    // A captured NVIDIA GPU stands behind ROCm's behaviour, and so takes AMD's code.
    const std::string& own = the_machine().device(device).spec.architecture;
    selection = code_object::select_code(image, own.starts_with("sm_") ? "gfx90a" : own);
  } catch (const code_object::Malformed& why) {
    throw invalid_image(why);
  }
  if (!selection.code) {
    if (std::ranges::count(selection.targets, "amdgcnspirv") == 0) return nullptr;
    throw ApiError{unmodelled("compiling SPIR-V as it is loaded")};
  }
  auto module = the_machine().objects().create<Module>(device, leak_rule);
  module->code = std::move(*selection.code);
  module->file = std::move(selection.file);
  return module;
}

code_object::Bytes image_at(const void* start) {
  const auto* const first = static_cast<const std::byte*>(start);
  std::ifstream mappings("/proc/self/maps");
  if (!mappings) return {first, std::size_t{std::numeric_limits<std::uint32_t>::max()}};
  auto end = reinterpret_cast<std::uintptr_t>(start);
  for (std::string line; std::getline(mappings, line);) {
    char* rest = nullptr;
    const std::uintptr_t low = std::strtoull(line.c_str(), &rest, 16);
    const std::uintptr_t high = std::strtoull(rest + 1, &rest, 16);
    if (high <= end) continue;
    if (low > end || rest[1] != 'r') break;
    end = high;
  }
  return {first, end - reinterpret_cast<std::uintptr_t>(start)};
}

void require_loaded_on(const machine::Object& code, int device, std::string_view rocm_reaction) {
  if (code.device == device) return;
  throw ApiError{reject(
      hipErrorInvalidDevice, Rule::wrong_device,
      fmt::format("{} was loaded on device {} and is used on device {}; ROCm {}",
                  the_machine().objects().name_of(code.handle), code.device, device, rocm_reaction),
      code.created)};
}

hipError_t Runtime::hipModuleLoadData(hipModule_t* module, const void* image) {
  require(module != nullptr && image != nullptr);
  return load_for_program(module, image_at(image));
}

hipError_t Runtime::hipModuleLoadDataEx(hipModule_t* module, const void* image,
                                        unsigned int /*option_count*/, hipJitOption* /*options*/,
                                        void** /*option_values*/) {
  return hipModuleLoadData(module, image);
}

hipError_t Runtime::hipModuleLoad(hipModule_t* module, const char* path) {
  require(module != nullptr && path != nullptr && *path != '\0');
  std::error_code no_size;
  const std::uintmax_t size_bytes = std::filesystem::file_size(path, no_size);
  std::ifstream file(path, std::ios::binary);
  require(!no_size && file, hipErrorFileNotFound);
  require(size_bytes != 0, releases::empty_module_file_is_invalid_image.in(rocm())
                               ? hipErrorInvalidImage
                               : hipErrorInvalidValue);
  std::vector<char> image(size_bytes);
  file.read(image.data(), static_cast<std::streamsize>(image.size()));
  return load_for_program(module, std::as_bytes(std::span(image)));
}

hipError_t Runtime::hipModuleUnload(hipModule_t module) {
  require(module != nullptr, hipErrorInvalidResourceHandle);
  object_of<Module>(module, hipErrorNotFound).unload();
  return hipSuccess;
}

hipError_t Runtime::hipModuleGetFunction(hipFunction_t* handle, hipModule_t module,
                                         const char* name) {
  require(handle != nullptr);
  const Function* function = module_to_search(module, name).function(name);
  require(function != nullptr, hipErrorNotFound);
  *handle = handle_of<hipFunction_t>(*function);
  return hipSuccess;
}

hipError_t Runtime::hipModuleGetGlobal(hipDeviceptr_t* address, size_t* size_bytes,
                                       hipModule_t module, const char* name) {
  if ((address == nullptr || size_bytes == nullptr) &&
      releases::global_query_ignores_a_null_result.in(rocm())) {
    return hipSuccess;
  }
  require(address != nullptr || size_bytes != nullptr);
  const std::span<std::byte> memory = module_to_search(module, name).global(name);
  if (address != nullptr) *address = memory.data();
  require(!memory.empty(), hipErrorNotFound);
  if (size_bytes != nullptr) *size_bytes = memory.size();
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
