#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

using ur_facts::Kind;
using ur_facts::Query;
using Check = void (*)(const InfoSource&);

constexpr std::uint8_t untouched = 0xCD;
constexpr std::size_t guard_bytes = 32;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool follows_the_common_pattern(const Query& query) {
  return !query.deprecated && query.element_size != 0 &&
         !is_one_of(query.name, {
                                    "UR_QUEUE_INFO_SIZE",            // for device queues only
                                    "UR_QUEUE_INFO_DEVICE_DEFAULT",  // likewise
                                    "UR_PROGRAM_INFO_BINARIES",      // its buffer is an input
                                    "UR_PROGRAM_INFO_IL",            // text without an end mark
                                });
}

/// Visits each query that the adapter answers, with the size that it states.
void for_each_answer(const InfoSource& source,
                     const std::function<void(const Query&, std::size_t size)>& visit) {
  std::size_t answered = 0;
  for (const Query& query : source.queries) {
    std::size_t size = 0;
    if (!follows_the_common_pattern(query)) continue;
    if (source.ask(query.value, 0, nullptr, &size) != UR_RESULT_SUCCESS || size == 0) continue;
    visit(query, size);
    ++answered;
  }
  if (answered == 0) skip_case(std::string("needs a query that ") + source.function + " answers");
}

std::string call_name(const InfoSource& source, const Query& query) {
  return std::string(source.function) + " for " + query.name;
}

void expect_size_of_its_type(const Query& query, std::size_t size) {
  if (query.is_array && query.fixed_count == 0) {
    EXPECT_EQ(size % query.element_size, 0U) << query.name << " is an array of " << query.type;
    EXPECT_TRUE(size > 0 || query.kind != Kind::character) << query.name << " lacks its end mark";
  } else {
    EXPECT_EQ(size, query.element_size * std::max<std::size_t>(query.fixed_count, 1))
        << query.name << " is of type " << query.type;
  }
}

void states_each_size(const InfoSource& source) {
  checks(
      "Object queries: each has the size of its type; an optional one may be "
      "UNSUPPORTED_ENUMERATION");
  for (const Query& query : source.queries) {
    if (!follows_the_common_pattern(query)) continue;
    std::size_t size = SIZE_MAX;
    const ur_result_t result = source.ask(query.value, 0, nullptr, &size);
    if (result == UR_RESULT_SUCCESS) {
      expect_size_of_its_type(query, size);
    } else if (is_optional(query)) {
      expect_result(result, {UR_RESULT_SUCCESS, UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION},
                    call_name(source, query));
    } else {
      should_succeed(result, call_name(source, query));
    }
  }
}

void expect_legal_word(const Query& query, std::uint32_t word) {
  if (query.kind == Kind::enumeration) {
    EXPECT_TRUE(std::find(query.values.begin(), query.values.end(), word) != query.values.end())
        << query.name << " is " << word << ", which is no " << query.type;
  } else if (query.kind == Kind::flags) {
    for (const std::uint32_t bit : query.values) word &= ~bit;
    EXPECT_EQ(word, 0U) << query.name << " has bits that are no " << query.type;
  }
}

void expect_legal_value(const Query& query, const Bytes& value) {
  if (query.kind == Kind::character) {
    EXPECT_EQ(value.back(), 0) << query.name << " is not null-terminated";
  } else if (std::string_view(query.type) == "ur_bool_t") {
    EXPECT_LE(value.front(), 1) << query.name << " is neither true nor false";
  } else if (query.element_size == sizeof(std::uint32_t)) {
    for (std::size_t offset = 0; offset + 4 <= value.size(); offset += 4) {
      std::uint32_t word = 0;
      std::memcpy(&word, &value[offset], sizeof word);
      expect_legal_word(query, word);
    }
  }
}

void fills_an_exact_buffer(const InfoSource& source) {
  checks("Object queries: a buffer of the stated size receives a value of the query's type");
  for_each_answer(source, [&](const Query& query, std::size_t size) {
    Bytes buffer(size + guard_bytes, untouched);
    std::size_t written = 0;
    const ur_result_t result = source.ask(query.value, size, buffer.data(), &written);
    should_succeed(result, call_name(source, query));
    if (result != UR_RESULT_SUCCESS) return;
    EXPECT_EQ(written, size) << query.name;
    EXPECT_TRUE(slice(buffer, size, guard_bytes) == Bytes(guard_bytes, untouched))
        << query.name << " wrote past the buffer";
    buffer.resize(size);
    EXPECT_TRUE(size < 4 || buffer != Bytes(size, untouched)) << query.name << " wrote nothing";
    expect_legal_value(query, buffer);
  });
}

void refuses_a_small_buffer(const InfoSource& source) {
  checks("Object queries: too small a buffer gives INVALID_SIZE and is not used");
  const bool code_is_open =
      is_one_of(source.function, {"urUSMGetMemAllocInfo", "urEventGetProfilingInfo",
                                  "urKernelGetGroupInfo", "urKernelGetSubGroupInfo"});
  for_each_answer(source, [&](const Query& query, std::size_t size) {
    if (size == 1) return;  // the loader's validation layer refuses a size of 0
    Bytes buffer(size + guard_bytes, untouched);
    const ur_result_t result = source.ask(query.value, size - 1, buffer.data(), nullptr);
    if (code_is_open) {
      expect_refused(result, call_name(source, query));
    } else {
      expect_result(result, {UR_RESULT_ERROR_INVALID_SIZE}, call_name(source, query));
    }
    EXPECT_TRUE(buffer == Bytes(buffer.size(), untouched)) << query.name << " used the buffer";
  });
}

void of_peers(Check check) {
  const auto [from, to] = linked_pair();
  check(peer_info(from, to));
}

void of_an_allocation(Check check) {
  const Bench bench;
  const Pool pool = feature(bench.device, UR_DEVICE_INFO_USM_POOL_SUPPORT).met
                        ? make_pool(bench.context)
                        : Pool();
  const Memory memory(bench.context, bench.device, {MemoryKind::device, 256, pool});
  check(allocation_info(bench.context, memory.at()));
}

void of_a_command(Check check, InfoSource (*source)(ur_event_handle_t)) {
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, 64);
  const Queue queue = bench.another_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
  const Event event = start_fill(queue, memory, 1);
  wait_for(event);
  check(source(event));
}

void of_a_kernel(Check check, InfoSource (*source)(const BuiltKernel&)) {
  const Bench bench;
  check(source(BuiltKernel(bench, "add")));
}

void add_object(const std::string& object, void (*visit)(Check)) {
  add_case("info", "StatesEachSize/" + object, [=] { visit(states_each_size); });
  add_case("info", "FillsAnExactBuffer/" + object, [=] { visit(fills_an_exact_buffer); });
  add_case("info", "RefusesASmallBuffer/" + object, [=] { visit(refuses_a_small_buffer); });
}

const bool objects_added = [] {
  add_object("Adapter", [](Check check) { check(info_source(adapter())); });
  add_object("Platform", [](Check check) { check(info_source(platform())); });
  add_object("Device", [](Check check) { check(info_source(last_device())); });
  add_object("Context", [](Check check) { check(info_source(make_context(outer_devices()))); });
  add_object("Peers", of_peers);
  add_object("Allocation", of_an_allocation);
  add_object("Pool", [](Check check) { check(info_source(make_pool(Bench().context))); });
  add_object("Queue", [](Check check) { check(info_source(Bench().queue)); });
  add_object("Event", [](Check check) { of_a_command(check, info_source); });
  add_object("Profiling", [](Check check) { of_a_command(check, profiling_info); });
  add_object("Buffer", [](Check check) { check(info_source(make_buffer(Bench().context, 100))); });
  add_object("Image", [](Check check) {
    check(image_info(Image(Bench(), image_3d, Bytes(image_3d.size_bytes()))));
  });
  add_object("Sampler", [](Check check) { check(info_source(make_sampler(Bench().context))); });
  add_object("CommandBuffer", [](Check check) { check(info_source(Recording(Bench()))); });
  add_object("Program", [](Check check) {
    of_a_kernel(check, [](const BuiltKernel& built) { return info_source(built.program); });
  });
  add_object("Build", [](Check check) {
    of_a_kernel(check,
                [](const BuiltKernel& built) { return build_info(built.program, last_device()); });
  });
  add_object("Kernel", [](Check check) {
    of_a_kernel(check, [](const BuiltKernel& built) { return info_source(built.kernel); });
  });
  add_object("WorkGroup", [](Check check) {
    of_a_kernel(check, [](const BuiltKernel& built) { return group_info(built, last_device()); });
  });
  add_object("SubGroup", [](Check check) {
    of_a_kernel(check,
                [](const BuiltKernel& built) { return sub_group_info(built, last_device()); });
  });
  return true;
}();

}  // namespace
}  // namespace understudy::conformance::ur
