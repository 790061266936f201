#pragma once

// One-line ways to get memory, streams and kernels, for tests that are tables.

#include <cstdlib>
#include <functional>

#include "tests/mocks/hip/registration.hpp"
#include "tests/mocks/hip/simulated/loaded_module.hpp"

/// Starts the simulator afresh. It frees nothing, and drops all findings at its end.
class Rig {
 public:
  using Machine = understudy::machine_file::MachineSpec;

  explicit Rig(understudy::RocmVersion rocm) : rocm_(rocm) { on("pair"); }
  ~Rig() {
    if (program_ != nullptr) __hipUnregisterFatBinary(program_);
    for (const char* name : variables_) unsetenv(name);
    (void)take_rules();
  }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  Rig& on(const std::string& name, const std::function<void(Machine&)>& change = {}) {
    Machine machine = understudy::machine_file::load_machine(name);
    if (change) change(machine);
    target_ = machine.devices.empty() ? "" : machine.devices[0].architecture;
    understudy::controls::simulator()->reset(machine, rocm_, 0);
    understudy::controls::simulator()->set_checks({.runs_kernels = false});  // a grid may be vast
    return *this;
  }
  /// Before the first HIP call.
  Rig& with(const char* variable, const char* value) {
    setenv(variables_.emplace_back(variable), value, 1);
    return *this;
  }

  static char* device(int ordinal = 0, std::size_t size_bytes = 64) {
    return made_on<char*>(ordinal, [=](char** memory) { return hipMalloc(memory, size_bytes); });
  }
  static char* pinned(int ordinal = 0) {
    return made_on<char*>(ordinal, [](char** memory) { return hipHostMalloc(memory, 64); });
  }
  static char* managed() {
    return made_on<char*>(0, [](char** memory) { return hipMallocManaged(memory, 64); });
  }
  char* registered() {
    EXPECT_OK(hipHostRegister(pageable, sizeof pageable, 0));
    return pageable;
  }
  static char* with_sync_memops(char* memory) {
    const unsigned on = 1;
    EXPECT_OK(hipPointerSetAttribute(&on, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory));
    return memory;
  }
  static hipStream_t stream(int ordinal = 0) {
    return made_on<hipStream_t>(ordinal, hipStreamCreate);
  }
  static hipStream_t dead_stream() {
    hipStream_t dead = stream();
    EXPECT_OK(hipStreamDestroy(dead));
    return dead;
  }

  /// An event behind a fill that is still pending.
  static hipEvent_t pending_work(hipStream_t on = nullptr, int ordinal = 0) {
    return made_on<hipEvent_t>(ordinal, [=](hipEvent_t* event) {
      EXPECT_OK(hipMemsetAsync(device(ordinal), 0, 64, on));
      EXPECT_OK(hipEventCreate(event));
      return hipEventRecord(*event, on);
    });
  }
  /// Whether the call makes the host wait for that work.
  static bool waits(const std::function<hipError_t()>& call, hipEvent_t work = pending_work()) {
    EXPECT_OK(call());
    return hipEventQuery(work) == hipSuccess;
  }

  /// Negative for an error.
  static int attribute(hipDeviceAttribute_t which) {
    int value = 0;
    const hipError_t error = hipDeviceGetAttribute(&value, which, 0);
    return error == hipSuccess ? value : -error;
  }

  /// These three have the code of image_for().
  hipModule_t module() {
    return made_on<hipModule_t>(
        0, [&](hipModule_t* made) { return hipModuleLoadData(made, image_for(target_).data()); });
  }
  hipFunction_t function() {
    return made_on<hipFunction_t>(
        0, [&](hipFunction_t* made) { return hipModuleGetFunction(made, module(), "store"); });
  }
  /// As a program that hipcc built names its kernel.
  const void* host_function() {
    if (program_ == nullptr) {
      image_ = image_for(target_);
      program_ = register_program(image_.data());
      __hipRegisterFunction(program_, this, nullptr, "store", 0, {}, {}, {}, {}, {});
    }
    return this;
  }

  hipError_t module_launch(dim3 grid = 1, dim3 block = 1, hipStream_t on = nullptr,
                           unsigned shared_bytes = 0) {
    return hipModuleLaunchKernel(function(), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                 shared_bytes, on, arguments, nullptr);
  }
  hipError_t launch(dim3 grid = 1, dim3 block = 1, hipStream_t on = nullptr) {
    return hipLaunchKernel(host_function(), grid, block, arguments, 0, on);
  }

  // Somewhere for a call to read and write.
  char pageable[64] = {};
  void* pointer = nullptr;
  int number = 0;
  std::size_t size = 0;
  void* arguments[2] = {&pointer, &number};

 private:
  template <class T>
  static T made_on(int ordinal, const std::function<hipError_t(T*)>& make) {
    const int before = current_device();
    T made{};
    EXPECT_OK(hipSetDevice(ordinal));
    EXPECT_OK(make(&made));
    EXPECT_OK(hipSetDevice(before));
    return made;
  }

  understudy::RocmVersion rocm_;
  std::string target_;
  std::vector<std::byte> image_;
  void** program_ = nullptr;
  std::vector<const char*> variables_;
};
