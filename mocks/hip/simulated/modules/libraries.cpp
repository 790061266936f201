// ROCm 7's libraries, which are modules under another name.
// Evidence: the comments of 7.2.4's header.

#include "mocks/hip/simulated/modules/module.hpp"

namespace understudy::mocks::hip {

#ifdef UNDERSTUDY_HIP_HAS_hipLibraryLoadData
namespace {

Module& library_of(const void* handle) { return object_of<Module>(handle, hipErrorInvalidValue); }
const Function& kernel_of(hipKernel_t handle) {
  return object_of<Function>(handle, hipErrorInvalidValue);
}

}  // namespace

hipError_t Runtime::hipLibraryLoadData(hipLibrary_t* library, const void* image,
                                       hipJitOption* /*options*/, void** /*values*/,
                                       unsigned option_count, hipLibraryOption* /*library_options*/,
                                       void** /*library_values*/,
                                       unsigned /*library_option_count*/) {
  require(option_count == 0);
  return hipModuleLoadData(reinterpret_cast<hipModule_t*>(library), image);
}

hipError_t Runtime::hipLibraryLoadFromFile(hipLibrary_t* library, const char* path,
                                           hipJitOption* /*options*/, void** /*values*/,
                                           unsigned option_count,
                                           hipLibraryOption* /*library_options*/,
                                           void** /*library_values*/,
                                           unsigned /*library_option_count*/) {
  require(option_count == 0);
  return hipModuleLoad(reinterpret_cast<hipModule_t*>(library), path);
}

hipError_t Runtime::hipModuleLoadFatBinary(hipModule_t* module, const void* image) {
  return hipModuleLoadData(module, image);
}

hipError_t Runtime::hipLibraryUnload(hipLibrary_t library) {
  library_of(library).unload();
  return hipSuccess;
}

hipError_t Runtime::hipLibraryGetKernel(hipKernel_t* kernel, hipLibrary_t library,
                                        const char* name) {
  require(kernel != nullptr && name != nullptr);
  const Function* function = library_of(library).function(name);
  require(function != nullptr, hipErrorNotFound);
  *kernel = handle_of<hipKernel_t>(*function);
  return hipSuccess;
}

hipError_t Runtime::hipLibraryGetKernelCount(unsigned* count, hipLibrary_t library) {
  require(count != nullptr);
  *count = library_of(library).code.kernels.size();
  return hipSuccess;
}

hipError_t Runtime::hipModuleGetFunctionCount(unsigned* count, hipModule_t module) {
  require(module != nullptr, hipErrorInvalidResourceHandle);
  return hipLibraryGetKernelCount(count, reinterpret_cast<hipLibrary_t>(module));
}

hipError_t Runtime::hipLibraryEnumerateKernels(hipKernel_t* kernels, unsigned room,
                                               hipLibrary_t library) {
  require(kernels != nullptr);
  Module& module = library_of(library);
  for (std::size_t index = 0; index < std::min<std::size_t>(room, module.code.kernels.size());
       ++index)
    kernels[index] = handle_of<hipKernel_t>(*module.function(module.code.kernels[index].name));
  return hipSuccess;
}

hipError_t Runtime::hipKernelGetLibrary(hipLibrary_t* library, hipKernel_t kernel) {
  require(library != nullptr);
  *library = handle_of<hipLibrary_t>(*kernel_of(kernel).module);
  return hipSuccess;
}

hipError_t Runtime::hipKernelGetName(const char** name, hipKernel_t kernel) {
  require(name != nullptr);
  *name = kernel_of(kernel).kernel.name.c_str();
  return hipSuccess;
}
#endif

}  // namespace understudy::mocks::hip
