#include <algorithm>
#include <numeric>

#include "conformance/mpl/session.hpp"
#include "conformance/support/partner.hpp"

namespace understudy::conformance::mpl {
namespace {

using device_ids = WithGpu;
using Ids = std::vector<int>;

Ids global_ids(const Session& session) {
  Ids ids(session.device_count, -99);
  MPL_OK(get_global_ids(ids));
  return ids;
}

const Role reports_ids("reports-ids", [](const Channel& to_case) {
  const Session session;
  const Ids ids = global_ids(session);
  EXPECT_EQ(session.device_count, device_count());
  EXPECT_EQ(session.max_id, ids.empty() ? -1 : std::ranges::max(ids));
  to_case.send(session.device_count);
  for (int local = 0; local < session.device_count; ++local) {
    to_case.send(ids[local]);
    to_case.send_text(device_identity(local));
  }
});

/// In a process with these variables, each device's global id must be our own number for it.
void expect_true_ids(const Environment& variables) {
  std::string setting;
  for (const auto& [name, value] : variables) setting.append(name).append("='" + value + "' ");
  Partner partner(reports_ids, variables);
  const int count = partner.receive<int>();
  for (int local = 0; local < count; ++local) {
    const int global = partner.receive<int>();
    EXPECT_EQ(global, device_with(partner.receive_text())) << setting << "local id " << local;
  }
  partner.finish();
}

void expect_true_ids(const char* variable, std::initializer_list<std::string> lists) {
  for (const std::string& list : lists) expect_true_ids({{variable, list}});
}

constexpr const char* rocr = "ROCR_VISIBLE_DEVICES";
constexpr const char* hip = "HIP_VISIBLE_DEVICES";
constexpr const char* cuda = "CUDA_VISIBLE_DEVICES";

std::string last() { return std::to_string(device_count() - 1); }

class visibility : public testing::Test {
  void SetUp() override {
    NEEDS(a_device());
    NEEDS(no_visibility_variables());
  }
};

TEST_F(device_ids, HandlesAndLocalIdsConvertBothWays) {
  checks("MPL_gpu_get_dev_handle, MPL_gpu_get_dev_id: each undoes the other");
  for (int local = 0; local < device_count(); ++local) {
    EXPECT_EQ(local_id_of({.device = handle_of(local)}), local);
  }
}

TEST_F(device_ids, OutOfRangeAreRefused) {
  checks("errors are returned, never aborted on");
  NEEDS(device_handles());
  int result = 0;
  Ids too_few(device_count() - 1);
  EXPECT_TRUE(refused(get_handle(-1, &result)));
  EXPECT_TRUE(refused(get_handle(device_count(), &result)));
  EXPECT_TRUE(refused(get_local_id(MPL_GPU_DEVICE_INVALID, &result)));
  EXPECT_TRUE(refused(get_global_ids(too_few)));
}

TEST_F(device_ids, AreRefusedAfterFinalize) {
  checks("device ids need MPL_gpu_init");
  NEEDS(device_handles());
  session_.reset();
  Ids ids(device_count());
  EXPECT_TRUE(refused(get_global_ids(ids)));
}

TEST_F(visibility, GlobalIdsAreLocalOnesWhenNothingIsHidden) {
  checks("a global id is the device's number when no visibility variable is set");
  Ids expected(device_count());
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(global_ids(Session()), expected);
}

TEST_F(visibility, HipVariableRenumbers) {
  checks("HIP_VISIBLE_DEVICES: a subset, another order, and a bad tail");
  expect_true_ids(hip, {last(), last() + ",0", last() + ",x,0", "0,999"});
}

TEST_F(visibility, HipVariableSkipsRepeats) {
  checks("HIP_VISIBLE_DEVICES: a repeated entry takes no local id");
  expect_true_ids(hip, {"0,0," + last()});
}

TEST_F(visibility, CudaVariableRenumbers) {
  checks("CUDA_VISIBLE_DEVICES: stands in where HIP_VISIBLE_DEVICES is unset");
  expect_true_ids(cuda, {last(), last() + ",-1,0"});
  // CUDA does not start with a list that names a device twice.
  if (device_count() > 1) expect_true_ids(cuda, {last() + ",0"});
}

TEST_F(visibility, HipVariableWinsOverCudaVariable) {
  checks("CUDA_VISIBLE_DEVICES: ignored by ROCm where HIP_VISIBLE_DEVICES is set");
  expect_true_ids({{hip, last()}, {cuda, "0"}});
}

TEST_F(visibility, RocrVariableRenumbers) {
  checks("ROCR_VISIBLE_DEVICES, which Slurm sets: also with spaces, in hex, and with a repeat");
  expect_true_ids(rocr, {last(), " 1 , 0", "0x1,00", "1,1,0"});
}

TEST_F(visibility, HipVariableIndexesWhatRocrLeaves) {
  checks("ROCR_VISIBLE_DEVICES filters first");
  NEEDS(two_devices());
  expect_true_ids({{rocr, last() + ",0"}, {hip, "1,0"}});
  expect_true_ids({{rocr, last() + ",0"}, {cuda, "0"}});
}

TEST_F(visibility, HidingEveryDeviceIsNoError) {
  checks("MPL_gpu_init: an empty list, or -1, is a machine with no GPU");
  for (const char* variable : {rocr, hip, cuda}) expect_true_ids(variable, {"", "-1"});
}

TEST_F(visibility, DeviceNamedByUuidKeepsItsNumber) {
  checks("the visibility variables also take GPU-<uuid>");
  const std::string uuid = visibility_name(device_count() - 1);
  for (const char* variable : {rocr, hip, cuda}) expect_true_ids(variable, {uuid, uuid + ",0"});
}

}  // namespace
}  // namespace understudy::conformance::mpl
