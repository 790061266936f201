#include "tests/mocks/gpu/expressions.hpp"

using expressions::u64;

extern "C" __attribute__((global)) void in_lanes(int number, const u64* operands, u64* results) {
  const unsigned index = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  const u64* own = operands + 3 * index;
  results[index] = expressions::evaluate(number, own[0], own[1], own[2]);
}

// With the same operands in all lanes, the compiler uses the scalar instructions.
extern "C" __attribute__((global)) void in_scalars(int number, const u64* __restrict operands,
                                                   u64* __restrict results) {
  const unsigned index = __builtin_amdgcn_workgroup_id_x();
  const u64* own = operands + 3 * index;
  results[index] = expressions::evaluate(number, own[0], own[1], own[2]);
}
