#include "conformance/ur/support/families.hpp"

#include <exception>
#include <latch>
#include <thread>

namespace understudy::conformance::ur {
namespace {

class FunctionCase : public testing::Test {
 public:
  explicit FunctionCase(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

using SettingBody = void (*)(const Setting&);

void alone(SettingBody body) { body({{first_device()}, first_device(), nullptr}); }

void other_current(SettingBody body) {
  NEEDS(devices(2));
  body({outer_devices(), first_device(), last_device()});
}

// A new thread starts on device 0, whatever the thread that made the objects had chosen.
void second_thread(SettingBody body) {
  const Setting setting(outer_devices(), last_device(), nullptr);
  on_second_thread([&] { body(setting); });
}

void subset(SettingBody body) {
  NEEDS(devices(2));
  body({{last_device()}, last_device(), first_device()});
}

void reversed(SettingBody body) {
  NEEDS(devices(2));
  body({{last_device(), first_device()}, last_device(), first_device()});
}

}  // namespace

void add_case(const char* area, const std::string& name, std::function<void()> body, Where where) {
  // As a plain testing::Test, it can share its area with cases that TEST defines.
  testing::RegisterTest(
      area, name.c_str(), nullptr, nullptr, where.file_name(), static_cast<int>(where.line()),
      [body = std::move(body)]() -> testing::Test* { return new FunctionCase(body); });
}

Setting::Setting(const Devices& context_devices, Device chosen, Device current)
    : Bench(context_devices, chosen), current_(current) {}

void Setting::distract() const {
  if (current_ != nullptr && has_hip()) hip().make_current(ordinal_of(current_));
}

void Setting::expect_placed(const void* memory, MemoryKind kind, Where where) const {
  if (!has_hip()) return;
  const testing::ScopedTrace trace(where.file_name(), static_cast<int>(where.line()), "HIP's view");
  const PointerFacts facts = hip().pointer_facts(memory);
  EXPECT_STREQ(name_of(facts.kind), name_of(kind));
  if (kind == MemoryKind::device && facts.ordinal != ordinal_of(device)) {
    fail_for_the_wrong_device(facts.ordinal, ordinal_of(device), where);
  }
}

void fail_for_the_wrong_device(int owner, int wanted, Where where) {
  cases::fail(
      "the memory is on device " + std::to_string(owner) + ", but device " +
          std::to_string(wanted) + " was asked for",
      {.kind = "placement", .title = "{} gives memory of another device", .is_of_claim = true},
      where);
}

bool add_in_each_setting(const char* area, const char* claim, SettingBody body, Where where) {
  const auto add = [&](const char* variant, void (*run)(SettingBody)) {
    add_case(area, std::string(claim) + "/" + variant, [=] { run(body); }, where);
  };
  add("Alone", alone);
  add("OtherCurrent", other_current);
  add("SecondThread", second_thread);
  add("Subset", subset);
  add("Reversed", reversed);
  return true;
}

bool add_for_each_usm_kind(const char* area, const char* claim, void (*body)(MemoryKind),
                           Where where) {
  for (const MemoryKind kind : {MemoryKind::host, MemoryKind::device, MemoryKind::shared}) {
    const auto run = [=] {
      NEEDS((Need{supports(last_device(), kind), std::string(name_of(kind)) + " USM"}));
      body(kind);
    };
    add_case(area, std::string(claim) + "/" + name_of(kind), run, where);
  }
  return true;
}

bool add_for_each_queue_order(const char* area, const char* claim, void (*body)(ur_queue_flags_t),
                              Where where) {
  add_case(area, std::string(claim) + "/InOrder", [=] { body(in_order); }, where);
  add_case(area, std::string(claim) + "/OutOfOrder", [=] { body(out_of_order); }, where);
  return true;
}

void on_threads(unsigned count, const std::function<void(unsigned index)>& work) {
  if (count > 1) cases::varies();
  std::vector<std::exception_ptr> endings(count);
  std::latch all_started(count);
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (unsigned index = 0; index < count; ++index) {
    threads.emplace_back([&, index] {
      all_started.arrive_and_wait();
      try {
        work(index);
      } catch (...) {
        endings[index] = std::current_exception();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::exception_ptr& ending : endings) {
    if (ending) std::rethrow_exception(ending);
  }
}

void on_second_thread(const std::function<void()>& work) {
  on_threads(1, [&](unsigned /*index*/) { work(); });
}

}  // namespace understudy::conformance::ur
