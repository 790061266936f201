#include "harness/runner/case.hpp"

#include "harness/controls/simulator.hpp"

namespace understudy::cases {

Need simulator() { return {controls::simulator() != nullptr, "the simulator"}; }

}  // namespace understudy::cases
