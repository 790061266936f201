// Descriptors of the machine's devices.

#include "conformance/support/devices.hpp"

#include <hardware/descriptor.hpp>

#include "conformance/support/overrides.hpp"

namespace understudy::conformance::hardware {
namespace {

using namespace adapters::hardware;
using cases::checks;

void expect_describes(const Descriptor& descriptor, int device) {
  hipDeviceProp_t properties{};
  HIP_OK(hipGetDeviceProperties(&properties, device));
  SCOPED_TRACE("device " + std::to_string(device));
  EXPECT_EQ(descriptor.name, properties.name);
  EXPECT_TRUE(descriptor.architecture.name.starts_with(properties.gcnArchName));
  EXPECT_FALSE(descriptor.architecture.target.empty());
  EXPECT_GE(descriptor.compute_units, properties.multiProcessorCount);
  EXPECT_EQ(descriptor.direct_managed_access,
            device_attribute(hipDeviceAttributeDirectManagedMemAccessFromHost, device) != 0);
}

void expect_failure_of(std::string_view call, hipError_t status, const auto& attempt) {
  try {
    attempt();
    ADD_FAILURE() << "nothing was thrown when " << call << " failed";
  } catch (const HipError& error) {
    cases::subject_returned_error();
    EXPECT_EQ(error.status(), status);
    EXPECT_TRUE(std::string_view(error.what()).starts_with(std::string(call) + " "))
        << error.what();
  }
}

TEST(devices, EachIsDescribedWhicheverIsCurrent) {
  checks("the descriptor of a device by id is that device's, and the current one stays");
  NEEDS(a_device());
  for (const int device : sample_devices()) {
    const OnDevice elsewhere(other_device(device));
    expect_describes(describe_device(device), device);
    EXPECT_EQ(current_device(), other_device(device));
  }
}

TEST(devices, CurrentOneIsThatOfTheCallingThread) {
  checks("the descriptor of the current device follows hipSetDevice, thread by thread");
  NEEDS(a_device());
  const int last = device_count() - 1;
  const OnDevice chosen(last);
  expect_describes(describe_current_device(), last);
  on_another_thread([] { expect_describes(describe_current_device(), 0); });
}

TEST(devices, ArchitectureAgreesWithTheComputeCapability) {
  checks("the architecture is the one that the device reports by number");
  NEEDS(a_device());
  for (const int device : sample_devices()) {
    const Architecture architecture = describe_device(device).architecture;
    const int major = device_attribute(hipDeviceAttributeComputeCapabilityMajor, device);
    const int minor = device_attribute(hipDeviceAttributeComputeCapabilityMinor, device);
    if (architecture.isa) {
      EXPECT_EQ(architecture.isa->major, major);
      EXPECT_EQ(architecture.isa->minor, minor);
    } else {
      EXPECT_EQ(architecture.target, "sm_" + std::to_string(major * 10 + minor));
    }
  }
}

TEST(errors, MissingDeviceThrows) {
  checks("a HIP error becomes an exception that names the call");
  NEEDS(a_device());
  for (const int missing : {-1, device_count()}) {
    expect_failure_of("hipGetDeviceProperties", hipErrorInvalidDevice,
                      [&] { describe_device(missing); });
  }
}

TEST(errors, NoDeviceThrows) {
  checks("a HIP error becomes an exception that names the call");
  NEEDS(no_device());
  int device = 0;
  expect_failure_of("hipGetDevice", hipGetDevice(&device), describe_current_device);
}

/// Makes the runtime report a version, and attributes that the properties do not hold.
class gate : public testing::Test {
 protected:
  static constexpr int first_version = 50220730;
  static constexpr int physical_units = 9999;

  void SetUp() override {
    NEEDS(cases::simulator());
    NEEDS(a_device());
    HIP_OK(hipGetDeviceProperties(&properties_, 0));
    version_hook_ = after_call("hipRuntimeGetVersion", [this](const Arguments& arguments) {
      *arguments.get<int*>(0) = version_;
    });
    attribute_hook_ = after_call("hipDeviceGetAttribute", [this](const Arguments& arguments) {
      ++attribute_queries_;
      const bool is_count =
          arguments.get<hipDeviceAttribute_t>(1) == hipDeviceAttributePhysicalMultiProcessorCount;
      *arguments.get<int*>(0) = is_count ? physical_units : !direct_in_properties();
    });
  }

  [[nodiscard]] bool direct_in_properties() const {
    return properties_.directManagedMemAccessFromHost != 0;
  }

  hipDeviceProp_t properties_{};
  int version_ = first_version;
  int attribute_queries_ = 0;

 private:
  Hook version_hook_;
  Hook attribute_hook_;
};

TEST_F(gate, RuntimeAtItIsAskedForAttributes) {
  checks("from HIP 50220730 the physical unit count and managed access come from attributes");
  const Descriptor descriptor = describe_device(0);
  EXPECT_EQ(descriptor.compute_units, physical_units);
  EXPECT_NE(descriptor.direct_managed_access, direct_in_properties());
}

TEST_F(gate, RuntimeJustBelowItIsNotAsked) {
  checks("before HIP 50220730 both come from the properties");
  version_ = first_version - 1;
  const Descriptor descriptor = describe_device(0);
  EXPECT_EQ(descriptor.compute_units, properties_.multiProcessorCount);
  EXPECT_EQ(descriptor.direct_managed_access, direct_in_properties());
  EXPECT_EQ(attribute_queries_, 0);
}

TEST_F(gate, EveryCallBehindItIsNamedWhenItFails) {
  checks("a HIP error becomes an exception that names the call");
  const std::pair<const char*, int> calls[] = {{"hipGetDevice", 1},
                                               {"hipGetDeviceProperties", 1},
                                               {"hipRuntimeGetVersion", 1},
                                               {"hipDeviceGetAttribute", 1},
                                               {"hipDeviceGetAttribute", 2}};
  for (const auto& [call, nth] : calls) {
    const Hook failing = fail_call(call, hipErrorUnknown, nth);
    expect_failure_of(call, hipErrorUnknown, describe_current_device);
  }
}

}  // namespace
}  // namespace understudy::conformance::hardware
