#include "mocks/gpu/instructions/table.hpp"

#include "mocks/gpu/instructions/lanewise.hpp"

namespace understudy::mocks::gpu {

[[gnu::noinline]] void Table::add(Encoding encoding, u32 opcode, Row row, u8 architectures) {
  rows_.emplace(std::pair(encoding, opcode), std::pair(architectures, std::move(row)));
}

[[gnu::noinline]] Row make_row(std::string_view name, u32 traits, Type result,
                               std::array<Type, 4> sources, Run run, Compute compute,
                               Compute saturating) {
  return {std::string(name), run, traits, result, sources, compute, saturating};
}

const Row* Table::find(Architecture architecture, Encoding encoding, u32 opcode) const {
  for (auto [each, end] = rows_.equal_range({encoding, opcode}); each != end; ++each) {
    if ((each->second.first & architecture) != 0) return &each->second.second;
  }
  return nullptr;
}

const Row* find_row(Architecture architecture, Encoding encoding, u32 opcode) {
  static const Table& table = *[] {
    auto* all = new Table;
    for (const auto add :
         {add_scalar_rows, add_control_rows, add_integer_rows, add_floating_rows, add_compare_rows,
          add_cross_lane_rows, add_matrix_rows, add_memory_rows}) {
      add(*all);
    }
    return all;
  }();
  // The long encoding also has every instruction of the three short ones.
  if (encoding != Encoding::vop3 || opcode >= 448)
    return table.find(architecture, encoding, opcode);
  if (opcode >= 320) return table.find(architecture, Encoding::vop1, opcode - 320);
  return table.find(architecture, opcode >= 256 ? Encoding::vop2 : Encoding::vopc, opcode % 256);
}

}  // namespace understudy::mocks::gpu
