// hip-sequences SEQUENCES ANSWERS: plays each line of numbers, and writes its answers and then an
// empty line. `understudy calibrate` runs it on the simulator and on the GPU.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <vector>

#include "real-device/sequences/player.hpp"

int main(int argc, char** argv) {
  std::ifstream sequences(argc == 3 ? argv[1] : "");
  if (!sequences) {
    std::cerr << "usage: hip-sequences SEQUENCES ANSWERS\n";
    return EXIT_FAILURE;
  }
  std::ofstream answers(argv[2]);
  for (std::string line; std::getline(sequences, line);) {
    std::istringstream words(line);
    const std::vector<std::uint64_t> steps{std::istream_iterator<std::uint64_t>(words), {}};
    answers << understudy::sequences::Player().play(steps) << '\n' << std::flush;
  }
  return answers ? EXIT_SUCCESS : EXIT_FAILURE;
}
