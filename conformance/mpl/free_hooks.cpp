#include <utility>

#include "conformance/mpl/session.hpp"

namespace understudy::conformance::mpl {
namespace {

struct Notice {
  int hook;
  const void* pointer;
  bool was_live;

  friend bool operator==(const Notice&, const Notice&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Notice& notice) {
    return out << "hook " << notice.hook << (notice.was_live ? " before" : " after") << " the free";
  }
};

using Notices = std::vector<Notice>;
Notices notices;

template <int number>
void note(void* pointer) {
  notices.push_back({number, pointer, is_live(pointer)});
}

/// The hipFree of a program that links the subject before the runtime, as the suite does not.
hipError_t program_frees(void* pointer) {
  using Free = hipError_t (*)(void*);
  return reinterpret_cast<Free>(find_in_subject("hipFree"))(pointer);
}

hipError_t program_frees(Buffer& buffer) {
  const hipError_t status = program_frees(buffer.data());
  if (status == hipSuccess) {
    buffer.forget();
  } else {
    cases::subject_returned_error();
  }
  return status;
}

void program_allocates_and_frees() {
  Buffer buffer(Memory::device);
  HIP_OK(program_frees(buffer));
}

class free_hooks : public WithGpu {
  void SetUp() override {
    // MPICH's HIP back end calls none, and its callers ask MPL_gpu_ipc_handle_is_valid instead.
    NEEDS(our_mpl("to call free hooks"));
    notices.clear();
    WithGpu::SetUp();
  }
};

TEST_F(free_hooks, EachRunsOnceBeforeTheMemoryGoes) {
  checks("MPL_gpu_free_hook_register: every hook hears of MPL_gpu_free");
  MPL_OK(MPL_gpu_free_hook_register(note<1>));
  MPL_OK(MPL_gpu_free_hook_register(note<2>));
  Held made(MPL_gpu_free);
  MPL_OK(MPL_gpu_malloc(made.out(), odd_size, device_count() - 1));
  const void* pointer = made.data();
  MPL_OK(made.release());
  EXPECT_EQ(notices, (Notices{{1, pointer, true}, {2, pointer, true}}));
}

TEST_F(free_hooks, RunWhenTheProgramCallsHipFreeItself) {
  checks("MPL_gpu_free_hook_register: also for memory that MPL never saw, in any thread");
  MPL_OK(MPL_gpu_free_hook_register(note<1>));
  Buffer buffer(Memory::device);
  on_another_thread([&] { HIP_OK(program_frees(buffer)); });
  EXPECT_EQ(notices, (Notices{{1, buffer.data(), true}}));
  EXPECT_FALSE(is_live(buffer.data()));
}

TEST_F(free_hooks, RegisteredTwiceStillRunOnce) {
  checks("MPL_gpu_free_hook_register: each hook runs once");
  MPL_OK(MPL_gpu_free_hook_register(note<1>));
  MPL_OK(MPL_gpu_free_hook_register(note<1>));
  program_allocates_and_frees();
  EXPECT_EQ(notices.size(), 1U);
}

TEST_F(free_hooks, DoNotRunForNullOrHostMemory) {
  checks("MPL_gpu_free_hook_register: only for memory that a hipFree takes away");
  MPL_OK(MPL_gpu_free_hook_register(note<1>));
  MPL_OK(MPL_gpu_free(nullptr));
  HIP_OK(program_frees(nullptr));
  HIP_OK(Buffer(Memory::pinned).release());
  EXPECT_EQ(notices, Notices{});
}

TEST_F(free_hooks, MayFreeOtherMemory) {
  checks("a hook may call hipFree, as one that drops a cache does");
  static Buffer* cached = nullptr;
  Buffer first(Memory::device);
  Buffer second(Memory::device);
  cached = &second;
  MPL_OK(MPL_gpu_free_hook_register([](void*) {
    if (cached)
      expect_released(program_frees(*std::exchange(cached, nullptr)), "hipFree in a hook");
  }));
  HIP_OK(program_frees(first));
  cached = nullptr;
  EXPECT_FALSE(is_live(second.data()));
}

TEST_F(free_hooks, NoneSurvivesFinalize) {
  checks("MPL_gpu_finalize: removes every hook, and the next session starts with none");
  MPL_OK(MPL_gpu_free_hook_register(note<1>));
  session_.reset();
  program_allocates_and_frees();
  session_.emplace();
  program_allocates_and_frees();
  EXPECT_EQ(notices, Notices{});
}

}  // namespace
}  // namespace understudy::conformance::mpl
