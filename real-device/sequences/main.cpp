// hip-sequences SEQUENCES ANSWERS: plays each line of numbers, and writes its answers and then an
// empty line. `understudy calibrate` runs it on the simulator and on the GPU.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <vector>

#include "real-device/sequences/player.hpp"

namespace {

/// A runtime maps a whole block for the first small allocation of a kind, and unmaps it with the
/// last, which takes far longer than a sequence. So one of each kind stays.
class KeptBlocks {
 public:
  KeptBlocks() {
    std::ignore = hipMalloc(&on_device_.at(0), 1);
    std::ignore = hipMallocManaged(&on_device_.at(1), 1);
    std::ignore = hipMallocAsync(&on_device_.at(2), 1, nullptr);
    std::ignore = hipStreamSynchronize(nullptr);
    for (unsigned flags = 0; flags < pinned_.size(); ++flags) {
      std::ignore = hipHostMalloc(&pinned_.at(flags), 1, flags);
    }
  }
  ~KeptBlocks() {
    for (void* each : on_device_) std::ignore = hipFree(each);
    for (void* each : pinned_) std::ignore = hipHostFree(each);
  }
  KeptBlocks(const KeptBlocks&) = delete;
  KeptBlocks& operator=(const KeptBlocks&) = delete;

 private:
  std::array<void*, 3> on_device_{};
  std::array<void*, 5> pinned_{};
};

}  // namespace

int main(int argc, char** argv) {
  std::ifstream sequences(argc == 3 ? argv[1] : "");
  if (!sequences) {
    std::cerr << "usage: hip-sequences SEQUENCES ANSWERS\n";
    return EXIT_FAILURE;
  }
  std::ofstream answers(argv[2]);
  const KeptBlocks kept;
  for (std::string line; std::getline(sequences, line);) {
    std::istringstream words(line);
    const std::vector<std::uint64_t> steps{std::istream_iterator<std::uint64_t>(words), {}};
    understudy::sequences::Player(answers).play(steps);
  }
  return answers ? EXIT_SUCCESS : EXIT_FAILURE;
}
