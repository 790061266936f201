#include <gmock/gmock.h>

#include <hardware/descriptor.hpp>
#include <understudy/call_log.hpp>

namespace {

TEST(HeaderGate, DecidesWhetherANewRuntimeIsAskedForAttributes) {
  const understudy::CallLog log;
  EXPECT_EQ(understudy::adapters::hardware::describe_device(0).compute_units, 104);

  std::vector<std::string> calls;
  for (const auto& call : log.calls()) calls.push_back(call.name);
  std::vector<std::string> expected{"hipGetDeviceProperties"};
  if (HIP_VERSION == 50220730) {
    expected.insert(expected.end(),
                    {"hipRuntimeGetVersion", "hipDeviceGetAttribute", "hipDeviceGetAttribute"});
  }
  EXPECT_EQ(calls, expected);
}

}  // namespace
