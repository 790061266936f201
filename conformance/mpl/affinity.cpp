// What `mpiexec -gpus-per-proc` does: it lists the devices, joins some entries into a value for the
// visibility variable, and starts a rank with that. It never calls MPL_gpu_init.

#include "conformance/mpl/session.hpp"
#include "conformance/support/partner.hpp"

namespace understudy::conformance::mpl {
namespace {

using Devices = std::vector<int>;
using Entries = std::vector<std::string>;

class affinity : public testing::Test {
  void SetUp() override {
    NEEDS(a_device());
    NEEDS(no_visibility_variables());
  }
  void TearDown() override {
    if (!IsSkipped()) MPL_gpu_finalize();
  }
};

Entries device_list() {
  int count = -99;
  char** list = nullptr;
  MPL_OK(MPL_gpu_get_dev_list(&count, &list, false));
  if (count != device_count()) {
    cases::abandon("MPL_gpu_get_dev_list gave " + std::to_string(count) + " entries for " +
                   std::to_string(device_count()) + " devices");
  }
  return {list, list + count};
}

std::string value_for(Entries entries) {
  std::vector<char*> list;
  for (std::string& entry : entries) list.push_back(entry.data());
  char* value = nullptr;
  MPL_OK(MPL_gpu_dev_affinity_to_env(static_cast<int>(list.size()), list.data(), &value));
  if (value == nullptr) cases::abandon("MPL_gpu_dev_affinity_to_env gave no value");
  return value;
}

/// Our numbers for the devices that a rank gets with this value.
Devices devices_given_by(const std::string& value) {
  return devices_seen_with({{subject.affinity_variable, value}});
}

TEST_F(affinity, CountNeedsNoInit) {
  checks("MPL_gpu_get_dev_count: a launcher asks without MPL_gpu_init");
  int count = -99;
  int max_id = -99;
  int max_subdevice_id = -99;
  MPL_OK(MPL_gpu_get_dev_count(&count, &max_id, &max_subdevice_id));
  EXPECT_EQ(count, device_count());
  EXPECT_EQ(max_id, device_count() - 1);
  EXPECT_EQ(max_subdevice_id, 0);
}

TEST_F(affinity, CountBeginsAgainAfterFinalize) {
  checks("MPL_gpu_finalize, MPL_gpu_get_dev_count: the count starts the layer again, with its ids");
  EXPECT_EQ(Session().device_count, device_count());
  int count = -99;
  int highest = -99;
  MPL_OK(MPL_gpu_get_dev_count(&count, &highest, &highest));
  for (int id = 0; id < count; ++id) ASSERT_EQ(MPL_gpu_local_to_global_dev_id(id), id);
}

TEST_F(affinity, EachEntryGivesItsDevice) {
  checks("MPL_gpu_get_dev_list, MPL_gpu_dev_affinity_to_env: a rank gets the device of its entry");
  const Entries entries = device_list();
  for (const int device : sample_devices()) {
    EXPECT_EQ(devices_given_by(value_for({entries[device]})), Devices{device});
  }
}

TEST_F(affinity, SeveralEntriesGiveTheirDevicesInOrder) {
  checks(
      "MPL_gpu_dev_affinity_to_env: a rank gets all of its devices, and none of the last rank's");
  NEEDS(two_devices());
  const Entries entries = device_list();
  Devices backwards;
  for (int device = device_count() - 1; device >= 0; --device) backwards.push_back(device);
  EXPECT_EQ(devices_given_by(value_for({entries.rbegin(), entries.rend()})), backwards);
  EXPECT_EQ(devices_given_by(value_for({entries.front()})), Devices{0});
}

TEST_F(affinity, NoEntryGivesNoDevice) {
  checks("MPL_gpu_dev_affinity_to_env: a rank for which no device is left sees none");
  value_for(device_list());
  EXPECT_EQ(devices_given_by(value_for({})), Devices{});
}

const Role launches_one_rank("launches-one-rank", [](const Channel& to_case) {
  const Session session;
  to_case.send_text(value_for({device_list().front()}));
});

TEST_F(affinity, RanksStayInsideTheLaunchersMask) {
  checks("MPL_gpu_get_dev_list: a rank never gets a device that is hidden from its launcher");
  NEEDS(two_devices());
  const int allowed = device_count() - 1;
  Partner launcher(launches_one_rank, {{subject.affinity_variable, std::to_string(allowed)}});
  const std::string value = launcher.receive_text();
  launcher.finish();
  EXPECT_EQ(devices_given_by(value), Devices{allowed});
}

}  // namespace
}  // namespace understudy::conformance::mpl
