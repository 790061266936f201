// Arithmetic on the registers that a wave's lanes share.

#include "mocks/gpu/instructions/lanewise.hpp"
#include "mocks/gpu/instructions/numbers.hpp"

namespace understudy::mocks::gpu {
namespace {

/// What an instruction does to SCC, beside what a meaning that takes the wave does.
enum class Scc : u8 { kept, nonzero };

template <class Signature>
struct ScalarRun;

template <class Result, class... Sources>
struct ScalarRun<Result(Sources...)> {
  template <class Meaning>
  static constexpr bool takes_wave = std::is_invocable_v<Meaning, Wave&, Sources...>;

  template <class Meaning, Scc Sets>
  static void run(Wave& wave, const Instruction& instruction) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      const auto value = [&]<class T>(std::size_t index) {
        return static_cast<T>(wave.value_of(instruction.sources[index]));
      };
      const auto result = [&] {
        if constexpr (takes_wave<Meaning>) {
          return Meaning{}(wave, value.template operator()<Sources>(Index)...);
        } else {
          return Meaning{}(value.template operator()<Sources>(Index)...);
        }
      }();
      if constexpr (std::is_void_v<Result>) {
        wave.set_scc(result);
      } else {
        const auto stored = static_cast<Result>(result);
        std::memcpy(&wave.scalars[instruction.target], &stored, sizeof stored);
        if (Sets == Scc::nonzero) wave.set_scc(stored != 0);
      }
    }(std::index_sequence_for<Sources...>());
  }
};

/// A `void` result goes to SCC.
template <class Signature, Scc Sets = Scc::kept, class Meaning>
Row scalar(std::string_view name, Meaning /*stateless*/, u32 traits = 0) {
  return wave_row<Signature>(name, ScalarRun<Signature>::template run<Meaning, Sets>, traits);
}

u32 with_carry(Wave& wave, u64 exact) {
  wave.set_scc(exact >> 32 != 0);
  return exact;
}

u32 with_overflow(Wave& wave, i64 exact) {
  wave.set_scc(exact != static_cast<i32>(exact));
  return exact;
}

template <class T>
T choose(Wave& wave, bool takes_first, T a, T b) {
  wave.set_scc(takes_first);
  return takes_first ? a : b;
}

/// Returns the mask as it was.
LaneMask set_exec(Wave& wave, LaneMask mask) {
  const LaneMask before = wave.exec();
  wave.set_pair(place::exec, mask);
  wave.set_scc(mask != 0);
  return before;
}

/// Its 32-bit and 64-bit forms, and the one that applies it to the execution mask.
template <class Meaning>
void add_logic(Table& table, u32 index, const std::string& name, Meaning meaning) {
  table.add(Encoding::sop2, 12 + 2 * index,
            scalar<u32(u32, u32), Scc::nonzero>("s_" + name + "_b32", meaning));
  table.add(Encoding::sop2, 13 + 2 * index,
            scalar<u64(u64, u64), Scc::nonzero>("s_" + name + "_b64", meaning));
  table.add(Encoding::sop1, 32 + index,
            scalar<u64(u64)>("s_" + name + "_saveexec_b64", [](Wave& wave, u64 a) {
              return set_exec(wave, Meaning{}(a, wave.exec()));
            }));
}

template <class Compare>
void add_scalar_compare(Table& table, u32 index, const std::string& name, Compare compare) {
  table.add(Encoding::sopc, index, scalar<void(i32, i32)>("s_cmp_" + name + "_i32", compare));
  table.add(Encoding::sopc, 6 + index, scalar<void(u32, u32)>("s_cmp_" + name + "_u32", compare));
  if (index < 2)
    table.add(Encoding::sopc, 18 + index,
              scalar<void(u64, u64)>("s_cmp_" + name + "_u64", compare));
  table.add(Encoding::sopk, 2 + index,
            wave_row<void(i32)>("s_cmpk_" + name + "_i32", [](Wave& wave, const Instruction& in) {
              wave.set_scc(Compare{}(static_cast<i32>(wave.value_of(in.sources[0])), in.immediate));
            }));
  table.add(Encoding::sopk, 8 + index,
            wave_row<void(u32)>("s_cmpk_" + name + "_u32", [](Wave& wave, const Instruction& in) {
              wave.set_scc(Compare{}(static_cast<u32>(wave.value_of(in.sources[0])),
                                     bits_at(in.immediate, 0, 16)));
            }));
}

template <int Shift>
constexpr auto shift_and_add =
    [](Wave& wave, u32 a, u32 b) { return with_carry(wave, (u64{a} << Shift) + b); };

/// The scalar register that M0 moves this one to.
u32* relative(Wave& wave, const Instruction& instruction, u16 first) {
  const u64 where = u64{first} + wave.scalars[place::m0];
  if (where >= place::first_constant)
    wave.stop(instruction, Problem::fault, "indexes past its registers");
  return &wave.scalars[where];
}

template <class T>
void move_from_relative(Wave& wave, const Instruction& in) {
  std::memmove(&wave.scalars[in.target], relative(wave, in, in.sources[0].place), sizeof(T));
}

template <class T>
void move_to_relative(Wave& wave, const Instruction& in) {
  const u64 value = wave.value_of(in.sources[0]);
  std::memcpy(relative(wave, in, in.target), &value, sizeof(T));
}

}  // namespace

// clang-format off
void add_scalar_rows(Table& t) {
  using enum Encoding;
  constexpr Scc nonzero = Scc::nonzero;
  const auto shift_left = []<class T>(T a, u32 b) { return a << b % width_of<T>; };
  const auto shift_right = []<class T>(T a, u32 b) { return a >> b % width_of<T>; };
  const auto field = [](auto a, u32 b) { return bit_field(a, b, bits_at(b, 16, 7)); };
  const auto smaller = []<class T>(Wave& w, T a, T b) { return choose(w, a < b, a, b); };
  const auto larger = []<class T>(Wave& w, T a, T b) { return choose(w, a > b, a, b); };
  const auto select = []<class T>(Wave& w, T a, T b) { return w.scc() ? a : b; };
  const auto invert = [](auto a) { return ~a; };
  const auto ones = [](auto a) { return std::popcount(a); };
  const auto zeros = [](auto a) { return std::popcount(~a); };
  const auto lowest_zero = [](auto a) { return lowest_one(~a); };
  const auto clear_bit = []<class T>(u32 a, T old) { return old & ~(T{1} << a % width_of<T>); };
  const auto set_bit = []<class T>(u32 a, T old) { return old | T{1} << a % width_of<T>; };
  const auto is_clear = []<class T>(T a, u32 b) { return !has_bit(a, b % width_of<T>); };
  const auto is_set = []<class T>(T a, u32 b) { return has_bit(a, b % width_of<T>); };

  t.add(sop2, 0, scalar<u32(u32, u32)>("s_add_u32", [](Wave& w, u64 a, u64 b) { return with_carry(w, a + b); }));
  t.add(sop2, 1, scalar<u32(u32, u32)>("s_sub_u32", [](Wave& w, u64 a, u64 b) { return with_carry(w, a - b); }));
  t.add(sop2, 2, scalar<u32(i32, i32)>("s_add_i32", [](Wave& w, i64 a, i64 b) { return with_overflow(w, a + b); }));
  t.add(sop2, 3, scalar<u32(i32, i32)>("s_sub_i32", [](Wave& w, i64 a, i64 b) { return with_overflow(w, a - b); }));
  t.add(sop2, 4, scalar<u32(u32, u32)>("s_addc_u32", [](Wave& w, u64 a, u64 b) { return with_carry(w, a + b + w.scc()); }));
  t.add(sop2, 5, scalar<u32(u32, u32)>("s_subb_u32", [](Wave& w, u64 a, u64 b) { return with_carry(w, a - b - w.scc()); }));
  t.add(sop2, 6, scalar<i32(i32, i32)>("s_min_i32", smaller));
  t.add(sop2, 7, scalar<u32(u32, u32)>("s_min_u32", smaller));
  t.add(sop2, 8, scalar<i32(i32, i32)>("s_max_i32", larger));
  t.add(sop2, 9, scalar<u32(u32, u32)>("s_max_u32", larger));
  t.add(sop2, 10, scalar<u32(u32, u32)>("s_cselect_b32", select));
  t.add(sop2, 11, scalar<u64(u64, u64)>("s_cselect_b64", select));
  add_logic(t, 0, "and", [](auto a, auto b) { return a & b; });
  add_logic(t, 1, "or", [](auto a, auto b) { return a | b; });
  add_logic(t, 2, "xor", [](auto a, auto b) { return a ^ b; });
  add_logic(t, 3, "andn2", [](auto a, auto b) { return a & ~b; });
  add_logic(t, 4, "orn2", [](auto a, auto b) { return a | ~b; });
  add_logic(t, 5, "nand", [](auto a, auto b) { return ~(a & b); });
  add_logic(t, 6, "nor", [](auto a, auto b) { return ~(a | b); });
  add_logic(t, 7, "xnor", [](auto a, auto b) { return ~(a ^ b); });
  t.add(sop2, 28, scalar<u32(u32, u32), nonzero>("s_lshl_b32", shift_left));
  t.add(sop2, 29, scalar<u64(u64, u32), nonzero>("s_lshl_b64", shift_left));
  t.add(sop2, 30, scalar<u32(u32, u32), nonzero>("s_lshr_b32", shift_right));
  t.add(sop2, 31, scalar<u64(u64, u32), nonzero>("s_lshr_b64", shift_right));
  t.add(sop2, 32, scalar<i32(i32, u32), nonzero>("s_ashr_i32", shift_right));
  t.add(sop2, 33, scalar<i64(i64, u32), nonzero>("s_ashr_i64", shift_right));
  t.add(sop2, 34, scalar<u32(u32, u32)>("s_bfm_b32", [](u32 a, u32 b) { return ((1U << a % 32) - 1) << b % 32; }));
  t.add(sop2, 35, scalar<u64(u32, u32)>("s_bfm_b64", [](u32 a, u32 b) { return ((u64{1} << a % 64) - 1) << b % 64; }));
  t.add(sop2, 36, scalar<u32(u32, u32)>("s_mul_i32", [](u32 a, u32 b) { return a * b; }));
  t.add(sop2, 37, scalar<u32(u32, u32), nonzero>("s_bfe_u32", field));
  t.add(sop2, 38, scalar<i32(i32, u32), nonzero>("s_bfe_i32", field));
  t.add(sop2, 39, scalar<u64(u64, u32), nonzero>("s_bfe_u64", field));
  t.add(sop2, 40, scalar<i64(i64, u32), nonzero>("s_bfe_i64", field));
  t.add(sop2, 42, scalar<u32(u32, u32), nonzero>("s_absdiff_i32", [](u32 a, u32 b) { return has_bit(a - b, 31) ? b - a : a - b; }));
  t.add(sop2, 44, scalar<u32(u32, u32)>("s_mul_hi_u32", [](u64 a, u64 b) { return a * b >> 32; }));
  t.add(sop2, 45, scalar<i32(i32, i32)>("s_mul_hi_i32", [](i64 a, i64 b) { return a * b >> 32; }));
  t.add(sop2, 46, scalar<u32(u32, u32)>("s_lshl1_add_u32", shift_and_add<1>));
  t.add(sop2, 47, scalar<u32(u32, u32)>("s_lshl2_add_u32", shift_and_add<2>));
  t.add(sop2, 48, scalar<u32(u32, u32)>("s_lshl3_add_u32", shift_and_add<3>));
  t.add(sop2, 49, scalar<u32(u32, u32)>("s_lshl4_add_u32", shift_and_add<4>));
  t.add(sop2, 50, scalar<u32(u32, u32)>("s_pack_ll_b32_b16", [](u32 a, u32 b) { return (a & 0xffff) | b << 16; }));
  t.add(sop2, 51, scalar<u32(u32, u32)>("s_pack_lh_b32_b16", [](u32 a, u32 b) { return (a & 0xffff) | (b & 0xffff0000); }));
  t.add(sop2, 52, scalar<u32(u32, u32)>("s_pack_hh_b32_b16", [](u32 a, u32 b) { return a >> 16 | (b & 0xffff0000); }));

  t.add(sop1, 0, scalar<u32(u32)>("s_mov_b32", identity));
  t.add(sop1, 1, scalar<u64(u64)>("s_mov_b64", identity));
  t.add(sop1, 2, scalar<u32(u32, u32)>("s_cmov_b32", select, accumulates));
  t.add(sop1, 3, scalar<u64(u64, u64)>("s_cmov_b64", select, accumulates));
  t.add(sop1, 4, scalar<u32(u32), nonzero>("s_not_b32", invert));
  t.add(sop1, 5, scalar<u64(u64), nonzero>("s_not_b64", invert));
  t.add(sop1, 8, scalar<u32(u32)>("s_brev_b32", reversed_bits));
  t.add(sop1, 9, scalar<u64(u64)>("s_brev_b64", reversed_bits));
  t.add(sop1, 10, scalar<i32(u32), nonzero>("s_bcnt0_i32_b32", zeros));
  t.add(sop1, 11, scalar<i32(u64), nonzero>("s_bcnt0_i32_b64", zeros));
  t.add(sop1, 12, scalar<i32(u32), nonzero>("s_bcnt1_i32_b32", ones));
  t.add(sop1, 13, scalar<i32(u64), nonzero>("s_bcnt1_i32_b64", ones));
  t.add(sop1, 14, scalar<i32(u32)>("s_ff0_i32_b32", lowest_zero));
  t.add(sop1, 15, scalar<i32(u64)>("s_ff0_i32_b64", lowest_zero));
  t.add(sop1, 16, scalar<i32(u32)>("s_ff1_i32_b32", lowest_one));
  t.add(sop1, 17, scalar<i32(u64)>("s_ff1_i32_b64", lowest_one));
  t.add(sop1, 18, scalar<i32(u32)>("s_flbit_i32_b32", highest_one));
  t.add(sop1, 19, scalar<i32(u64)>("s_flbit_i32_b64", highest_one));
  t.add(sop1, 20, scalar<i32(i32)>("s_flbit_i32", highest_unlike_sign));
  t.add(sop1, 21, scalar<i32(i64)>("s_flbit_i32_i64", highest_unlike_sign));
  t.add(sop1, 22, scalar<i32(u32)>("s_sext_i32_i8", [](u32 a) { return signed_bits_at(a, 0, 8); }));
  t.add(sop1, 23, scalar<i32(u32)>("s_sext_i32_i16", [](u32 a) { return signed_bits_at(a, 0, 16); }));
  t.add(sop1, 24, scalar<u32(u32, u32)>("s_bitset0_b32", clear_bit, accumulates));
  t.add(sop1, 25, scalar<u64(u32, u64)>("s_bitset0_b64", clear_bit, accumulates));
  t.add(sop1, 26, scalar<u32(u32, u32)>("s_bitset1_b32", set_bit, accumulates));
  t.add(sop1, 27, scalar<u64(u32, u64)>("s_bitset1_b64", set_bit, accumulates));
  t.add(sop1, 42, wave_row<u32(u32)>("s_movrels_b32", move_from_relative<u32>));
  t.add(sop1, 43, wave_row<u64(u64)>("s_movrels_b64", move_from_relative<u64>));
  t.add(sop1, 44, wave_row<u32(u32)>("s_movreld_b32", move_to_relative<u32>));
  t.add(sop1, 45, wave_row<u64(u64)>("s_movreld_b64", move_to_relative<u64>));
  t.add(sop1, 48, scalar<u32(u32), nonzero>("s_abs_i32", [](u32 a) { return has_bit(a, 31) ? -a : a; }));
  t.add(sop1, 51, scalar<u64(u64)>("s_andn1_saveexec_b64", [](Wave& w, u64 a) { return set_exec(w, ~a & w.exec()); }));
  t.add(sop1, 52, scalar<u64(u64)>("s_orn1_saveexec_b64", [](Wave& w, u64 a) { return set_exec(w, ~a | w.exec()); }));
  t.add(sop1, 53, scalar<u64(u64)>("s_andn1_wrexec_b64", [](Wave& w, u64 a) { return set_exec(w, ~a & w.exec()), w.exec(); }));
  t.add(sop1, 54, scalar<u64(u64)>("s_andn2_wrexec_b64", [](Wave& w, u64 a) { return set_exec(w, a & ~w.exec()), w.exec(); }));

  add_scalar_compare(t, 0, "eq", [](auto a, auto b) { return a == b; });
  add_scalar_compare(t, 1, "lg", [](auto a, auto b) { return a != b; });
  add_scalar_compare(t, 2, "gt", [](auto a, auto b) { return a > b; });
  add_scalar_compare(t, 3, "ge", [](auto a, auto b) { return a >= b; });
  add_scalar_compare(t, 4, "lt", [](auto a, auto b) { return a < b; });
  add_scalar_compare(t, 5, "le", [](auto a, auto b) { return a <= b; });
  t.add(sopc, 12, scalar<void(u32, u32)>("s_bitcmp0_b32", is_clear));
  t.add(sopc, 13, scalar<void(u32, u32)>("s_bitcmp1_b32", is_set));
  t.add(sopc, 14, scalar<void(u64, u32)>("s_bitcmp0_b64", is_clear));
  t.add(sopc, 15, scalar<void(u64, u32)>("s_bitcmp1_b64", is_set));

  using In = const Instruction&;
  t.add(sopk, 0, wave_row<u32()>("s_movk_i32", [](Wave& w, In in) { w.scalars[in.target] = in.immediate; }));
  t.add(sopk, 1, wave_row<u32()>("s_cmovk_i32", [](Wave& w, In in) { if (w.scc()) w.scalars[in.target] = in.immediate; }));
  t.add(sopk, 14, wave_row<u32()>("s_addk_i32", [](Wave& w, In in) {
    w.scalars[in.target] = with_overflow(w, i64{static_cast<i32>(w.scalars[in.target])} + in.immediate); }));
  t.add(sopk, 15, wave_row<u32()>("s_mulk_i32", [](Wave& w, In in) { w.scalars[in.target] *= in.immediate; }));
}
// clang-format on

}  // namespace understudy::mocks::gpu
