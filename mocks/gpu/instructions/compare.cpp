// Comparisons, which give a mask of lanes.

#include "mocks/gpu/instructions/lanewise.hpp"
#include "mocks/gpu/instructions/numbers.hpp"

namespace understudy::mocks::gpu {
namespace {

/// The low bits of an opcode say which of these outcomes count as true.
enum Outcome : u8 { is_less = 1, is_equal = 2, is_greater = 4, is_unordered = 8 };

template <u32 Outcomes>
struct Comparison {
  bool operator()(auto a, auto b) const {
    if constexpr (Outcomes >= is_unordered) return !Comparison<15 - Outcomes>()(a, b);
    if (Outcomes == (is_less | is_equal)) return a <= b;
    if (Outcomes == (is_greater | is_equal)) return a >= b;
    return ((Outcomes & is_less) != 0 && a < b) | ((Outcomes & is_equal) != 0 && a == b) |
           ((Outcomes & is_greater) != 0 && a > b);
  }
};

/// With its twin that also sets the execution mask.
void add_both(Table& table, u32 opcode, u32 twin, std::string_view test, std::string_view type,
              Row row) {
  const std::string rest = std::string(test) + "_" + std::string(type);
  row.name = "v_cmp_" + rest;
  table.add(Encoding::vopc, opcode, row);
  row.name = "v_cmpx_" + rest;
  row.traits |= sets_exec;
  table.add(Encoding::vopc, twin, std::move(row));
}

template <class T, u32... Outcomes>
void add_tests(Table& table, u32 first, std::string_view type,
               std::integer_sequence<u32, Outcomes...> /*all*/) {
  constexpr std::array of_floats{"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                 "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
  constexpr std::array of_integers{"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};
  const char* const* names = std::is_integral_v<T> ? of_integers.data() : of_floats.data();
  (add_both(table, first + Outcomes, first + 16 + Outcomes, names[Outcomes], type,
            row<bool(T, T)>("", Comparison<Outcomes>())),
   ...);
}

/// `classes` has a bit each for: the two NaNs, then from minus infinity up to infinity.
template <int MantissaBits, int ExponentBits>
constexpr auto is_in_class = []<class Bits>(Bits bits, u32 classes) {
  constexpr Bits infinity = ((Bits{1} << ExponentBits) - 1) << MantissaBits;
  constexpr Bits smallest = Bits{1} << MantissaBits;
  const Bits size = bits & (infinity | (smallest - 1));
  const u32 rank = size == 0 ? 0 : size < smallest ? 1 : size < infinity ? 2 : 3;
  const u32 of_number = size != bits ? 5 - rank : 6 + rank;
  return (classes >> (size <= infinity ? of_number : (size & smallest >> 1) != 0 ? 1 : 0) & 1) != 0;
};

}  // namespace

void add_compare_rows(Table& table) {
  const auto with_nans = std::make_integer_sequence<u32, 16>();
  const auto without = std::make_integer_sequence<u32, 8>();
  add_tests<f16>(table, 0x20, "f16", with_nans);
  add_tests<f32>(table, 0x40, "f32", with_nans);
  add_tests<f64>(table, 0x60, "f64", with_nans);
  add_tests<i16>(table, 0xa0, "i16", without);
  add_tests<u16>(table, 0xa8, "u16", without);
  add_tests<i32>(table, 0xc0, "i32", without);
  add_tests<u32>(table, 0xc8, "u32", without);
  add_tests<i64>(table, 0xe0, "i64", without);
  add_tests<u64>(table, 0xe8, "u64", without);
  add_both(table, 0x10, 0x11, "class", "f32", row<bool(u32, u32)>("", is_in_class<23, 8>));
  add_both(table, 0x12, 0x13, "class", "f64", row<bool(u64, u32)>("", is_in_class<52, 11>));
  add_both(table, 0x14, 0x15, "class", "f16",
           row<bool(two_f16, u32)>(
               "", [](u16 bits, u32 classes) { return is_in_class<10, 5>(bits, classes); }));
}

}  // namespace understudy::mocks::gpu
