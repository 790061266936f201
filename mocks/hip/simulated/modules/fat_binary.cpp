// Evidence: clr 5.6.1 to 6.4.3, hip_platform.cpp, hip_code_object.cpp and hip_global.cpp.

#include "mocks/hip/simulated/modules/fat_binary.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "harness/support/immortal.hpp"
#include "harness/support/text.hpp"

namespace understudy::mocks::hip {
namespace {

/// What the compiler wraps a bundle in.
struct FatBinaryWrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const void* bundle;
};

struct FatBinary {
  const void* bundle;
  std::vector<const void*> host_addresses;
};

struct Symbol {
  const FatBinary* binary;
  std::string name;
};

using Symbols = std::unordered_map<const void*, Symbol>;

/// The program reaches it through `*pointer`.
struct ManagedVariable {
  const FatBinary* binary;
  void** pointer;
  std::span<std::byte> host_copy;
  std::string name;
};

// A program registers once, so these outlive a reset of the machine.
struct Registered {
  std::unordered_map<const void*, std::unique_ptr<FatBinary>> binaries;  // by handle
  Symbols functions;
  Symbols variables;
  std::vector<ManagedVariable> managed;
};

Symbols& functions() { return immortal<Registered>().functions; }
Symbols& variables() { return immortal<Registered>().variables; }

/// Null for a handle that is dead or foreign.
FatBinary* binary_of(const void* handle) {
  const auto& binaries = immortal<Registered>().binaries;
  const auto found = binaries.find(handle);
  return found != binaries.end() ? found->second.get() : nullptr;
}

/// Where managed variables live in one life of the machine. Between lives they fall back on their
/// host copies, so that the program never holds a dead address.
class ManagedAllocations {
 public:
  ManagedAllocations() = default;
  ManagedAllocations(const ManagedAllocations&) = delete;
  ManagedAllocations& operator=(const ManagedAllocations&) = delete;

  ~ManagedAllocations() {
    for (const ManagedVariable& variable : immortal<Registered>().managed) {
      *variable.pointer = variable.host_copy.data();
    }
  }

  void allocate_missing() {
    const auto& all = immortal<Registered>().managed;
    if (allocated_ == all.size() || the_machine().device_count() == 0) return;
    for (const auto& [binary, pointer, host_copy, name] : all) {
      if (*pointer != host_copy.data()) continue;
      const auto* global = the_machine().memory().allocate_zeroed(
          MemoryKind::managed, 0, host_copy.size(), machine::Allocation::Owner::module, host_copy);
      if (global != nullptr) *pointer = pointer_to(global->base());
    }
    allocated_ = all.size();
  }

  void forget(const FatBinary& binary) {
    allocated_ = 0;
    std::erase_if(immortal<Registered>().managed,
                  [&](const ManagedVariable& variable) { return variable.binary == &binary; });
  }

 private:
  std::size_t allocated_ = 0;
};

/// By device; null where the binary has no code for it.
using LoadedModules = std::map<const FatBinary*, std::map<int, std::shared_ptr<Module>>>;

Module* module_on(const FatBinary& binary, int device) {
  auto& by_device = simulation().state<LoadedModules>()[&binary];
  if (!by_device.contains(device)) {
    by_device.emplace(device, load_module(image_at(binary.bundle), device, std::nullopt));
    simulation().state<ManagedAllocations>().allocate_missing();
    for (const auto& [owner, pointer, host_copy, name] : immortal<Registered>().managed) {
      if (owner == &binary && by_device[device])
        by_device[device]->managed[name] = {static_cast<std::byte*>(*pointer), host_copy.size()};
    }
  }
  return by_device[device].get();
}

void add_symbol(Symbols& symbols, void** handle, const void* host_address, const char* name) {
  FatBinary* const binary = binary_of(handle);
  if (binary == nullptr || name == nullptr) return;
  if (symbols.try_emplace(host_address, Symbol{binary, name}).second) {
    binary->host_addresses.push_back(host_address);
  }
}

const Symbol& symbol_at(const Symbols& symbols, const void* host_address, hipError_t otherwise) {
  const auto found = symbols.find(host_address);
  require(found != symbols.end(), otherwise);
  return found->second;
}

void wait_before_unloading() {
  struct Unloading {
    bool has_waited = false;
  };
  if (!releases::unregistering_code_waits.in(rocm()) ||
      (std::exchange(simulation().state<Unloading>().has_waited, true) &&
       releases::unregistering_code_waits_only_once.in(rocm()))) {
    return;
  }
  const bool for_all = releases::unregistering_code_waits_for_every_device.in(rocm());
  for (int device = 0; device < the_machine().device_count(); ++device) {
    if (for_all || device == this_thread().device) the_machine().synchronize_device(device);
  }
}

void unload_everywhere(const FatBinary& binary) {
  wait_before_unloading();
  const auto loaded = simulation().state<LoadedModules>().extract(&binary);
  if (!loaded) return;
  for (const auto& [device, module] : loaded.mapped()) {
    if (module) module->unload();
  }
}

void report_missing_code(const Symbol& kernel, int device) {
  if (!simulation().checks().runs_kernels) return;
  (void)reject(
      hipErrorInvalidDeviceFunction, Rule::kernel_fault,
      fmt::format("kernel {} did not run, since the program has no code for {}; build it "
                  "for that GPU, or give another --machine",
                  text::demangled(kernel.name), the_machine().device(device).spec.architecture));
}

}  // namespace

Function& registered_function(const void* host_function, int device, Purpose purpose,
                              hipError_t if_unknown, hipError_t if_no_code) {
  simulation().state<ManagedAllocations>().allocate_missing();
  const Symbol& symbol = symbol_at(functions(), host_function, if_unknown);
  Module* const module = module_on(*symbol.binary, device);
  if (module == nullptr) {
    if (purpose == Purpose::launch) report_missing_code(symbol, device);
    throw ApiError{releases::missing_program_code_is_no_binary.in(rocm()) ? hipErrorNoBinaryForGpu
                                                                          : if_no_code};
  }
  Function* const function = module->function(symbol.name);
  require(function != nullptr, hipErrorInvalidDeviceFunction);
  return *function;
}

Function& function_named(const void* name, int device, Purpose purpose) {
  if (the_machine().objects().name_of(address_of(name)).empty()) {
    return registered_function(name, device, purpose);
  }
  return object_of<Function>(name, hipErrorInvalidDeviceFunction);
}

std::span<std::byte> registered_variable(const void* host_variable) {
  const Symbol& symbol = symbol_at(variables(), host_variable, hipErrorInvalidSymbol);
  Module* const module = module_on(*symbol.binary, this_thread().device);
  require(module != nullptr, hipErrorInvalidKernelFile);
  const std::span<std::byte> memory = module->global(symbol.name);
  require(!memory.empty(), hipErrorInvalidSymbol);
  return memory;
}

void** Runtime::__hipRegisterFatBinary(const void* data) {
  constexpr std::uint32_t magic = 0x48495046;  // "HIPF"
  const auto* const wrapper = static_cast<const FatBinaryWrapper*>(data);
  if (wrapper == nullptr || wrapper->magic != magic || wrapper->version != 1) return nullptr;
  auto* const binary = new FatBinary{.bundle = wrapper->bundle};
  immortal<Registered>().binaries[binary].reset(binary);
  return reinterpret_cast<void**>(binary);
}

void Runtime::__hipUnregisterFatBinary(void** handle) {
  const auto entry = immortal<Registered>().binaries.extract(handle);
  if (!entry) return;
  const FatBinary* const binary = entry.mapped().get();
  if (simulation().if_running() != nullptr) unload_everywhere(*binary);
  simulation().state<ManagedAllocations>().forget(*binary);
  for (const void* address : binary->host_addresses) {
    functions().erase(address);
    variables().erase(address);
  }
}

void Runtime::__hipRegisterFunction(void** handle, const void* host_function, char*,
                                    const char* name, unsigned int, void*, void*, dim3*, dim3*,
                                    int*) {
  add_symbol(functions(), handle, host_function, name);
}

void Runtime::__hipRegisterVar(void** handle, void* host_variable, char* name, char*, int, size_t,
                               int, int) {
  add_symbol(variables(), handle, host_variable, name);
}

void Runtime::__hipRegisterTexture(void** handle, void* host_variable, char* name, char*, int, int,
                                   int) {
  add_symbol(variables(), handle, host_variable, name);
}

void Runtime::__hipRegisterSurface(void** handle, void* host_variable, char* name, char*, int,
                                   int) {
  add_symbol(variables(), handle, host_variable, name);
}

// As in ROCm, this starts the machine.
void Runtime::__hipRegisterManagedVar(void* handle, void** pointer, void* initial, const char* name,
                                      size_t size_bytes, unsigned) {
  if (pointer == nullptr) return;
  *pointer = initial;
  if (binary_of(handle) == nullptr || initial == nullptr || name == nullptr) return;
  immortal<Registered>().managed.push_back(
      {binary_of(handle), pointer, {static_cast<std::byte*>(initial), size_bytes}, name});
  simulation().state<ManagedAllocations>().allocate_missing();
}

const char* Runtime::hipKernelNameRefByPtr(const void* host_function, hipStream_t /*stream*/) {
  const auto found = functions().find(host_function);
  return found != functions().end() ? found->second.name.c_str() : nullptr;
}

}  // namespace understudy::mocks::hip
