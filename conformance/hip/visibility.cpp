#include "conformance/hip/answers.hpp"
#include "conformance/support/partner.hpp"

namespace understudy::conformance::hip {
namespace {

class visibility : public WithDevice {
  void SetUp() override {
    NEEDS(no_visibility_variables());
    WithDevice::SetUp();
  }
};

/// What a process with these variables sees, by our own ordinals: "1,0", or "none".
std::string seen_with(const Environment& variables) {
  std::string ordinals;
  for (const int device : devices_seen_with(variables)) {
    ordinals += (ordinals.empty() ? "" : ",") + as_text(device);
  }
  return ordinals.empty() ? "none" : ordinals;
}

TEST_F(visibility, CudaVariableChoosesDevices) {
  checks("CUDA_VISIBLE_DEVICES: the list ends at its first bad entry");
  answer("first", seen_with({{"CUDA_VISIBLE_DEVICES", "0"}}), "0");
  answer("negative", seen_with({{"CUDA_VISIBLE_DEVICES", "-1"}}), "none");
  answer("bad tail", seen_with({{"CUDA_VISIBLE_DEVICES", "0,999,1"}}), "0");
}

TEST_F(visibility, AmdVariablesHideDevices) {
  checks("HIP_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES: -1 leaves no device");
  answer("hip", seen_with({{"HIP_VISIBLE_DEVICES", "-1"}}), "none");
  answer("rocr", seen_with({{"ROCR_VISIBLE_DEVICES", "-1"}}), "none");
}

TEST_F(visibility, ListOrderIsDeviceOrder) {
  checks("the visibility variables renumber the devices; HIP's indexes what ROCR's leaves");
  NEEDS(two_devices());
  NEEDS(amd_runtime());
  answer("hip", seen_with({{"HIP_VISIBLE_DEVICES", "1,0"}}), "1,0");
  answer("rocr", seen_with({{"ROCR_VISIBLE_DEVICES", "1,0"}}), "1,0");
  answer("both", seen_with({{"ROCR_VISIBLE_DEVICES", "1,0"}, {"HIP_VISIBLE_DEVICES", "0"}}), "1");
  answer("hip over cuda", seen_with({{"HIP_VISIBLE_DEVICES", "1"}, {"CUDA_VISIBLE_DEVICES", "0"}}),
         "1");
}

TEST_F(visibility, DuplicateIsSkippedByHipAndEndsRocr) {
  checks("a repeated entry: HIP_VISIBLE_DEVICES goes on, ROCR_VISIBLE_DEVICES stops");
  NEEDS(two_devices());
  NEEDS(amd_runtime());
  answer("hip", seen_with({{"HIP_VISIBLE_DEVICES", "1,1,0"}}), "1,0");
  answer("rocr", seen_with({{"ROCR_VISIBLE_DEVICES", "1,1,0"}}), "1");
}

}  // namespace
}  // namespace understudy::conformance::hip
