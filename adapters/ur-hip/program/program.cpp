#include "adapters/ur-hip/program/program.hpp"

#include <algorithm>

#include "adapters/ur-hip/common/hip_platforms.hpp"

namespace understudy::adapters::ur_hip {
namespace {

void unload(hipModule_t module) { CHECK_HIP_LATER(hipModuleUnload(module)); }

Image make_image(Device& device, const uint8_t* binary, std::size_t size_bytes) {
  require(binary != nullptr && size_bytes != 0, UR_RESULT_ERROR_INVALID_NATIVE_BINARY,
          "a binary is empty");
  Image image{&device, {reinterpret_cast<const char*>(binary), size_bytes}};
  image.signatures = read_signatures(image.bytes, hip_platform::architecture(device.properties()));
  return image;
}

}  // namespace

Program::Program(Context& context, std::vector<Image> images, Metadata metadata)
    : context_(context), images_(std::move(images)), metadata_(std::move(metadata)) {}

Program::~Program() {
  if (used_) context_->finish_queues();
}

void Program::compile(const char* options) {
  const std::scoped_lock lock(mutex_);
  state_.options = options == nullptr ? "" : options;
  state_.status = UR_PROGRAM_BUILD_STATUS_SUCCESS;
}

void Program::build(const char* options, ur_result_t if_refused) {
  const std::scoped_lock lock(mutex_);
  state_.options = options == nullptr ? "" : options;
  // Options change nothing, and kernels may depend on the modules that there are.
  if (!modules_.empty()) return;

  state_.status = UR_PROGRAM_BUILD_STATUS_ERROR;
  std::vector<Module> modules;
  for (const Image& image : images_) {
    try {
      modules.push_back(load(image));
    } catch (const Error& error) {
      state_.log = std::string(hipGetErrorName(error.hip_error())) +
                   " while loading the binary on " +
                   hip_platform::architecture(image.device->properties());
      if (error.hip_error() == hipErrorOutOfMemory) throw;
      throw Error(if_refused, "HIP did not load the binary; the build log has its reason");
    }
  }
  modules_ = std::move(modules);
  state_.status = UR_PROGRAM_BUILD_STATUS_SUCCESS;
  state_.binary_type = UR_PROGRAM_BINARY_TYPE_EXECUTABLE;
  state_.log.clear();
}

BuildState Program::build_state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

hipModule_t Program::module_on(const Device& device) const {
  const auto image = std::ranges::find(images_, &device, &Image::device);
  const std::scoped_lock lock(mutex_);
  require(image != images_.end() && !modules_.empty(), UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE,
          "the program has not been built for the device");
  return modules_[image - images_.begin()].get();
}

std::span<std::byte> Program::global(const Device& device, const char* name) const {
  const DeviceScope scope(device);
  hipDeviceptr_t address{};
  std::size_t size_bytes = 0;
  const hipError_t result = hipModuleGetGlobal(&address, &size_bytes, module_on(device),
                                               metadata_.symbol_of(name).c_str());
  require(result != hipErrorNotFound, UR_RESULT_ERROR_INVALID_VALUE,
          "the program has no such variable");
  check(result, "hipModuleGetGlobal");
  return {static_cast<std::byte*>(address), size_bytes};
}

hipFunction_t Program::function(const Device& device, const std::string& name) const {
  const hipModule_t module = module_on(device);
  if (name.empty()) return nullptr;
  const DeviceScope scope(device);
  hipFunction_t function = nullptr;
  const hipError_t result = hipModuleGetFunction(&function, module, name.c_str());
  if (result == hipErrorNotFound) return nullptr;
  check(result, "hipModuleGetFunction");
  return function;
}

Program::Module Program::load(const Image& image) {
  const DeviceScope scope(*image.device);
  hipModule_t module = nullptr;
  CHECK_HIP(hipModuleLoadData(&module, image.bytes.c_str()));
  return {module, unload};
}

extern "C" {

ur_result_t urProgramCreateWithBinary(ur_context_handle_t handle, uint32_t count,
                                      ur_device_handle_t* devices, size_t* sizes_bytes,
                                      const uint8_t** binaries,
                                      const ur_program_properties_t* properties,
                                      ur_program_handle_t* program) {
  return create(program, [&] {
    require(count != 0, UR_RESULT_ERROR_INVALID_SIZE, "a program needs a device");
    Context& context = Context::of(handle);
    Metadata metadata(properties);
    std::vector<Image> images;
    images.reserve(count);
    for (uint32_t i = 0; i < count; ++i) {
      images.push_back(make_image(context.member(devices[i]), binaries[i], sizes_bytes[i]));
    }
    return make<Program>(context, std::move(images), std::move(metadata));
  });
}

ur_result_t urProgramCreateWithIL(ur_context_handle_t, const void*, size_t,
                                  const ur_program_properties_t*, ur_program_handle_t*) {
  return UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE;
}

ur_result_t urProgramCompile(ur_context_handle_t, ur_program_handle_t program,
                             const char* options) {
  return guarded([&] { Program::of(program).compile(options); });
}

ur_result_t urProgramBuild(ur_context_handle_t, ur_program_handle_t program, const char* options) {
  return guarded(
      [&] { Program::of(program).build(options, UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE); });
}

ur_result_t urProgramLink(ur_context_handle_t context, uint32_t count,
                          const ur_program_handle_t* parts, const char* options,
                          ur_program_handle_t* program) {
  *program = nullptr;
  return create(program, [&] {
    require(count != 0, UR_RESULT_ERROR_INVALID_SIZE, "there is nothing to link");
    require(count == 1, UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "HIP cannot link code objects");
    const Program& part = Program::of(parts[0]);
    auto linked = make<Program>(Context::of(context), part.images(), part.metadata());
    linked->build(options, UR_RESULT_ERROR_PROGRAM_LINK_FAILURE);
    return linked;
  });
}

ur_result_t urProgramRetain(ur_program_handle_t program) {
  Program::of(program).retain();
  return UR_RESULT_SUCCESS;
}

ur_result_t urProgramRelease(ur_program_handle_t program) {
  return guarded([&] { Program::of(program).release(); });
}

ur_result_t urProgramGetFunctionPointer(ur_device_handle_t device, ur_program_handle_t program,
                                        const char* name, void** pointer) {
  return guarded([&] {
    const hipFunction_t function = Program::of(program).function(Device::of(device), name);
    require(function != nullptr, UR_RESULT_ERROR_INVALID_KERNEL_NAME,
            "the program has no such function");
    *pointer = function;
  });
}

ur_result_t urProgramGetGlobalVariablePointer(ur_device_handle_t device,
                                              ur_program_handle_t program, const char* name,
                                              size_t* size_bytes, void** pointer) {
  return guarded([&] {
    const std::span<std::byte> variable = Program::of(program).global(Device::of(device), name);
    Program::of(program).note_use();
    if (size_bytes != nullptr) *size_bytes = variable.size();
    *pointer = variable.data();
  });
}

ur_result_t urProgramGetNativeHandle(ur_program_handle_t handle, ur_native_handle_t* native) {
  return guarded([&] {
    const Program& program = Program::of(handle);
    require(program.images().size() == 1, UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "a program for several devices is several HIP modules");
    *native = reinterpret_cast<ur_native_handle_t>(program.module_on(*program.images()[0].device));
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
