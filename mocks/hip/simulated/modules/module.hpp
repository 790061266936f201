#pragma once

// Code that is loaded on one device, whether by hipModuleLoad or from a program's fat binary.

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <understudy/code_object.hpp>
#include <vector>

#include "mocks/hip/simulated/call.hpp"
#include "mocks/machine/kernels/loaded_code.hpp"

namespace understudy::mocks::hip {

struct Module;

struct Function : machine::Object {
  static constexpr machine::Kind kind = machine::Kind::function;

  code_object::Kernel kernel;
  std::optional<int> dynamic_shared_bytes;         // the limit that the program set
  std::vector<std::string> body_names;             // under which a test may give it a host body
  Module* module = nullptr;                        // which kills its handle as it goes
  mutable std::shared_ptr<const KernelCode> code;  // once it has been launched
};

struct Module : machine::Object {
  static constexpr machine::Kind kind = machine::Kind::module;

  /// These two are null or empty where there is no such name. Each is made on first use.
  Function* function(const std::string& name);
  std::span<std::byte> global(const std::string& name);

  /// In the device's memory, where it is put when it is first needed. Ends the call on failure.
  const std::shared_ptr<machine::LoadedCode>& loaded();

  /// Kills its handle and those of its functions, and frees its globals.
  void unload();

  code_object::CodeObject code;
  std::string file;
  /// By name. The program has given those of a fat binary, and the others are the module's own.
  std::map<std::string, std::span<std::byte>> managed;

 private:
  std::map<std::string, std::shared_ptr<Function>> functions_;
  std::shared_ptr<machine::LoadedCode> loaded_;
  std::vector<machine::Allocation*> own_memory_;
};

/// Ends the call where the image is malformed. Null where it holds no code for the device.
std::shared_ptr<Module> load_module(code_object::Bytes image, int device,
                                    std::optional<Rule> leak_rule);

/// From an image's start to the end of the readable memory that it lies in.
code_object::Bytes image_at(const void* start);

/// Ends the call with a `wrong-device` finding unless the module or function is on that device.
void require_loaded_on(const machine::Object& code, int device, std::string_view rocm_reaction);

}  // namespace understudy::mocks::hip
