// The address under which devices reach registered memory.

#include "tests/mocks/machine/machine.hpp"

namespace {

class Registration : public OnMachine {
 protected:
  void TearDown() override {
    EXPECT_OK(hipHostUnregister(host));
    stop();
  }

  /// Returns the device's address.
  std::uint8_t* register_on(const std::string& name) {
    start(name);
    void* mapped = nullptr;
    EXPECT_OK(hipHostRegister(host, size, hipHostRegisterMapped));
    EXPECT_OK(hipHostGetDevicePointer(&mapped, host, 0));
    return static_cast<std::uint8_t*>(mapped);
  }

  void store_from_a_kernel(std::uint8_t* address) {
    launch(nullptr, [=](understudy::KernelLaunch& kernel) {
      for (std::uint8_t& byte : kernel.write(address, 1)) byte = 7;
    });
    EXPECT_OK(hipDeviceSynchronize());
  }

  Bytes own = Bytes(size);
  std::uint8_t* host = own.data();
};

TEST_F(Registration, HasASecondAddressForTheSameBytes) {
  std::uint8_t* mapped = register_on("pair");
  EXPECT_NE(mapped, host);
  EXPECT_OK(hipMemset(mapped + 1, 5, size - 1));
  store_from_a_kernel(mapped + 2);
  EXPECT_EQ(Bytes(host, host + 4), (Bytes{0, 5, 7, 5}));
  for (const std::uint8_t* either : {host + 9, mapped + 9}) {
    EXPECT_EQ(attributes_of(either).hostPointer, host + 9);
    EXPECT_EQ(attributes_of(either).devicePointer, mapped + 9);
  }
  EXPECT_EQ(hipMemset(mapped + 1, 0, size), hipErrorInvalidValue);
  EXPECT_EQ(take_rules(), Rules{"out-of-bounds"});
}

TEST_F(Registration, ItsTwoAddressesRace) {
  std::uint8_t* mapped = register_on("pair");
  EXPECT_OK(hipMemsetAsync(host, 1, 8, stream()));
  EXPECT_OK(hipMemsetAsync(mapped + 8, 2, 8, stream()));
  EXPECT_EQ(take_rules(), Rules{});
  EXPECT_OK(hipMemsetAsync(mapped, 2, 1, stream()));
  EXPECT_EQ(take_rules(), Rules{"race"});
}

TEST_F(Registration, AKernelCannotUseTheHostsAddress) {
  register_on("pair");
  store_from_a_kernel(host);
  EXPECT_EQ(take_rules(), Rules{"out-of-bounds"});
}

TEST_F(Registration, HasOneAddressWhereTheDeviceSaysSo) {
  EXPECT_EQ(register_on("mi300a-node"), host);
  EXPECT_EQ(attributes_of(host).devicePointer, host);
}

TEST_F(Registration, HasASizeButNoBase) {
  register_on("pair");
  void* base = host;
  std::size_t length = 0;
  EXPECT_OK(hipMemGetAddressRange(&base, &length, host));
  EXPECT_EQ(base, nullptr);
  EXPECT_EQ(length, size);
}

using RegistrationOfPinnedMemory = OnMachine;

TEST_F(RegistrationOfPinnedMemory, CanBeUndoneExceptAtItsStart) {
  std::uint8_t* memory = pinned();
  EXPECT_OK(hipHostRegister(memory + 8, 8, 0));
  EXPECT_OK(hipHostUnregister(memory + 8));
  EXPECT_OK(hipHostRegister(memory, size, 0));
  EXPECT_EQ(hipHostUnregister(memory), hipErrorHostMemoryNotRegistered);
  EXPECT_EQ(take_rules(), Rules{"bad-free"});
}

}  // namespace
