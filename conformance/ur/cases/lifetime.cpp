#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t held_bytes = 64;

template <class Handle>
void expect_counted(Handle object, ur_result_t (*retain)(Handle), int query) {
  checks("Retain and release: each changes the reference count by one, from any thread");
  const auto count = [&] { return info<std::uint32_t>(object, query); };
  const auto another_reference = [&] {
    must_succeed(retain(object), "retaining it");
    return Owned<Handle>(object);
  };
  const std::uint32_t start = count();
  EXPECT_GE(start, 1U);
  Owned<Handle> second = another_reference();
  const std::string retainer = last_call_name();
  suspect({retainer});
  ASSERT_EQ(count(), start + 1);
  second.reset();
  const std::string releaser = last_call_name();
  suspect({releaser});
  ASSERT_EQ(count(), start);
  suspect({retainer, releaser});
  on_threads(4, [&](unsigned /*index*/) {
    for (int i = 0; i < 50; ++i) another_reference().reset();
  });
  EXPECT_EQ(count(), start);
}

TEST(lifetime, AdapterIsCounted) {
  expect_counted(adapter(), urAdapterRetain, UR_ADAPTER_INFO_REFERENCE_COUNT);
}

TEST(lifetime, ContextIsCounted) {
  expect_counted(make_context(outer_devices()).get(), urContextRetain,
                 UR_CONTEXT_INFO_REFERENCE_COUNT);
}

TEST(lifetime, QueueIsCounted) {
  expect_counted(Bench().queue.get(), urQueueRetain, UR_QUEUE_INFO_REFERENCE_COUNT);
}

TEST(lifetime, BufferIsCounted) {
  expect_counted(Bench().buffer(Bytes(held_bytes)).get(), urMemRetain, UR_MEM_INFO_REFERENCE_COUNT);
}

TEST(lifetime, CommandBufferIsCounted) {
  expect_counted<ur_exp_command_buffer_handle_t>(Recording(Bench()), urCommandBufferRetainExp,
                                                 UR_EXP_COMMAND_BUFFER_INFO_REFERENCE_COUNT);
}

TEST(lifetime, PoolIsCounted) {
  expect_counted(make_pool(Bench().context).get(), urUSMPoolRetain,
                 UR_USM_POOL_INFO_REFERENCE_COUNT);
}

TEST(lifetime, SamplerIsCounted) {
  expect_counted(make_sampler(Bench().context).get(), urSamplerRetain,
                 UR_SAMPLER_INFO_REFERENCE_COUNT);
}

// An image is a memory object, and is counted as a buffer is.
TEST(lifetime, ImageOfEachPrimaryFormatIsCounted) {
  const Bench bench;
  const auto references = info<std::uint32_t>(bench.context, UR_CONTEXT_INFO_REFERENCE_COUNT);
  for (const PixelFormat& format : primary_formats()) {
    const Image image(bench, {image_2d.type, image_2d.pixels, format}, 0, nullptr);
    EXPECT_EQ(info<ur_context_handle_t>(image, UR_MEM_INFO_CONTEXT), bench.context.get());
  }
  for (const ImageShape& shape : {image_1d, image_2d, image_3d}) {
    expect_counted<ur_mem_handle_t>(Image(bench, shape, 0, nullptr), urMemRetain,
                                    UR_MEM_INFO_REFERENCE_COUNT);
  }
  // A refusal must keep no reference either. This type has no room for a fourth channel.
  const ur_image_format_t format{UR_IMAGE_CHANNEL_ORDER_RGBA,
                                 UR_IMAGE_CHANNEL_TYPE_UNORM_SHORT_565};
  const ur_image_desc_t descriptor = image_2d.descriptor();
  Buffer refused;
  expect_result(
      urMemImageCreate(bench.context, UR_MEM_FLAG_READ_WRITE, &format, &descriptor, nullptr,
                       refused.out()),
      {UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT, UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR},
      "urMemImageCreate for RGBA in 5, 6 and 5 bits");
  EXPECT_EQ(info<std::uint32_t>(bench.context, UR_CONTEXT_INFO_REFERENCE_COUNT), references);
}

TEST(lifetime, EventIsCounted) {
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, held_bytes);
  const Event event = start_fill(bench.queue, memory, 1);
  bench.finish();
  expect_counted(event.get(), urEventRetain, UR_EVENT_INFO_REFERENCE_COUNT);
}

TEST(lifetime, ProgramIsCounted) {
  expect_counted(BuiltKernel(Bench(), "add").program.get(), urProgramRetain,
                 UR_PROGRAM_INFO_REFERENCE_COUNT);
}

TEST(lifetime, KernelIsCounted) {
  expect_counted(BuiltKernel(Bench(), "add").kernel.get(), urKernelRetain,
                 UR_KERNEL_INFO_REFERENCE_COUNT);
}

/// Makes objects and releases them in each order. Afterwards nothing may refer to the context.
void in_every_order(
    std::size_t count,
    const std::function<void(const Bench&, const std::vector<std::size_t>&)>& scenario) {
  checks("Release: objects can be released in any order, and then hold no reference");
  const Bench bench;
  const auto references = info<std::uint32_t>(bench.context, UR_CONTEXT_INFO_REFERENCE_COUNT);
  std::vector<std::size_t> order(count);
  for (std::size_t i = 0; i < count; ++i) order[i] = i;
  do {
    SCOPED_TRACE("in the order " + testing::PrintToString(order));
    scenario(bench, order);
  } while (std::next_permutation(order.begin(), order.end()));
  // Other runtimes may let go of an object a little later, on a thread of their own.
  if (!has_hip()) return;
  const auto left = info<std::uint32_t>(bench.context, UR_CONTEXT_INFO_REFERENCE_COUNT);
  if (left == references) return;
  // A queue that is kept keeps its context.
  cases::fail("something still refers to the context: it has " + std::to_string(left) +
                  " references, not " + std::to_string(references),
              queue_audit::keeper().value_or(cases::Blame{
                  .kind = "keeps-context", .title = "A reference to the context outlives {}"}));
}

void release_in(const std::vector<std::size_t>& order,
                const std::vector<std::function<void()>>& releases) {
  for (const std::size_t index : order) releases.at(index)();
}

TEST(lifetime, QueueEventAndMemoryGoInAnyOrder) {
  suspect({"urQueueRelease", "urEventRelease", "urUSMFree"});
  in_every_order(3, [](const Bench& bench, const std::vector<std::size_t>& order) {
    Queue queue = bench.another_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
    Memory memory = bench.memory(MemoryKind::device, held_bytes);
    Event event = start_fill(queue, memory, 1);
    release_in(order, {[&] { queue.reset(); }, [&] { memory.reset(); }, [&] { event.reset(); }});
  });
}

TEST(lifetime, BuffersAndTheirWriterGoInAnyOrder) {
  suspect({"urMemRelease", "urMemBufferPartition"});
  in_every_order(4, [](const Bench& bench, const std::vector<std::size_t>& order) {
    static constexpr std::uint8_t value = 1;
    Queue queue = bench.another_queue();
    Buffer parent = make_buffer(bench.context, 2 * held_bytes);
    Buffer part = make_sub_buffer(parent, 0, held_bytes);
    Event event;
    MUST(urEnqueueMemBufferFill(queue, part, &value, 1, 0, held_bytes, 0, nullptr, event.out()));
    release_in(order, {[&] { queue.reset(); }, [&] { parent.reset(); }, [&] { part.reset(); },
                       [&] { event.reset(); }});
  });
}

TEST(lifetime, ProgramKernelAndLaunchGoInAnyOrder) {
  suspect({"urProgramRelease", "urKernelRelease"});
  in_every_order(3, [](const Bench& bench, const std::vector<std::size_t>& order) {
    const Memory memory = bench.memory(MemoryKind::device, Bytes(held_bytes));
    BuiltKernel add(bench, "add");
    Event event = launch_add(bench.queue, add, pointer_argument(memory.at()), held_bytes, 1);
    release_in(order,
               {[&] { add.program.reset(); }, [&] { add.kernel.reset(); }, [&] { event.reset(); }});
    expect_bytes(bench.content(memory), Bytes(held_bytes, 1));
  });
}

TEST(lifetime, KernelOutlivesTheReferenceToItsProgram) {
  checks("urProgramRelease: the program is destroyed only when nothing refers to it");
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, Bytes(held_bytes));
  BuiltKernel add(bench, "add");
  add.program.reset();
  wait_for(launch_add(bench.queue, add, pointer_argument(memory.at()), held_bytes, 1));
  expect_bytes(bench.content(memory), Bytes(held_bytes, 1));
}

TEST(lifetime, QueueAndBufferOutliveTheReferenceToTheirContext) {
  checks("urContextRelease: gives up one reference, and the context's objects stay usable");
  Bench bench;
  const Buffer buffer = bench.buffer(noise(held_bytes, 1));
  bench.context.reset();
  expect_bytes(bench.content(buffer, held_bytes), noise(held_bytes, 1));
}

TEST(lifetime, BufferOutlivesTheQueueThatWroteIt) {
  checks("urQueueRelease: what the queue's commands did stays done");
  const Bench bench(outer_devices(), last_device());
  const Buffer buffer = make_buffer(bench.context, held_bytes);
  write(make_queue(bench.context, first_device()), buffer, noise(held_bytes, 1));
  expect_bytes(bench.content(buffer, held_bytes), noise(held_bytes, 1));
}

}  // namespace
}  // namespace understudy::conformance::ur
