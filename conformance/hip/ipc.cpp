#include "conformance/hip/answers.hpp"
#include "conformance/support/partner.hpp"

namespace understudy::conformance::hip {
namespace {

using ipc = WithDevice;

hipIpcMemHandle_t handle_of(void* memory) {
  hipIpcMemHandle_t handle{};
  HIP_OK(hipIpcGetMemHandle(&handle, memory));
  return handle;
}

hipError_t open_handle(void** mapped, const hipIpcMemHandle_t& handle) {
  return hipIpcOpenMemHandle(mapped, handle, hipIpcMemLazyEnablePeerAccess);
}

const Role swaps_bytes("swaps-bytes", [](const Channel& to_case) {
  void* mapped = nullptr;
  HIP_OK(open_handle(&mapped, to_case.receive<hipIpcMemHandle_t>()));
  EXPECT_TRUE(same_bytes(read_bytes(mapped, odd_size), pattern(odd_size, 1)));
  write_bytes(mapped, pattern(odd_size, 2));
  HIP_OK(hipIpcCloseMemHandle(mapped));
});

TEST_F(ipc, BothProcessesSeeTheSameBytes) {
  checks("hipIpcOpenMemHandle: maps the exporter's memory, not a copy");
  const Buffer buffer(Memory::device, pattern(odd_size, 1));
  Partner partner(swaps_bytes);
  partner.send(handle_of(buffer.data()));
  partner.finish();
  EXPECT_TRUE(same_bytes(buffer.read(), pattern(odd_size, 2)));
}

const Role reads_first_byte("reads-first-byte", [](const Channel& to_case) {
  void* mapped = nullptr;
  HIP_OK(open_handle(&mapped, to_case.receive<hipIpcMemHandle_t>()));
  to_case.send(read_bytes(mapped, 1).front());
  HIP_OK(hipIpcCloseMemHandle(mapped));
});

TEST_F(ipc, InteriorHandleOpensAtTheBase) {
  checks("hipIpcOpenMemHandle: gives the allocation's base, whichever byte was exported");
  Bytes content(odd_size, 0);
  content[100] = 100;
  const Buffer buffer(Memory::device, content);
  Partner partner(reads_first_byte);
  partner.send(handle_of(buffer.data() + 100));
  answer("opens at byte", int{partner.receive<std::uint8_t>()}, 0);
  partner.finish();
}

const Role opens_twice("opens-twice", [](const Channel& to_case) {
  const auto handle = to_case.receive<hipIpcMemHandle_t>();
  void* first = nullptr;
  void* second = nullptr;
  HIP_OK(open_handle(&first, handle));
  HIP_OK(open_handle(&second, handle));
  to_case.send(first == second);
  HIP_OK(hipIpcCloseMemHandle(first));
  EXPECT_TRUE(same_bytes(read_bytes(second, odd_size), pattern(odd_size)));
  HIP_OK(hipIpcCloseMemHandle(second));
  to_case.send(is_live(second));
});

TEST_F(ipc, OpensAreCounted) {
  checks("hipIpcCloseMemHandle: the mapping goes with the last close");
  const Buffer buffer(Memory::device, pattern(odd_size));
  Partner partner(opens_twice);
  partner.send(handle_of(buffer.data()));
  answer("same address", partner.receive<bool>(), true);
  answer("live after both closes", partner.receive<bool>(), false);
  partner.finish();
}

TEST_F(ipc, ExporterCannotOpenItsOwnHandle) {
  checks("hipIpcOpenMemHandle: in the exporting process it is hipErrorInvalidContext");
  const Buffer buffer(Memory::device);
  void* mapped = nullptr;
  answer("status", open_handle(&mapped, handle_of(buffer.data())), hipErrorInvalidContext);
}

TEST_F(ipc, NewAllocationGetsANewHandle) {
  checks("hipIpcGetMemHandle: a reused address gets another handle");
  const hipIpcMemHandle_t first = handle_of(Buffer(Memory::device).data());
  const hipIpcMemHandle_t second = handle_of(Buffer(Memory::device).data());
  EXPECT_NE(std::string_view(first.reserved, sizeof first),
            std::string_view(second.reserved, sizeof second));
}

TEST_F(ipc, RefusesBadArguments) {
  checks("IPC calls: only device memory has a handle, and an empty one opens nothing");
  const Buffer pageable(Memory::pageable);
  hipIpcMemHandle_t handle{};
  void* mapped = nullptr;
  answer("open an empty handle", open_handle(&mapped, handle), hipErrorInvalidValue);
  answer("handle of null", hipIpcGetMemHandle(&handle, nullptr), hipErrorInvalidValue);
  answer("handle of pageable", hipIpcGetMemHandle(&handle, pageable.data()), hipErrorInvalidValue);
  answer("close null", hipIpcCloseMemHandle(nullptr), hipErrorInvalidValue);
}

const Role records_event("records-event", [](const Channel& to_case) {
  OwnedEvent event;
  void* mapped = nullptr;
  HIP_OK(open_handle(&mapped, to_case.receive<hipIpcMemHandle_t>()));
  HIP_OK(hipIpcOpenEventHandle(event.out(), to_case.receive<hipIpcEventHandle_t>()));
  const Stream stream;
  HIP_OK(hipMemsetAsync(mapped, 0x5a, odd_size, stream));
  HIP_OK(hipEventRecord(event, stream));
  to_case.send_text("recorded");
  EXPECT_EQ(to_case.receive_text(), "seen");
  HIP_OK(hipStreamSynchronize(stream));
  HIP_OK(hipIpcCloseMemHandle(mapped));
});

TEST_F(ipc, EventOrdersTwoProcesses) {
  checks("hipIpcOpenEventHandle: one process waits for the other's record");
  const Buffer buffer(Memory::device);
  const Event event(hipEventInterprocess | hipEventDisableTiming);
  hipIpcEventHandle_t event_handle{};
  HIP_OK(hipIpcGetEventHandle(&event_handle, event));
  Partner partner(records_event);
  partner.send(handle_of(buffer.data()));
  partner.send(event_handle);
  ASSERT_EQ(partner.receive_text(), "recorded");
  HIP_OK(hipEventSynchronize(event));
  EXPECT_TRUE(same_bytes(buffer.read(), Bytes(odd_size, 0x5a)));
  partner.send_text("seen");
  partner.finish();
}

}  // namespace
}  // namespace understudy::conformance::hip
