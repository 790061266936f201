#pragma once

// What the simulator's tests share: a fresh machine, objects that release themselves, findings.

#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <understudy/hip_machine.hpp>
#include <vector>

#include "tests/expect_ok.hpp"

inline void PrintTo(hipError_t error, std::ostream* out) { *out << hipGetErrorName(error); }

inline constexpr std::size_t mebibyte = 1 << 20;

using Bytes = std::vector<std::uint8_t>;
using Rules = std::vector<std::string>;

/// The rule of each finding so far. One that no test takes fails the test.
Rules take_rules();
/// Fails unless there is exactly one.
understudy::Finding take_finding();

/// By a blocking copy.
Bytes read(const void* pointer, std::size_t size_bytes);
void write(void* pointer, const Bytes& bytes);

hipPointerAttribute_t attributes_of(const void* pointer);

/// Answers of hipErrorNotReady before the first hipSuccess.
int count_not_ready(const std::function<hipError_t()>& query);

/// Whether this thread of the process waits in a system call.
bool is_asleep(int thread);

/// `function` must outlive the work.
void enqueue(hipStream_t stream, const std::function<void()>& function);
void enqueue(hipStream_t stream, const std::function<void()>&& function) = delete;

/// Starts on `pair` under ROCm 6.3. What its helpers make is released at the end; whatever else is
/// alive then fails the test as a leak.
class OnMachine : public testing::Test {
 protected:
  static constexpr std::size_t size = 256;

  void SetUp() override { start("pair"); }
  void TearDown() override { stop(); }

  void start(const std::string& name, const std::string& rocm = "6.3", std::uint64_t seed = 0);
  void stop();

  bool skips_kernels_ = true;  // those without a body, since they are made by hand and do nothing
  understudy::HipMachine& machine() { return machine_.value(); }

  std::uint8_t* buffer(std::size_t size_bytes = size, int device = 0);
  /// Full of zeros.
  std::uint8_t* pinned(std::size_t size_bytes = size);
  std::uint8_t* managed(std::size_t size_bytes = size);
  hipStream_t stream(unsigned flags = hipStreamNonBlocking, int device = 0);
  hipEvent_t event(unsigned flags = hipEventDefault, int device = 0);
  /// A new event, recorded on a stream of device 0.
  hipEvent_t record(hipStream_t on);
  /// The same, behind a fill of device memory, which the idle thread leaves pending.
  hipEvent_t work_on(hipStream_t on, std::size_t size_bytes = size);

  /// These two make earlier work finish, though the program never waits for it: by overfilling its
  /// stream, and by queries of a held stream that waits for it.
  void build_backlog(hipStream_t on);
  void finish_unnoticed(hipEvent_t recorded);

  /// Launches a kernel of the current device, with this body.
  void launch(hipStream_t on, understudy::KernelBody body);

 private:
  std::optional<understudy::HipMachine> machine_;
  std::vector<std::function<hipError_t()>> releases_;
};

/// A code object for `pair`, with one kernel, "body", that takes no arguments.
const void* test_image();
