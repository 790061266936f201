#pragma once

// Launching the kernels that the build has compiled.

#include <cstdlib>

#include "tests/mocks/machine/machine.hpp"

struct Build {
  const char* machine;
  const char* name;  // of its code object, after that of the source
};

inline void PrintTo(const Build& build, std::ostream* out) { *out << build.name; }

class WithKernels : public OnMachine {
 protected:
  void TearDown() override {
    EXPECT_OK(hipModuleUnload(module_));
    OnMachine::TearDown();
  }

  WithKernels() { skips_kernels_ = false; }

  void load(const std::string& name) {
    ASSERT_EQ(hipModuleLoad(&module_, (std::getenv("KERNELS") + ("/" + name)).c_str()), hipSuccess);
  }

  struct Shape {
    dim3 grid = 1;
    dim3 block = 1;
    unsigned shared_bytes = 0;
    hipStream_t stream = nullptr;
  };

  hipFunction_t function(const char* name) {
    hipFunction_t found = nullptr;
    EXPECT_OK(hipModuleGetFunction(&found, module_, name));
    return found;
  }

  void launch(const char* name, const Shape& shape, auto... arguments) {
    void* pointers[] = {&arguments..., nullptr};
    const auto& [grid, block, shared_bytes, stream] = shape;
    EXPECT_OK(hipModuleLaunchKernel(function(name), grid.x, grid.y, grid.z, block.x, block.y,
                                    block.z, shared_bytes, stream, pointers, nullptr));
  }

  void run(const char* name, const Shape& shape, auto... arguments) {
    launch(name, shape, arguments...);
    EXPECT_OK(hipDeviceSynchronize());
  }

  /// Zeros, in the memory of device 0.
  template <class T = int>
  T* array(std::size_t count) {
    std::uint8_t* bytes = buffer(count * sizeof(T));
    write(bytes, Bytes(count * sizeof(T)));
    return reinterpret_cast<T*>(bytes);
  }

  template <class T>
  T* array_of(const std::vector<T>& values) {
    T* copy = array<T>(values.size());
    EXPECT_OK(hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
    return copy;
  }

  template <class T>
  static std::vector<T> contents(const T* values, std::size_t count) {
    std::vector<T> copy(count);
    EXPECT_OK(hipMemcpy(copy.data(), values, count * sizeof(T), hipMemcpyDeviceToHost));
    return copy;
  }

  hipModule_t module_ = nullptr;
};

class OnEachBuild : public WithKernels, public testing::WithParamInterface<Build> {
 protected:
  void start_with(const std::string& source) {
    start(GetParam().machine);
    load(source + "." + GetParam().name);
  }
};

inline std::string name_of_build(const testing::TestParamInfo<Build>& info) {
  return info.param.name;
}
