// Runs each target on its folder of corpus/: starting points, and all that fuzzing has found.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/fuzz/target.hpp"

namespace understudy::fuzz {
namespace {

using Corpus = testing::TestWithParam<Target>;

TEST_P(Corpus, BreaksNoClaim) {
  int inputs = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(std::filesystem::path(CORPUS) / GetParam().name)) {
    std::ostringstream bytes;
    bytes << std::ifstream(file.path(), std::ios::binary).rdbuf();
    EXPECT_EXIT((GetParam().run(bytes.str()), std::_Exit(0)), testing::ExitedWithCode(0), "")
        << file.path();
    ++inputs;
  }
  EXPECT_GT(inputs, 0);
}

INSTANTIATE_TEST_SUITE_P(, Corpus, testing::ValuesIn(targets),
                         [](const auto& each) { return std::string(each.param.name); });

}  // namespace
}  // namespace understudy::fuzz
