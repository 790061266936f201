#include "conformance/ur/random/sequence.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace understudy::conformance::ur {
namespace {

// The standard fixes this engine's numbers but not a distribution's, and a seed must replay
// anywhere.
unsigned below(std::mt19937_64& random, std::size_t limit) { return random() % limit; }

Action random_action(const Scene& scene, std::mt19937_64& random) {
  std::vector actions{Action::write, Action::write, Action::read, Action::read,    Action::fill,
                      Action::fill,  Action::copy,  Action::copy, Action::barrier, Action::finish};
  if (scene.kernels) actions.insert(actions.end(), 2, Action::add);
  if (scene.buffers) actions.push_back(Action::map);
  return actions[below(random, actions.size())];
}

Step random_step(const Scene& scene, std::mt19937_64& random) {
  Step step{.action = random_action(scene, random), .queue = below(random, scene.queues())};
  do {
    step.object = below(random, scene.objects());
    step.source = below(random, scene.objects());
  } while (step.object == step.source || !scene.can_use(step.queue, step.object) ||
           !scene.can_use(step.queue, step.source));
  step.pattern_bytes = std::size_t{1} << below(random, 5);
  const std::size_t units = Scene::object_bytes / step.pattern_bytes;
  const std::size_t used = 1 + below(random, units);
  step.size = used * step.pattern_bytes;
  step.offset =
      step.action == Action::add ? 0 : below(random, units - used + 1) * step.pattern_bytes;
  step.source_offset = below(random, Scene::object_bytes - step.size + 1);
  step.salt = 1 + below(random, 255);
  return step;
}

std::string range(const Scene& scene, unsigned object, std::size_t offset, std::size_t size) {
  return (scene.buffers ? " buffer " : " memory ") + std::to_string(object) + " [" +
         std::to_string(offset) + ", " + std::to_string(offset + size) + ")";
}

}  // namespace

Sequence random_sequence(const Scene& scene, std::uint64_t seed, std::size_t length) {
  std::mt19937_64 random(seed);
  Sequence sequence(length);
  for (Step& step : sequence) step = random_step(scene, random);
  return sequence;
}

Sequence shrink(Sequence failing, const std::function<bool(const Sequence&)>& fails) {
  for (std::size_t stride = (failing.size() + 1) / 2; stride > 0;) {
    const std::size_t length = failing.size();
    for (std::size_t first = 0; first < failing.size();) {
      Sequence shorter = failing;
      shorter.erase(shorter.begin() + first,
                    shorter.begin() + std::min(first + stride, shorter.size()));
      if (fails(shorter)) {
        failing = std::move(shorter);
      } else {
        first += stride;
      }
    }
    if (stride > 1 || failing.size() == length) stride /= 2;
  }
  return failing;
}

std::string describe(const Scene& scene, const Sequence& sequence) {
  constexpr std::array verbs{"write",  "read",          "fill",    "copy to",
                             "add to", "map and write", "barrier", "finish"};
  std::string text;
  for (const Step& step : sequence) {
    text += "  device " + std::to_string(step.queue / Scene::queues_per_device) +
            (step.queue % Scene::queues_per_device == 0 ? ", in order: " : ", out of order: ") +
            verbs.at(static_cast<std::size_t>(step.action));
    if (step.action < Action::barrier) text += range(scene, step.object, step.offset, step.size);
    if (step.action == Action::copy)
      text += " from" + range(scene, step.source, step.source_offset, step.size);
    if (step.action == Action::fill) text += " by " + std::to_string(step.pattern_bytes);
    text += '\n';
  }
  return text;
}

}  // namespace understudy::conformance::ur
