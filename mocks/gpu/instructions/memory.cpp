// Loads, stores and atomics: where each lane's address lies, and how its registers map to bytes.

#include "mocks/gpu/accesses.hpp"
#include "mocks/gpu/instructions/lanewise.hpp"
#include "mocks/gpu/instructions/numbers.hpp"

namespace understudy::mocks::gpu {
namespace {

constexpr Lanes no_offsets{};

/// Room for the most that a wave moves at once.
using Staged = std::array<Lanes, most_bytes_of_a_lane / 4>;

template <int Words>
void interleave(const Lanes* registers, Staged& staged) {
  auto* __restrict words = reinterpret_cast<u32*>(staged.data());
  for (int lane = 0; lane < lane_count; ++lane) {
#pragma GCC unroll 4
    for (int word = 0; word < Words; ++word) words[lane * Words + word] = registers[word][lane];
  }
}

template <int Words>
void separate(const Staged& staged, Staged& registers) {
  const auto* __restrict words = reinterpret_cast<const u32*>(staged.data());
  for (int lane = 0; lane < lane_count; ++lane) {
#pragma GCC unroll 4
    for (int word = 0; word < Words; ++word) registers[word][lane] = words[lane * Words + word];
  }
}

template <class Narrow>
void widen(const Staged& staged, Lanes& values) {
  std::array<Narrow, lane_count> narrow;
  std::memcpy(narrow.data(), staged.data(), sizeof narrow);
  for (int lane = 0; lane < lane_count; ++lane)
    values[lane] = narrow[lane];  // NOLINT(bugprone-signed-char-misuse)
}

template <class Narrow>
void narrow_down(const Lanes& values, int shift, Staged& staged) {
  std::array<Narrow, lane_count> narrow;
  for (int lane = 0; lane < lane_count; ++lane)
    narrow[lane] = static_cast<Narrow>(values[lane] >> shift);
  std::memcpy(staged.data(), narrow.data(), sizeof narrow);
}

GPU_VECTORISED void store(Wave& wave, const Instruction& instruction, const Addresses& addresses,
                          int size_bytes, const Lanes* registers) {
  Staged staged;
  const int shift = instruction.row->has(high_half) ? 16 : 0;
  switch (size_bytes) {
    case 1:
      narrow_down<u8>(*registers, shift, staged);
      break;
    case 2:
      narrow_down<u16>(*registers, shift, staged);
      break;
    case 4:
      staged[0] = *registers;
      break;
    case 8:
      interleave<2>(registers, staged);
      break;
    case 12:
      interleave<3>(registers, staged);
      break;
    default:
      interleave<4>(registers, staged);
  }
  transfer(wave, instruction, addresses, size_bytes, true,
           reinterpret_cast<std::byte*>(staged.data()));
}

/// A lane that runs and has no address gets zeros.
GPU_VECTORISED void load(Wave& wave, const Instruction& instruction, const Addresses& addresses,
                         int size_bytes, Lanes* registers) {
  const Row& row = *instruction.row;
  const int words = (size_bytes + 3) / 4;
  Staged staged;
  if (addresses.lanes != all_lanes) std::fill_n(staged.begin(), words, Lanes{});
  transfer(wave, instruction, addresses, size_bytes, false,
           reinterpret_cast<std::byte*>(staged.data()));
  if (size_bytes == 4) return assign_lanes(*registers, staged[0], wave.exec());
  Staged values;
  switch (size_bytes) {
    case 1:
      row.has(signed_load) ? widen<i8>(staged, values[0]) : widen<u8>(staged, values[0]);
      break;
    case 2:
      row.has(signed_load) ? widen<i16>(staged, values[0]) : widen<u16>(staged, values[0]);
      break;
    case 8:
      separate<2>(staged, values);
      break;
    case 12:
      separate<3>(staged, values);
      break;
    default:
      separate<4>(staged, values);
  }
  if (row.has(low_half | high_half)) {
    const int shift = row.has(high_half) ? 16 : 0;
    for (int lane = 0; lane < lane_count; ++lane)
      values[0][lane] =
          (values[0][lane] & 0xffff) << shift | (registers[0][lane] & 0xffff0000 >> shift);
  }
  for (int word = 0; word < words; ++word) assign_lanes(registers[word], values[word], wave.exec());
}

[[gnu::noinline]] void update(Wave& wave, const Instruction& instruction,
                              const Addresses& addresses) {
  const int words = instruction.row->size_bytes / 4;
  const auto values_at = [&](u16 first) {
    LaneValues values;
    for (int lane = 0; lane < lane_count; ++lane)
      values[lane] = words == 2 ? load_lane<u64>(wave.vector_at(first), lane)
                                : load_lane<u32>(wave.vector_at(first), lane);
    return values;
  };
  const u16 first = instruction.sources[1].place;
  LaneValues data = values_at(first);
  const bool has_own_second =
      instruction.encoding == Encoding::ds && instruction.row->has(two_values);
  update_atomically(wave, instruction, addresses, data,
                    values_at(has_own_second ? instruction.sources[3].place : first + words));
  if (instruction.target == place::none) return;
  for_each_lane(wave.exec(), [&](int lane) {
    for (int word = 0; word < words; ++word)
      wave.vector_at(instruction.target)[word][lane] =
          has_bit(addresses.lanes, lane) ? data[lane] >> 32 * word : 0;
  });
}

/// `first_word`: of its registers, for an instruction that is done in parts.
[[gnu::noinline]] void carry_out(Wave& wave, const Instruction& instruction,
                                 const Addresses& addresses, int size_bytes, int first_word = 0) {
  if (instruction.row->has(loads)) {
    load(wave, instruction, addresses, size_bytes, wave.vector_at(instruction.target) + first_word);
  } else if (instruction.row->has(stores)) {
    store(wave, instruction, addresses, size_bytes,
          wave.vector_at(instruction.sources[1].place) + first_word);
  } else {
    update(wave, instruction, addresses);
  }
}

u64 optional_scalar(const Wave& wave, const Source& source) {
  if (source.type == Type::none) return 0;
  return source.type == Type::b64 ? wave.value_of(source) : static_cast<u32>(wave.value_of(source));
}

GPU_VECTORISED void run_flat(Wave& wave, const Instruction& instruction) {
  constexpr std::array spaces{Space::flat, Space::stack, Space::memory};
  Addresses addresses;
  addresses.space = spaces[static_cast<int>(instruction.segment)];
  addresses.lanes = wave.exec();
  if (addresses.lanes == 0) return;
  const Source& own = instruction.sources[0];
  const Lanes& low = own.type != Type::none ? *wave.vector_at(own.place) : no_offsets;
  const Lanes& high = own.type == Type::b64 ? wave.vector_at(own.place)[1] : no_offsets;
  const u64 base = optional_scalar(wave, instruction.sources[2]) + i64{instruction.immediate};
  for (int lane = 0; lane < lane_count; ++lane)
    addresses.of_lane[lane] = base + (low[lane] | u64{high[lane]} << 32);
  carry_out(wave, instruction, addresses, instruction.row->size_bytes);
}

GPU_VECTORISED void run_lds(Wave& wave, const Instruction& instruction) {
  const Row& row = *instruction.row;
  Addresses addresses;
  addresses.space = Space::lds;
  addresses.lanes = wave.exec();
  if (addresses.lanes == 0) return;
  const Lanes bases = *wave.vector_at(instruction.sources[0].place);
  for (int part = 0; part < (row.has(two_addresses) ? 2 : 1); ++part) {
    const u32 stride = row.size_bytes * (row.has(stride_of_64) ? 64 : 1);
    const u32 offset = row.has(two_addresses) ? bits_at(instruction.immediate, 8 * part, 8) * stride
                                              : instruction.immediate;
    for (int lane = 0; lane < lane_count; ++lane) addresses.of_lane[lane] = bases[lane] + offset;
    if (part == 1 && row.has(stores)) {
      [&] [[gnu::noinline]] {
        store(wave, instruction, addresses, row.size_bytes,
              wave.vector_at(instruction.sources[3].place));
      }();
    } else {
      carry_out(wave, instruction, addresses, row.size_bytes, part * row.size_bytes / 4);
    }
  }
}

struct BufferDescriptor {
  BufferDescriptor(const Wave& wave, u16 first)
      : base(wave.pair_at(first) << 16 >> 16),
        stride(bits_at(wave.pair_at(first), 48, 14)),
        records(wave.scalars[first + 2]),
        is_swizzled(has_bit(wave.pair_at(first), 63)),
        adds_lane(has_bit(wave.scalars[first + 3], 23)) {}

  u64 base;
  u32 stride;
  u32 records;
  bool is_swizzled;
  bool adds_lane;
};

[[gnu::noinline]] void load_into_lds(Wave& wave, const Instruction& instruction,
                                     Addresses& addresses) {
  Lanes values{};
  load(wave, instruction, addresses, instruction.row->size_bytes, &values);
  addresses.space = Space::lds;
  addresses.lanes = wave.exec();
  for (int lane = 0; lane < lane_count; ++lane)
    addresses.of_lane[lane] =
        bits_at(wave.scalars[place::m0], 0, 16) + instruction.immediate + 4 * lane;
  store(wave, instruction, addresses, 4, &values);
}

// What lies past the end that the descriptor states reads as zeros and takes no store, word by
// word. Libraries rely on that, so it is no finding.
GPU_VECTORISED void run_buffer(Wave& wave, const Instruction& instruction) {
  if (wave.exec() == 0) return;
  const BufferDescriptor buffer(wave, instruction.sources[2].place);
  const u16 own = instruction.sources[0].place;
  const Lanes offsets =
      instruction.has_offset ? wave.vector_at(own)[instruction.has_index ? 1 : 0] : no_offsets;
  const u32 scalar_offset = wave.value_of(instruction.sources[3]);
  const int size_bytes = instruction.row->size_bytes;
  Addresses addresses;
  addresses.lanes = wave.exec();
  if (buffer.is_swizzled && buffer.base >> 32 == stack_buffer >> 32) {
    // These two count the bytes of all lanes.
    const u32 frame =
        (static_cast<u32>(buffer.base) + scalar_offset) / lane_count + instruction.immediate;
    addresses.space = Space::stack;
    for (int lane = 0; lane < lane_count; ++lane) addresses.of_lane[lane] = frame + offsets[lane];
    return carry_out(wave, instruction, addresses, size_bytes);
  }
  if (buffer.is_swizzled || buffer.adds_lane)
    wave.stop(instruction, Problem::unmodelled, "swizzled buffers");

  addresses.space = Space::memory;
  const Lanes indices = instruction.has_index ? *wave.vector_at(own) : no_offsets;
  const bool counts_records = instruction.has_index && buffer.stride != 0;
  const auto lanes_in_range = [&](u32 end) {
    Lanes is_in_range;
    for (int lane = 0; lane < lane_count; ++lane) {
      const u64 last = u64{offsets[lane] + instruction.immediate} + scalar_offset + end;
      is_in_range[lane] = (counts_records ? indices[lane] < buffer.records : last <= buffer.records)
                              ? UINT32_MAX
                              : 0;
    }
    return mask_of(is_in_range) & wave.exec();
  };
  const LaneMask whole = lanes_in_range(size_bytes);
  const bool is_cut =
      size_bytes > 4 && instruction.row->update == nullptr && lanes_in_range(4) != whole;
  for (int word = 0; word < (is_cut ? size_bytes / 4 : 1); ++word) {
    addresses.lanes = is_cut ? lanes_in_range(4 * word + 4) : whole;
    for (int lane = 0; lane < lane_count; ++lane) {
      addresses.of_lane[lane] = buffer.base + scalar_offset + u64{indices[lane]} * buffer.stride +
                                (offsets[lane] + instruction.immediate + 4 * word);
    }
    if (instruction.goes_to_lds) return load_into_lds(wave, instruction, addresses);
    carry_out(wave, instruction, addresses, is_cut ? 4 : size_bytes, word);
  }
}

u64 scalar_offset_of(const Wave& wave, const Instruction& instruction) {
  return i64{instruction.immediate} + optional_scalar(wave, instruction.sources[3]);
}

void run_scalar_load(Wave& wave, const Instruction& instruction) {
  const u64 address = wave.value_of(instruction.sources[2]) + scalar_offset_of(wave, instruction);
  load_scalars(wave, instruction, address & ~u64{3},
               {&wave.scalars[instruction.target], instruction.row->size_bytes / 4U});
}

void run_scalar_buffer_load(Wave& wave, const Instruction& instruction) {
  const BufferDescriptor buffer(wave, instruction.sources[2].place);
  const u64 offset = scalar_offset_of(wave, instruction) & ~u64{3};
  const u64 end = u64{buffer.records} * std::max(buffer.stride, 1U);
  const std::span into(&wave.scalars[instruction.target], instruction.row->size_bytes / 4U);
  std::ranges::fill(into, 0);
  const u64 words = std::min<u64>(into.size(), (end - std::min(end, offset)) / 4);
  if (words != 0) load_scalars(wave, instruction, buffer.base + offset, into.first(words));
}

struct TransferRow {
  u32 opcode;
  const char* name;
  u8 size_bytes;
  u32 traits;
};

// clang-format off
constexpr TransferRow memory_transfers[] = {
    {16, "load_ubyte", 1, loads}, {17, "load_sbyte", 1, loads | signed_load},
    {18, "load_ushort", 2, loads}, {19, "load_sshort", 2, loads | signed_load},
    {20, "load_dword", 4, loads}, {21, "load_dwordx2", 8, loads}, {22, "load_dwordx3", 12, loads}, {23, "load_dwordx4", 16, loads},
    {24, "store_byte", 1, stores}, {25, "store_byte_d16_hi", 1, stores | high_half},
    {26, "store_short", 2, stores}, {27, "store_short_d16_hi", 2, stores | high_half},
    {28, "store_dword", 4, stores}, {29, "store_dwordx2", 8, stores}, {30, "store_dwordx3", 12, stores}, {31, "store_dwordx4", 16, stores},
    {32, "load_ubyte_d16", 1, loads | low_half}, {33, "load_ubyte_d16_hi", 1, loads | high_half},
    {34, "load_sbyte_d16", 1, loads | signed_load | low_half}, {35, "load_sbyte_d16_hi", 1, loads | signed_load | high_half},
    {36, "load_short_d16", 2, loads | low_half}, {37, "load_short_d16_hi", 2, loads | high_half},
};

constexpr u32 read_two = loads | two_addresses;
constexpr u32 write_two = stores | two_addresses | two_values;
constexpr TransferRow lds_transfers[] = {
    {13, "write_b32", 4, stores}, {14, "write2_b32", 4, write_two}, {15, "write2st64_b32", 4, write_two | stride_of_64},
    {77, "write_b64", 8, stores}, {78, "write2_b64", 8, write_two}, {79, "write2st64_b64", 8, write_two | stride_of_64},
    {30, "write_b8", 1, stores}, {31, "write_b16", 2, stores}, {222, "write_b96", 12, stores}, {223, "write_b128", 16, stores},
    {84, "write_b8_d16_hi", 1, stores | high_half}, {85, "write_b16_d16_hi", 2, stores | high_half},
    {54, "read_b32", 4, loads}, {55, "read2_b32", 4, read_two}, {56, "read2st64_b32", 4, read_two | stride_of_64},
    {118, "read_b64", 8, loads}, {119, "read2_b64", 8, read_two}, {120, "read2st64_b64", 8, read_two | stride_of_64},
    {57, "read_i8", 1, loads | signed_load}, {58, "read_u8", 1, loads}, {59, "read_i16", 2, loads | signed_load}, {60, "read_u16", 2, loads},
    {254, "read_b96", 12, loads}, {255, "read_b128", 16, loads},
    {86, "read_u8_d16", 1, loads | low_half}, {87, "read_u8_d16_hi", 1, loads | high_half},
    {88, "read_i8_d16", 1, loads | signed_load | low_half}, {89, "read_i8_d16_hi", 1, loads | signed_load | high_half},
    {90, "read_u16_d16", 2, loads | low_half}, {91, "read_u16_d16_hi", 2, loads | high_half},
};
// clang-format on

Row row_of(const TransferRow& form, const std::string& prefix, Run run, Update change) {
  return {.name = prefix + form.name,
          .run = run,
          .traits = form.traits,
          .size_bytes = form.size_bytes,
          .update = change};
}

class MemoryRows {
 public:
  explicit MemoryRows(Table& table) : table_(table) {}

  /// A flat instruction's name begins with that of its segment, which the row does not know.
  [[gnu::noinline]] void add_to_memory(const TransferRow& form, Update change = nullptr,
                                       u8 architectures = any_architecture) {
    table_.add(Encoding::flat, form.opcode, row_of(form, "", run_flat, change), architectures);
    table_.add(Encoding::mubuf, form.opcode, row_of(form, "buffer_", run_buffer, change),
               architectures);
  }

  [[gnu::noinline]] void add_to_lds(const TransferRow& form, Update change = nullptr,
                                    u8 architectures = any_architecture) {
    Row row = row_of(form, "ds_", run_lds, change);
    row.sources[0] = Type::b32;
    table_.add(Encoding::ds, form.opcode, std::move(row), architectures);
  }

  template <class T, class Meaning>
  static u64 updated(u64 old, u64 data, u64 second) {
    const auto value = [](u64 bits) { return std::bit_cast<T>(static_cast<BitsOf<T>>(bits)); };
    if constexpr (std::is_invocable_v<Meaning, T, T>)
      return bits_of(static_cast<T>(Meaning{}(value(old), value(data))));
    else
      return bits_of(static_cast<T>(Meaning{}(value(old), value(data), value(second))));
  }

  template <class T, class Meaning>
  void atomic(u32 opcode, const std::string& name, Meaning /*stateless*/,
              u8 architectures = any_architecture) {
    const u32 traits = std::is_invocable_v<Meaning, T, T> ? 0 : u32{two_values};
    add_to_memory({opcode, ("atomic_" + name).c_str(), sizeof(T), traits}, updated<T, Meaning>,
                  architectures);
  }
  template <class Narrow, class Wide>
  void atomics(u32 opcode, const std::string& name, auto meaning) {
    atomic<Narrow>(opcode, name, meaning);
    atomic<Wide>(opcode + 32, name + "_x2", meaning);
  }

  /// With its twin that gives the old value.
  template <class T, class Meaning>
  void lds_atomic(u32 opcode, const std::string& name, const std::string& type,
                  Meaning /*stateless*/, u8 architectures = any_architecture, u32 distance = 32) {
    const u32 traits = std::is_invocable_v<Meaning, T, T> ? 0 : u32{two_values};
    if (name != "wrxchg")
      add_to_lds({opcode, (name + "_" + type).c_str(), sizeof(T), traits}, updated<T, Meaning>,
                 architectures);
    add_to_lds(
        {opcode + distance, (name + "_rtn_" + type).c_str(), sizeof(T), traits | returns_old},
        updated<T, Meaning>, architectures);
  }
  template <class Narrow, class Wide>
  void lds_atomics(u32 opcode, const std::string& name, const std::string& kind, auto meaning) {
    lds_atomic<Narrow>(opcode, name, kind + "32", meaning);
    lds_atomic<Wide>(opcode + 64, name, kind + "64", meaning);
  }

 private:
  Table& table_;
};

}  // namespace

// clang-format off
void add_memory_rows(Table& table) {
  for (u32 index = 0; index < 5; ++index) {
    const std::string width = index == 0 ? "dword" : "dwordx" + std::to_string(1 << index);
    const auto size_bytes = static_cast<u8>(4 << index);
    table.add(Encoding::smem, index, {"s_load_" + width, run_scalar_load, loads, Type::b32, {}, {}, {}, size_bytes});
    table.add(Encoding::smem, 8 + index, {"s_buffer_load_" + width, run_scalar_buffer_load, loads, Type::b32, {}, {}, {}, size_bytes});
  }
  MemoryRows t(table);
  for (const TransferRow& form : memory_transfers) t.add_to_memory(form);
  for (const TransferRow& form : lds_transfers) t.add_to_lds(form);

  const auto swap = [](auto, auto data) { return data; };
  const auto add = [](auto old, auto data) { return old + data; };
  const auto subtract = [](auto old, auto data) { return old - data; };
  const auto with_and = [](auto old, auto data) { return old & data; };
  const auto with_or = [](auto old, auto data) { return old | data; };
  const auto with_xor = [](auto old, auto data) { return old ^ data; };
  const auto increment = [](auto old, auto limit) { return old >= limit ? 0 : old + 1; };
  const auto decrement = [](auto old, auto limit) { return old == 0 || old > limit ? limit : old - 1; };
  const auto store_if = [](auto old, auto expected, auto data) { return old == expected ? data : old; };
  const auto add_f16 = [](u32 a, u32 b) { return to_f16(from_f16(a) + from_f16(b)) | to_f16(from_f16(a >> 16) + from_f16(b >> 16)) << 16; };
  const auto add_bf16 = [](u32 a, u32 b) { return to_bf16(from_bf16(a) + from_bf16(b)) | to_bf16(from_bf16(a >> 16) + from_bf16(b >> 16)) << 16; };

  t.atomics<u32, u64>(64, "swap", swap);
  t.atomics<u32, u64>(65, "cmpswap", [](auto old, auto data, auto expected) { return old == expected ? data : old; });
  t.atomics<u32, u64>(66, "add", add);
  t.atomics<u32, u64>(67, "sub", subtract);
  t.atomics<i32, i64>(68, "smin", minimum);
  t.atomics<u32, u64>(69, "umin", minimum);
  t.atomics<i32, i64>(70, "smax", maximum);
  t.atomics<u32, u64>(71, "umax", maximum);
  t.atomics<u32, u64>(72, "and", with_and);
  t.atomics<u32, u64>(73, "or", with_or);
  t.atomics<u32, u64>(74, "xor", with_xor);
  t.atomics<u32, u64>(75, "inc", increment);
  t.atomics<u32, u64>(76, "dec", decrement);
  t.atomic<f32>(77, "add_f32", add);
  t.atomic<u32>(78, "pk_add_f16", add_f16);
  t.atomic<f64>(79, "add_f64", add, from_gfx90a);
  t.atomic<f64>(80, "min_f64", minimum, from_gfx90a);
  t.atomic<f64>(81, "max_f64", maximum, from_gfx90a);
  t.atomic<u32>(82, "pk_add_bf16", add_bf16, from_gfx942);

  t.lds_atomics<u32, u64>(0, "add", "u", add);
  t.lds_atomics<u32, u64>(1, "sub", "u", subtract);
  t.lds_atomics<u32, u64>(2, "rsub", "u", [](auto old, auto data) { return data - old; });
  t.lds_atomics<u32, u64>(3, "inc", "u", increment);
  t.lds_atomics<u32, u64>(4, "dec", "u", decrement);
  t.lds_atomics<i32, i64>(5, "min", "i", minimum);
  t.lds_atomics<i32, i64>(6, "max", "i", maximum);
  t.lds_atomics<u32, u64>(7, "min", "u", minimum);
  t.lds_atomics<u32, u64>(8, "max", "u", maximum);
  t.lds_atomics<u32, u64>(9, "and", "b", with_and);
  t.lds_atomics<u32, u64>(10, "or", "b", with_or);
  t.lds_atomics<u32, u64>(11, "xor", "b", with_xor);
  t.lds_atomics<u32, u64>(12, "mskor", "b", [](auto old, auto mask, auto data) { return (old & ~mask) | data; });
  t.lds_atomics<u32, u64>(13, "wrxchg", "b", swap);
  t.lds_atomics<u32, u64>(16, "cmpst", "b", store_if);
  t.lds_atomics<f32, f64>(17, "cmpst", "f", store_if);
  t.lds_atomics<f32, f64>(18, "min", "f", minimum);
  t.lds_atomics<f32, f64>(19, "max", "f", maximum);
  t.lds_atomic<f32>(21, "add", "f32", add);
  t.lds_atomic<f64>(92, "add", "f64", add, from_gfx90a);
  t.lds_atomic<u32>(23, "pk_add", "f16", add_f16, from_gfx942, 160);
  t.lds_atomic<u32>(24, "pk_add", "bf16", add_bf16, from_gfx942, 160);
}
// clang-format on

}  // namespace understudy::mocks::gpu
