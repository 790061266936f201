// libFuzzer's entry point. UNDERSTUDY_FUZZ_TARGET names the target.

#include <algorithm>
#include <cstdint>

#include "tests/fuzz/target.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace understudy::fuzz;
  static const Target* const chosen = [] {
    const char* name = std::getenv("UNDERSTUDY_FUZZ_TARGET");
    return std::ranges::find(targets, name != nullptr ? name : "", &Target::name);
  }();
  require(chosen != std::end(targets), "UNDERSTUDY_FUZZ_TARGET names a target");
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
