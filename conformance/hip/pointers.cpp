#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

using pointers = WithDevice;

hipPointerAttribute_t attributes_of(const void* pointer) {
  hipPointerAttribute_t attributes{};
  HIP_OK(hipPointerGetAttributes(&attributes, pointer));
  return attributes;
}

std::string type_on_amd(Memory kind) {
  if (kind == Memory::device) return "device";
  return kind == Memory::managed && release() >= Release{5, 7} ? "managed" : "host";
}

/// ROCm 6 began to describe memory that it does not know, which 5 refuses.
void expect_unknown(const std::string& key, const void* pointer) {
  hipPointerAttribute_t attributes{};
  const hipError_t status = hipPointerGetAttributes(&attributes, pointer);
  answer(key, status, since({6, 0}, hipSuccess, hipErrorInvalidValue));
  if (status == hipSuccess) {
    EXPECT_TRUE(!attributes.devicePointer && !attributes.hostPointer) << key;
    EXPECT_EQ(attributes.device, hipInvalidDeviceId) << key;
  }
}

/// Attributes differ in width, by platform too. The rest of the word stays zero.
std::uint64_t single_attribute(hipPointer_attribute attribute, const void* pointer) {
  std::uint64_t value = 0;
  HIP_OK(hipPointerGetAttribute(&value, attribute, const_cast<void*>(pointer)));
  return value;
}

TEST_F(pointers, ReportTheirKind) {
  checks("hipPointerGetAttributes: the type, and the addresses for the host and the device");
  for (const Memory kind : known_kinds()) {
    const Buffer buffer(kind);
    const hipPointerAttribute_t found = attributes_of(buffer.data());
    const std::string name = to_text(kind);
    answer(name + " type", memory_type_name(found), type_on_amd(kind));
    answer(name + " isManaged", found.isManaged != 0, kind == Memory::managed);
    answer(name + " has a device address", found.devicePointer != nullptr, true);
    answer(name + " has a host address", found.hostPointer != nullptr, kind != Memory::device);
  }
}

TEST_F(pointers, KeepTheirOffset) {
  checks("hipPointerGetAttributes: the addresses are those of the byte asked about");
  for (const Memory kind : known_kinds()) {
    const Buffer buffer(kind);
    std::uint8_t* last = buffer.data() + odd_size - 1;
    const hipPointerAttribute_t found = attributes_of(last);
    answer(to_text(kind) + " type", memory_type_name(found), type_on_amd(kind));
    EXPECT_EQ(kind == Memory::device ? found.devicePointer : found.hostPointer, last)
        << to_text(kind);
  }
}

TEST_F(pointers, ReportTheirOwnerWhateverIsCurrent) {
  checks("hipPointerGetAttributes: `device` was current when the memory was made");
  for (const Memory kind : known_kinds()) {
    for (const int device : sample_devices()) {
      const Buffer buffer = Buffer::on_device(device, kind, Bytes(odd_size));
      const OnDevice elsewhere(other_device(device));
      EXPECT_EQ(owning_device(buffer.data()), device) << to_text(kind);
      on_another_thread([&] { EXPECT_EQ(owning_device(buffer.data()), device) << to_text(kind); });
    }
  }
}

TEST_F(pointers, PageableMemoryIsUnknown) {
  checks("hipPointerGetAttributes: unregistered from ROCm 6, hipErrorInvalidValue before");
  const int on_stack = 0;
  expect_unknown("heap", Buffer(Memory::pageable).data());
  expect_unknown("stack", &on_stack);
}

TEST_F(pointers, EndWithTheirAllocation) {
  checks("hipPointerGetAttributes: one past the end is not part of the allocation");
  const Buffer buffer(Memory::device);
  expect_unknown("one past the end", buffer.data() + odd_size);
}

TEST_F(pointers, AreUnknownOnceFreed) {
  checks("hipPointerGetAttributes: asking about freed memory is legal");
  Buffer buffer(Memory::device);
  HIP_OK(buffer.release());
  expect_unknown("freed", buffer.data());
}

TEST_F(pointers, NullIsRefusedBeforeRocm7) {
  checks("hipPointerGetAttributes: from ROCm 7 null is described like pageable memory");
  hipPointerAttribute_t attributes{};
  answer("null", hipPointerGetAttributes(&attributes, nullptr),
         since({7, 0}, hipSuccess, hipErrorInvalidValue));
}

TEST_F(pointers, RangeIsTheWholeAllocation) {
  checks("hipMemGetAddressRange: the base and size, from any byte inside");
  const Buffer buffer = Buffer::on_device(device_count() - 1, Memory::device, Bytes(odd_size));
  for (const std::size_t offset : {std::size_t{0}, odd_size / 2, odd_size - 1}) {
    hipDeviceptr_t base{};
    std::size_t size_bytes = 0;
    HIP_OK(hipMemGetAddressRange(&base, &size_bytes, buffer.data() + offset));
    EXPECT_EQ(base, buffer.data());
    answer("size from byte " + std::to_string(offset), size_bytes, odd_size);
  }
}

TEST_F(pointers, PageableMemoryHasNoRange) {
  checks("hipMemGetAddressRange: hipErrorNotFound for memory that the runtime does not know");
  const Buffer buffer(Memory::pageable);
  hipDeviceptr_t base{};
  std::size_t size_bytes = 0;
  answer("status", hipMemGetAddressRange(&base, &size_bytes, buffer.data()),
         since({5, 3}, hipErrorNotFound, hipErrorInvalidDevicePointer));
}

TEST_F(pointers, SingleAttributesDescribeTheAllocation) {
  checks("hipPointerGetAttribute: owner, start, size and whether it is managed");
  const int owner = device_count() - 1;
  const Buffer buffer = Buffer::on_device(owner, Memory::device, Bytes(odd_size));
  const std::uint8_t* inside = buffer.data() + 100;
  answer("owner", single_attribute(HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, inside), owner);
  answer("size", single_attribute(HIP_POINTER_ATTRIBUTE_RANGE_SIZE, inside), odd_size);
  answer("managed", single_attribute(HIP_POINTER_ATTRIBUTE_IS_MANAGED, inside), 0);
  EXPECT_EQ(single_attribute(HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, inside),
            reinterpret_cast<std::uintptr_t>(buffer.data()));
}

TEST_F(pointers, RangeSizeIsFourBytesWide) {
  checks("hipPointerGetAttribute: ROCm writes 32 bits of RANGE_SIZE, and callers rely on it");
  const Buffer buffer(Memory::device);
  std::uint32_t words[2] = {0, 0xffffffff};
  HIP_OK(hipPointerGetAttribute(words, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, buffer.data()));
  answer("bytes written", words[1] == 0xffffffff ? 4 : 8, 4);
}

TEST_F(pointers, BufferIdIsNeverReused) {
  checks("hipPointerGetAttribute: BUFFER_ID tells a new allocation from one at the same address");
  const auto id_of_new_buffer = [] {
    const Buffer buffer(Memory::device);
    const std::uint64_t id = single_attribute(HIP_POINTER_ATTRIBUTE_BUFFER_ID, buffer.data());
    EXPECT_EQ(single_attribute(HIP_POINTER_ATTRIBUTE_BUFFER_ID, buffer.data() + 1), id);
    return id;
  };
  const std::uint64_t first = id_of_new_buffer();
  EXPECT_NE(id_of_new_buffer(), first);
}

TEST_F(pointers, SingleAttributesRefuseWhatIsNotThere) {
  checks("hipPointerGetAttribute: hipErrorInvalidValue for pageable memory or a missing address");
  const Buffer pageable(Memory::pageable);
  const Buffer on_device(Memory::device);
  std::uint64_t value = 0;
  answer("pageable",
         hipPointerGetAttribute(&value, HIP_POINTER_ATTRIBUTE_BUFFER_ID, pageable.data()),
         hipErrorInvalidValue);
  answer("host address of device memory",
         hipPointerGetAttribute(&value, HIP_POINTER_ATTRIBUTE_HOST_POINTER, on_device.data()),
         hipErrorInvalidValue);
}

}  // namespace
}  // namespace understudy::conformance::hip
