#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "adapters/ur-hip/platform/context.hpp"
#include "adapters/ur-hip/program/metadata.hpp"
#include "adapters/ur-hip/program/signatures.hpp"

namespace understudy::adapters::ur_hip {

/// A binary for one device.
struct Image {
  Device* device;
  std::string bytes;  ///< A string, for the null byte that must follow PTX.
  std::optional<Signatures> signatures;
};

struct BuildState {
  ur_program_build_status_t status = UR_PROGRAM_BUILD_STATUS_NONE;
  ur_program_binary_type_t binary_type = UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  std::string options;
  std::string log;
};

/// Binaries arrive as machine code, so building one is loading it as a HIP module.
class Program : public Counted<Program, ur_program_handle_t_> {
 public:
  Program(Context& context, std::vector<Image> images, Metadata metadata);
  ~Program();

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const std::vector<Image>& images() const { return images_; }
  [[nodiscard]] const Metadata& metadata() const { return metadata_; }

  void compile(const char* options);
  void build(const char* options, ur_result_t if_refused);
  [[nodiscard]] BuildState build_state() const;

  /// These throw unless the program has been built for the device.
  [[nodiscard]] hipModule_t module_on(const Device& device) const;
  [[nodiscard]] std::span<std::byte> global(const Device& device, const char* name) const;
  /// Null if there is no such kernel.
  [[nodiscard]] hipFunction_t function(const Device& device, const std::string& name) const;

  /// Says that a command may be using a module.
  void note_use() { used_ = true; }

 private:
  using Module = std::unique_ptr<std::remove_pointer_t<hipModule_t>, void (*)(hipModule_t)>;

  static Module load(const Image& image);

  Ref<Context> context_;
  std::vector<Image> images_;
  Metadata metadata_;
  std::atomic<bool> used_ = false;

  mutable std::mutex mutex_;
  BuildState state_;
  std::vector<Module> modules_;  ///< One for each image, once built.
};

}  // namespace understudy::adapters::ur_hip
