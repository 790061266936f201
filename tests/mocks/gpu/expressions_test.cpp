#include "tests/mocks/gpu/expressions.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "tests/mocks/gpu/compiled.hpp"

namespace {

using namespace expressions;

struct Expression {
  const char* type;
  const char* text;
};

#define X(type, ...) {#type, #__VA_ARGS__},
constexpr Expression all_expressions[] = {EXPRESSIONS(X)};
#undef X

template <class Float>
std::vector<u64> edges_of() {
  using Limits = std::numeric_limits<Float>;
  std::vector<u64> edges;
  for (const Float value : std::initializer_list<Float>{
           0, 1, 0.5, 1.5, 2.5, 3, 65504, 65520, 0x1p-24, 0x1p23, 0x1p31, 0x1p32, 0x1p63,
           Limits::min(), Limits::denorm_min(), Limits::min() - Limits::denorm_min(), Limits::max(),
           Limits::max() / 3, Limits::infinity()}) {
    edges.insert(edges.end(), {to_bits(value), to_bits(-value)});
  }
  edges.push_back(~u64{0});
  return edges;
}

std::vector<u64> edges_for(std::string_view type) {
  if (type.starts_with("f32")) return edges_of<f32>();
  if (type == "f64") return edges_of<f64>();
  std::vector<u64> edges{0x3c00, 0xbc00, 0x7c00, 0xfc00, 0x7bff, 0x400, 0x3ff, 2, 3};
  for (const int bit : {0, 7, 8, 15, 16, 23, 24, 31, 32, 63})
    edges.insert(edges.end(), {u64{1} << bit, (u64{1} << bit) - 1, -(u64{1} << bit)});
  return edges;
}

/// Each pair of edge values, and then bits of every size. A count of triples that fills whole
/// waves.
std::vector<u64> operands_for(std::string_view type, std::mt19937_64& random) {
  constexpr std::size_t count = 3072;
  const std::vector<u64> edges = edges_for(type);
  std::vector<u64> operands;
  for (const u64 a : edges) {
    for (const u64 b : edges)
      operands.insert(operands.end(), {a, b, edges[random() % edges.size()]});
  }
  while (operands.size() < 3 * count)
    operands.push_back(type[0] == 'f' || random() % 2 == 0 ? random() : random() >> random() % 64);
  return operands;
}

class Expressions : public OnEachBuild {};

TEST_P(Expressions, GiveTheBitsThatTheCpuGives) {
  start_with("expressions");
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int number = 0;
  for (const auto& [type, text] : all_expressions) {
    ++number;
    const std::vector<u64> operands = operands_for(type, random);
    const auto count = static_cast<unsigned>(operands.size() / 3);
    const std::size_t edge_count = edges_for(type).size();
    const u64* on_device = array_of(operands);
    for (const auto& [kernel, threads, checked] :
         {std::tuple{"in_lanes", 64U, count}, {"in_scalars", 1U, 96U}}) {
      // The scalar instructions get the end of the edges, and the start of the rest.
      const std::size_t first = checked == count ? 0 : edge_count * edge_count - checked / 2;
      u64* results = array<u64>(checked);
      run(kernel, {checked / threads, threads}, number, on_device + 3 * first, results);
      const std::vector<u64> got = contents(results, checked);
      for (std::size_t index = 0; index < checked; ++index) {
        const u64* own = &operands[3 * (first + index)];
        const u64 wanted = evaluate(number, own[0], own[1], own[2]);
        if (got[index] == wanted) continue;
        ADD_FAILURE() << kernel << ": " << type << " " << text << std::hex << " of " << own[0]
                      << ", " << own[1] << ", " << own[2] << " is " << got[index] << ", not "
                      << wanted;
        break;
      }
    }
  }
}

const Build builds[] = {
#ifndef __SANITIZE_ADDRESS__  // where it takes minutes
    {"pair", "gfx90a_O0"},
#endif
    {"pair", "gfx90a_O3"},
    {"mi100", "gfx908_O1"},
    {"mi300x-node", "gfx942_O2"}};

INSTANTIATE_TEST_SUITE_P(All, Expressions, testing::ValuesIn(builds), name_of_build);

}  // namespace
