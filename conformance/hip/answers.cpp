#include "conformance/hip/answers.hpp"

#include <tuple>

namespace understudy::conformance::hip {
namespace {

std::string current_case() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  return std::string("hip.") + test.test_suite_name() + "." + test.name();
}

Release reported_release() {
  int version = 0;
  HIP_OK(hipRuntimeGetVersion(&version));
  return {version / 10'000'000, version / 100'000 % 100};
}

}  // namespace

Release release() {
  // Asked once, because every call may overwrite the last error.
  static const Release reported = reported_release();
  return reported;
}

bool expect_text(std::string_view key, const std::string& observed, const std::string& on_amd,
                 std::source_location where) {
  cases::observe(key, observed);
  const std::string expected =
      on_nvidia() ? cases::value_on_nvidia(current_case(), key, on_amd) : on_amd;
  if (observed != expected) {
    ADD_FAILURE_AT(where.file_name(), static_cast<int>(where.line()))
        << key << ": expected " << expected << ", observed " << observed;
  }
  return observed == on_amd;
}

void AnyMachine::SetUp() {
  release();
  std::ignore = hipGetLastError();
}

void WithDevice::SetUp() {
  NEEDS(a_device());
  HIP_OK(hipSetDevice(0));
  AnyMachine::SetUp();
}

}  // namespace understudy::conformance::hip
