#include <understudy/conformance.hpp>
#include <understudy/text.hpp>

#include "conformance/ur/random/sequence.hpp"

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t sequences = 3;
constexpr std::size_t steps = 50;

void report_the_shortest(const Scene& scene, const Sequence& sequence, std::string disagreement) {
  Sequence shortest = sequence;
  cases::aside([&] {
    shortest = shrink(sequence, [&](const Sequence& candidate) {
      const std::string text = play(scene, candidate);
      if (!text.empty()) disagreement = text;
      return !text.empty();
    });
  });
  const std::string message = "shrunk to " + std::to_string(shortest.size()) + " of " +
                              std::to_string(steps) + " steps:\n" + describe(scene, shortest) +
                              disagreement;
  if (!broken_helper_call().empty()) return fail_for_wrong_bytes(message);
  // Which command is met first depends on the seed, so the cause names none.
  const std::string objects = !scene.buffers       ? "USM"
                              : scene.devices == 1 ? "buffers"
                                                   : "buffers across devices";
  cases::fail(message, {"urEnqueue", "random:" + text::checksum(objects),
                        "A random sequence of commands on " + objects + " gives wrong bytes"});
}

void expect_agreement(std::size_t device_count, bool buffers) {
  checks("Commands with the dependencies that their data needs act as if they ran one by one");
  cases::varies();
  const Scene scene{static_cast<unsigned>(std::min(device_count, all_devices().size())), buffers,
                    kernels().met};
  for (std::size_t index = 0; index < sequences && !has_raced(); ++index) {
    const Sequence sequence = random_sequence(scene, cases::seed() * sequences + index, steps);
    const std::string disagreement = play(scene, sequence);
    if (!disagreement.empty()) return report_the_shortest(scene, sequence, disagreement);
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
