// Compiling and linking at run time, which AMD's own libhiprtc does. It needs no GPU. What
// that library would crash on is refused here.
// Evidence: libhiprtc 6.3.3 and 6.4.3, run.

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <optional>

#include "harness/support/immortal.hpp"
#include "mocks/hip/simulated/modules/module.hpp"

namespace understudy::mocks::hip {
namespace {

/// Ends the call where the machine lacks the library.
void* compiler_function(const char* name) {
  const std::string file = fmt::format("libhiprtc.so.{}", HIP_VERSION_MAJOR);
  const char* root = std::getenv("ROCM_PATH");
  void* function = nullptr;
  for (const std::string& path :
       {file, fmt::format("{}/lib/{}", root != nullptr ? root : "/opt/rocm", file)}) {
    const Unlock unlocked;  // the loader has a lock of its own
    void* library = function == nullptr ? dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE) : nullptr;
    if (library != nullptr) function = dlsym(library, name);
  }
  if (function != nullptr) return function;
  throw ApiError{
      unmodelled("compiling without AMD's " + file + "; put its folder on LD_LIBRARY_PATH")};
}

template <class Result = hiprtcResult, class... Arguments>
Result compile(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<Result (*)(Arguments...)>(compiler_function(name));
  const Unlock unlocked;
  return function(arguments...);
}

template <class T>
bool is_readable(const T* first, std::size_t count) {
  return count == 0 || (first != nullptr && count <= image_at(first).size() / sizeof(T));
}

// These three serve hiprtcLink… and hipLink…, whose types differ only in name.
hiprtcResult create_link(unsigned count, auto* options, void** values, auto* link) {
  if (!is_readable(options, count) || !is_readable(values, count))
    return HIPRTC_ERROR_INVALID_INPUT;
  return compile("hiprtcLinkCreate", count, options, values, link);
}

hiprtcResult link_data(auto link, auto type, void* data, size_t size, auto... rest) {
  if (!is_readable(static_cast<char*>(data), size)) return HIPRTC_ERROR_INVALID_INPUT;
  return compile("hiprtcLinkAddData", link, type, data, size, rest...);
}

hiprtcResult link_file(auto link, auto type, const char* path, auto... rest) {
  if (path == nullptr) return HIPRTC_ERROR_INVALID_INPUT;
  return compile("hiprtcLinkAddFile", link, type, path, rest...);
}

}  // namespace

// The header that the first releases of hiprtc asked the runtime for. None does now.
void Runtime::__hipGetPCH(const char** header, unsigned* size_bytes) {
  require(header != nullptr && size_bytes != nullptr);
  *header = nullptr;
  *size_bytes = 0;
}

#ifdef UNDERSTUDY_HIP_HAS_hiprtcVersion
namespace {

/// Each with the call that destroyed it, if any has. They outlive a reset of the machine.
struct Programs : std::map<hiprtcProgram, std::optional<findings::CallSite>> {};

/// A dead one is a finding too.
bool is_alive(hiprtcProgram program) {
  const auto known = immortal<Programs>().find(program);
  if (known == immortal<Programs>().end()) return false;
  if (const auto& destroyed = known->second) {
    (void)reject(hipErrorInvalidValue, Rule::use_after_free, "the program has been destroyed",
                 *destroyed);
  }
  return !known->second;
}

hiprtcResult use_program(const char* name, hiprtcProgram program, auto... rest) {
  return is_alive(program) ? compile(name, program, rest...) : HIPRTC_ERROR_INVALID_PROGRAM;
}

bool are_texts(const char* const* texts, int count) {
  return count == 0 || (count > 0 && texts != nullptr &&
                        std::find(texts, texts + count, nullptr) == texts + count);
}

}  // namespace

const char* Runtime::hiprtcGetErrorString(hiprtcResult result) {
  return compile<const char*>(__func__, result);
}

hiprtcResult Runtime::hiprtcVersion(int* major, int* minor) {
  return compile(__func__, major, minor);
}

hiprtcResult Runtime::hiprtcCreateProgram(hiprtcProgram* program, const char* source,
                                          const char* name, int count, const char** headers,
                                          const char** names) {
  if (program == nullptr) return HIPRTC_ERROR_INVALID_PROGRAM;
  if (source == nullptr || !are_texts(headers, count) || !are_texts(names, count))
    return HIPRTC_ERROR_INVALID_INPUT;
  const hiprtcResult result = compile(__func__, program, source, name, count, headers, names);
  if (result == HIPRTC_SUCCESS) immortal<Programs>()[*program].reset();
  return result;
}

hiprtcResult Runtime::hiprtcDestroyProgram(hiprtcProgram* program) {
  if (program != nullptr && *program != nullptr) {
    if (!is_alive(*program)) return HIPRTC_ERROR_INVALID_PROGRAM;
    immortal<Programs>()[*program] = findings::CallSite::here();
  }
  return compile(__func__, program);
}

hiprtcResult Runtime::hiprtcAddNameExpression(hiprtcProgram program, const char* expression) {
  return use_program(__func__, program, expression);
}

hiprtcResult Runtime::hiprtcCompileProgram(hiprtcProgram program, int count, const char** options) {
  if (!are_texts(options, count)) return HIPRTC_ERROR_INVALID_INPUT;
  return use_program(__func__, program, count, options);
}

hiprtcResult Runtime::hiprtcGetLoweredName(hiprtcProgram program, const char* expression,
                                           const char** name) {
  return use_program(__func__, program, expression, name);
}

hiprtcResult Runtime::hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  return use_program(__func__, program, log);
}

hiprtcResult Runtime::hiprtcGetProgramLogSize(hiprtcProgram program, size_t* size) {
  return use_program(__func__, program, size);
}

hiprtcResult Runtime::hiprtcGetCode(hiprtcProgram program, char* code) {
  return use_program(__func__, program, code);
}

hiprtcResult Runtime::hiprtcGetCodeSize(hiprtcProgram program, size_t* size) {
  return use_program(__func__, program, size);
}

hiprtcResult Runtime::hiprtcGetBitcode(hiprtcProgram program, char* code) {
  return use_program(__func__, program, code);
}

hiprtcResult Runtime::hiprtcGetBitcodeSize(hiprtcProgram program, size_t* size) {
  return use_program(__func__, program, size);
}

hiprtcResult Runtime::hiprtcLinkCreate(unsigned count, hiprtcJIT_option* options, void** values,
                                       hiprtcLinkState* link) {
  return create_link(count, options, values, link);
}

hiprtcResult Runtime::hiprtcLinkAddData(hiprtcLinkState link, hiprtcJITInputType type, void* data,
                                        size_t size, const char* name, unsigned count,
                                        hiprtcJIT_option* options, void** values) {
  return link_data(link, type, data, size, name, count, options, values);
}

hiprtcResult Runtime::hiprtcLinkAddFile(hiprtcLinkState link, hiprtcJITInputType type,
                                        const char* path, unsigned count, hiprtcJIT_option* options,
                                        void** values) {
  return link_file(link, type, path, count, options, values);
}

hiprtcResult Runtime::hiprtcLinkComplete(hiprtcLinkState link, void** code, size_t* size) {
  return compile(__func__, link, code, size);
}

hiprtcResult Runtime::hiprtcLinkDestroy(hiprtcLinkState link) { return compile(__func__, link); }
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipLinkCreate
namespace {

hipError_t link_status(hiprtcResult result) {
  return result == HIPRTC_SUCCESS               ? hipSuccess
         : result == HIPRTC_ERROR_OUT_OF_MEMORY ? hipErrorOutOfMemory
                                                : hipErrorInvalidValue;
}

}  // namespace

hipError_t Runtime::hipLinkCreate(unsigned count, hipJitOption* options, void** values,
                                  hipLinkState_t* link) {
  return link_status(create_link(count, options, values, link));
}

hipError_t Runtime::hipLinkAddData(hipLinkState_t link, hipJitInputType type, void* data,
                                   size_t size, const char* name, unsigned count,
                                   hipJitOption* options, void** values) {
  return link_status(link_data(link, type, data, size, name, count, options, values));
}

hipError_t Runtime::hipLinkAddFile(hipLinkState_t link, hipJitInputType type, const char* path,
                                   unsigned count, hipJitOption* options, void** values) {
  return link_status(link_file(link, type, path, count, options, values));
}

hipError_t Runtime::hipLinkComplete(hipLinkState_t link, void** code, size_t* size) {
  return link_status(compile("hiprtcLinkComplete", link, code, size));
}

hipError_t Runtime::hipLinkDestroy(hipLinkState_t link) {
  return link_status(compile("hiprtcLinkDestroy", link));
}
#endif

}  // namespace understudy::mocks::hip
