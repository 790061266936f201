#pragma once

// One body, registered as several cases named "Claim/Variant", so that each has its own verdict.

#include <functional>
#include <string>

#include "conformance/ur/support/bench.hpp"

namespace understudy::conformance::ur {

/// For the initialiser of a static.
void add_case(const char* area, const std::string& name, std::function<void()> body,
              Where where = Where::current());

/// Where a call that names a device is made from.
class Setting : public Bench {
 public:
  Setting(const Devices& context_devices, Device chosen, Device current);

  /// Makes another device current, if this setting has one. Adapters may leave any device current,
  /// so this goes right before the call under test.
  void distract() const;
  /// On HIP, expects this kind of memory and, for device memory, that it is the chosen device's.
  void expect_placed(const void* memory, MemoryKind kind, Where where = Where::current()) const;

 private:
  Device current_;
};

void fail_for_the_wrong_device(int owner, int wanted, Where where = Where::current());

bool add_in_each_setting(const char* area, const char* claim, void (*body)(const Setting&),
                         Where where = Where::current());
bool add_for_each_usm_kind(const char* area, const char* claim, void (*body)(MemoryKind),
                           Where where = Where::current());
bool add_for_each_queue_order(const char* area, const char* claim, void (*body)(ur_queue_flags_t),
                              Where where = Where::current());

/// Each returns when its threads have ended, and passes on the first exception.
void on_threads(unsigned count, const std::function<void(unsigned index)>& work);
void on_second_thread(const std::function<void()>& work);

}  // namespace understudy::conformance::ur

#define UR_FAMILY(adder, area, claim, parameter)                            \
  void area##_##claim(parameter);                                           \
  const bool area##_##claim##_added = adder(#area, #claim, area##_##claim); \
  void area##_##claim(parameter)

/// The body has `setting`: a lone device, another one current, a second thread, a context with a
/// subset of the devices, and one that holds them out of order.
#define TEST_IN_EACH_SETTING(area, claim) \
  UR_FAMILY(add_in_each_setting, area, claim, const Setting& setting)
/// The body has `kind`: host, device and shared.
#define TEST_EACH_USM_KIND(area, claim) \
  UR_FAMILY(add_for_each_usm_kind, area, claim, MemoryKind kind)
/// The body has `order`: the flags of an in-order and of an out-of-order queue.
#define TEST_EACH_QUEUE_ORDER(area, claim) \
  UR_FAMILY(add_for_each_queue_order, area, claim, ur_queue_flags_t order)
