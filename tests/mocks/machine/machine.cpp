#include "tests/mocks/machine/machine.hpp"

#include <cstring>
#include <fstream>
#include <understudy/code_object.hpp>

namespace {

class CurrentDevice {
 public:
  explicit CurrentDevice(int device) {
    EXPECT_OK(hipGetDevice(&earlier_));
    EXPECT_OK(hipSetDevice(device));
  }
  ~CurrentDevice() { EXPECT_OK(hipSetDevice(earlier_)); }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;

 private:
  int earlier_ = 0;
};

}  // namespace

Rules take_rules() {
  Rules rules;
  for (const understudy::Finding& each : understudy::take_findings()) rules.push_back(each.rule);
  return rules;
}

understudy::Finding take_finding() {
  std::vector<understudy::Finding> findings = understudy::take_findings();
  EXPECT_EQ(findings.size(), 1);
  findings.resize(1);
  return findings.front();
}

Bytes read(const void* pointer, std::size_t size_bytes) {
  Bytes bytes(size_bytes);
  EXPECT_OK(hipMemcpy(bytes.data(), pointer, size_bytes, hipMemcpyDefault));
  return bytes;
}

void write(void* pointer, const Bytes& bytes) {
  EXPECT_OK(hipMemcpy(pointer, bytes.data(), bytes.size(), hipMemcpyDefault));
}

hipPointerAttribute_t attributes_of(const void* pointer) {
  hipPointerAttribute_t attributes{};
  EXPECT_OK(hipPointerGetAttributes(&attributes, pointer));
  return attributes;
}

int count_not_ready(const std::function<hipError_t()>& query) {
  int count = 0;
  hipError_t answer = query();
  for (; answer == hipErrorNotReady; answer = query()) ++count;
  EXPECT_OK(answer);
  return count;
}

bool is_asleep(int thread) {
  std::string status;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), status);
  return status.find(") S ") != std::string::npos;
}

void enqueue(hipStream_t stream, const std::function<void()>& function) {
  const auto call = [](hipStream_t, hipError_t, void* data) {
    (*static_cast<std::function<void()>*>(data))();
  };
  EXPECT_OK(hipStreamAddCallback(stream, call, const_cast<std::function<void()>*>(&function), 0));
}

const void* test_image() {
  static const std::vector<std::byte> image =
      understudy::code_object::write_elf({.target = "gfx90a", .kernels = {{.name = "body"}}});
  return image.data();
}

void OnMachine::start(const std::string& name, const std::string& rocm, std::uint64_t seed) {
  stop();
  machine_.emplace(name, understudy::HipMachineOptions{
                             .rocm = rocm, .seed = seed, .skip_kernels = skips_kernels_});
}

void OnMachine::stop() {
  for (; !releases_.empty(); releases_.pop_back()) EXPECT_OK(releases_.back()());
  machine_.reset();
}

std::uint8_t* OnMachine::buffer(std::size_t size_bytes, int device) {
  const CurrentDevice current(device);
  std::uint8_t* pointer = nullptr;
  EXPECT_OK(hipMalloc(&pointer, size_bytes));
  releases_.emplace_back([=] { return hipFree(pointer); });
  return pointer;
}

std::uint8_t* OnMachine::pinned(std::size_t size_bytes) {
  std::uint8_t* pointer = nullptr;
  EXPECT_OK(hipHostMalloc(&pointer, size_bytes));
  std::memset(pointer, 0, size_bytes);
  releases_.emplace_back([=] { return hipHostFree(pointer); });
  return pointer;
}

std::uint8_t* OnMachine::managed(std::size_t size_bytes) {
  std::uint8_t* pointer = nullptr;
  EXPECT_OK(hipMallocManaged(&pointer, size_bytes));
  releases_.emplace_back([=] { return hipFree(pointer); });
  return pointer;
}

hipStream_t OnMachine::stream(unsigned flags, int device) {
  const CurrentDevice current(device);
  hipStream_t handle = nullptr;
  EXPECT_OK(hipStreamCreateWithFlags(&handle, flags));
  releases_.emplace_back([=] { return hipStreamDestroy(handle); });
  return handle;
}

hipEvent_t OnMachine::event(unsigned flags, int device) {
  const CurrentDevice current(device);
  hipEvent_t handle = nullptr;
  EXPECT_OK(hipEventCreateWithFlags(&handle, flags));
  releases_.emplace_back([=] { return hipEventDestroy(handle); });
  return handle;
}

hipEvent_t OnMachine::record(hipStream_t on) {
  hipEvent_t handle = event();
  EXPECT_OK(hipEventRecord(handle, on));
  return handle;
}

hipEvent_t OnMachine::work_on(hipStream_t on, std::size_t size_bytes) {
  EXPECT_OK(hipMemsetAsync(buffer(size_bytes), 1, size_bytes, on));
  return record(on);
}

void OnMachine::build_backlog(hipStream_t on) {
  std::uint8_t* other = buffer();
  for (int count = 0; count < 5000; ++count) EXPECT_OK(hipMemsetAsync(other, 1, size, on));
}

void OnMachine::finish_unnoticed(hipEvent_t recorded) {
  hipStream_t held = stream();
  machine().hold(held);
  EXPECT_OK(hipStreamWaitEvent(held, recorded, 0));
  record(held);
  for (int query = 0; query < 4; ++query) EXPECT_EQ(hipStreamQuery(held), hipErrorNotReady);
  machine().release(held);
}

void OnMachine::launch(hipStream_t on, understudy::KernelBody body) {
  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  EXPECT_OK(hipModuleLoadData(&module, test_image()));
  releases_.emplace_back([=] { return hipModuleUnload(module); });
  EXPECT_OK(hipModuleGetFunction(&kernel, module, "body"));
  machine().set_kernel_body("body", std::move(body));
  EXPECT_OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, on, nullptr, nullptr));
}
