#include "conformance/ur/cases/prelude.hpp"
#include "conformance/ur/random/sequence.hpp"
#include "harness/settings/settings.hpp"

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t sequences = 3;
constexpr std::size_t steps = 50;

void expect_agreement(std::size_t device_count, bool buffers) {
  checks("Commands with the dependencies that their data needs act as if they ran one by one");
  const Scene scene{static_cast<unsigned>(std::min(device_count, all_devices().size())), buffers,
                    kernels().met};
  for (std::size_t index = 0; index < sequences; ++index) {
    const Sequence sequence =
        random_sequence(scene, process_settings().seed * sequences + index, steps);
    std::string disagreement = play(scene, sequence);
    if (disagreement.empty()) continue;
    const Sequence shortest = shrink(sequence, [&](const Sequence& candidate) {
      const std::string text = play(scene, candidate);
      if (!text.empty()) disagreement = text;
      return !text.empty();
    });
    FAIL() << "shrunk to " << shortest.size() << " of " << steps << " steps:\n"
           << describe(scene, shortest) << disagreement;
  }
}

TEST(random, UsmAgreesWithTheModel) { expect_agreement(3, false); }
TEST(random, BuffersOnOneDeviceAgreeWithTheModel) { expect_agreement(1, true); }

TEST(random, BuffersAcrossDevicesAgreeWithTheModel) {
  NEEDS(devices(2));
  expect_agreement(3, true);
}

}  // namespace
}  // namespace understudy::conformance::ur
