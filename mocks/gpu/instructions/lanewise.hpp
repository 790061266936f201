#pragma once

// Makes a row from a meaning that is written for one lane:
//
//   row<f32(f32, f32)>("v_add_f32", [](auto a, auto b) { return a + b; })
//
// Selecting parts, modifiers, packing and the execution mask are for operands.cpp.

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

#include "mocks/gpu/instructions/table.hpp"

namespace understudy::mocks::gpu {

// These stand in a signature only. The meaning sees an f32 for the first, and a u32 for the rest.
struct f16;
struct bf16;
struct two_f16;
struct lane_number;

/// A result and its carry.
template <class T>
struct Flagged {
  T value;
  bool flag;
};
/// The meaning gives an i64, which wraps around to a T or, with `clamp`, saturates.
template <class T>
struct Exact;

template <class T>
struct Operand {
  using Value = T;
  static constexpr Type type = std::is_same_v<T, bool> ? Type::mask
                               : std::is_floating_point_v<T>
                                   ? (sizeof(T) == 8 ? Type::f64 : Type::f32)
                               : sizeof(T) == 8 ? Type::b64
                               : sizeof(T) == 4 ? Type::b32
                                                : Type::b16;
};
template <class T, Type Kind>
struct OperandAs {
  using Value = T;
  static constexpr Type type = Kind;
};
template <>
struct Operand<void> : OperandAs<void, Type::none> {};
template <>
struct Operand<f16> : OperandAs<f32, Type::f16> {};
template <>
struct Operand<bf16> : OperandAs<u32, Type::bf16> {};
template <>
struct Operand<two_f16> : OperandAs<u32, Type::two_f16> {};
template <>
struct Operand<lane_number> : OperandAs<u32, Type::lane_number> {};
template <class T>
struct Operand<Flagged<T>> : OperandAs<Flagged<T>, Operand<T>::type> {};
template <class T>
struct Operand<Exact<T>> : Operand<T> {};

template <class T>
T load_lane(const Lanes* from, int lane) {
  if constexpr (sizeof(T) == 8)
    return std::bit_cast<T>(from[0][lane] | u64{from[1][lane]} << 32);
  else if constexpr (sizeof(T) == 4)
    return std::bit_cast<T>(from[0][lane]);
  else
    return static_cast<T>(from[0][lane]);
}

template <class T>
void store_lane(Lanes* to, int lane, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    to[0][lane] = value ? UINT32_MAX : 0;
  } else if constexpr (sizeof(T) == 8) {
    to[0][lane] = static_cast<u32>(std::bit_cast<u64>(value));
    to[1][lane] = std::bit_cast<u64>(value) >> 32;
  } else if constexpr (sizeof(T) == 4) {
    to[0][lane] = std::bit_cast<u32>(value);
  } else {
    to[0][lane] = static_cast<u16>(value);
  }
}

template <class T>
T saturated(auto value) {
  using Wide = decltype(value);
  return static_cast<T>(std::min<Wide>(std::max<Wide>(value, std::numeric_limits<T>::min()),
                                       std::numeric_limits<T>::max()));
}

template <class Meaning, bool Saturates, class Result, class... Values>
GPU_VECTORISED void compute_lanes(const LaneOperands& shared) {
  const LaneOperands operands = shared;
  constexpr int quarter = lane_count / 4;
  const auto compute_from = [&]<std::size_t... Index>(int first, std::index_sequence<Index...>) {
  // A register may be read and written, but no lane depends on another.
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int step = 0; step < quarter; ++step) {
      const int lane = first + step;
      const auto result = Meaning{}(load_lane<Values>(operands.in[Index], lane)...);
      if constexpr (requires { result.flag; }) {
        store_lane(operands.out, lane, result.value);
        store_lane(operands.flags, lane, result.flag);
      } else if constexpr (Saturates) {
        store_lane(operands.out, lane, saturated<Result>(i64{result}));
      } else {
        store_lane(operands.out, lane, static_cast<Result>(result));
      }
    }
  };
  for (int first = 0; first < lane_count; first += quarter) {
    if (bits_at(operands.lanes, first, quarter) != 0)
      compute_from(first, std::index_sequence_for<Values...>());
  }
}

/// Out of line, since there are many hundreds.
Row make_row(std::string_view name, u32 traits, Type result, std::array<Type, 4> sources, Run run,
             Compute compute = nullptr, Compute saturating = nullptr);

template <class Signature>
struct RowMaker;

template <class Result, class... Sources>
struct RowMaker<Result(Sources...)> {
  using Value = Operand<Result>::Value;

  template <class Meaning>
  static Row lanewise(std::string_view name, u32 traits) {
    Compute saturating = nullptr;
    if constexpr (std::is_same_v<Result, Exact<Value>>)
      saturating = compute_lanes<Meaning, true, Value, typename Operand<Sources>::Value...>;
    if constexpr (requires(Value result) { result.flag; }) traits |= sets_flags;
    return make_row(name, traits, Operand<Result>::type, {Operand<Sources>::type...}, nullptr,
                    compute_lanes<Meaning, false, Value, typename Operand<Sources>::Value...>,
                    saturating);
  }

  static Row whole(std::string_view name, Run run, u32 traits) {
    return make_row(name, traits, Operand<Result>::type, {Operand<Sources>::type...}, run);
  }
};

template <class Signature, class Meaning>
Row row(std::string_view name, Meaning /*stateless*/, u32 traits = 0) {
  return RowMaker<Signature>::template lanewise<Meaning>(name, traits);
}

/// For an instruction that works on the whole wave. The signature only says what to decode.
template <class Signature = void()>
Row wave_row(std::string_view name, Run run, u32 traits = 0) {
  return RowMaker<Signature>::whole(name, run, traits);
}

inline void do_nothing(Wave& /*wave*/, const Instruction& /*instruction*/) {}

}  // namespace understudy::mocks::gpu
