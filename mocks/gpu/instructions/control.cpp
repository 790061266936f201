// Branches, calls, barriers, traps, the clock and the wave's own state.

#include <fmt/format.h>

#include "mocks/gpu/dispatch.hpp"
#include "mocks/gpu/instructions/lanewise.hpp"

namespace understudy::mocks::gpu {
namespace {

constexpr u64 ns_of_a_step = 2;

template <class Condition>
Row branch(std::string_view name, Condition /*stateless*/) {
  const Run run = [](Wave& wave, const Instruction& instruction) {
    if (Condition{}(wave)) wave.next += i64{4} * instruction.immediate;
  };
  return wave_row(name, run, ends_block | branches);
}

u64 address_after(const Wave& wave, const Instruction& instruction) {
  return wave.group->launch().image_address + instruction.offset + instruction.size_bytes;
}

void jump(Wave& wave, const Instruction& instruction) {
  wave.next = wave.value_of(instruction.sources[0]) - wave.group->launch().image_address;
  if (!wave.group->program().has_code_at(wave.next))
    wave.stop(instruction, Problem::fault, "calls or returns to where its module has no code");
  if (instruction.target != place::none)
    wave.set_pair(instruction.target, address_after(wave, instruction));
}

void trap(Wave& wave, const Instruction& instruction) {
  constexpr int debugger_trap = 3;  // which is ignored where none is attached
  if (instruction.immediate == debugger_trap) return;
  wave.group->dispatch().serve_hostcalls();
  wave.stop(instruction, Problem::fault, "traps, as a failed assertion or an abort does");
}

void sleep(Wave& wave, const Instruction& instruction) {
  wave.waiting.slept_ns += u64{40} * bits_at(instruction.immediate, 0, 7);
  wave.state = Wave::State::yielding;
}

// A wave that only waits for the time to pass sees it pass ever faster. One that also looks at a
// flag gives up no sooner than on hardware.
template <u32 Launch::* Kilohertz>
void read_clock(Wave& wave, const Instruction& instruction) {
  constexpr u32 reads_of_a_timer = 16;
  constexpr u64 longest_skip_ns = 1'000'000;
  Wave::Waiting& waiting = wave.waiting;
  if (waiting.clock_reads++ == 0) waiting.first_clock_ns = clock_ns(wave);
  if (!std::exchange(waiting.has_polled_since_clock, false) &&
      waiting.clock_reads > reads_of_a_timer)
    waiting.slept_ns += std::min((clock_ns(wave) - waiting.first_clock_ns) / 32, longest_skip_ns);
  const Launch& launch = wave.group->launch();
  const u64 now_ns = launch.start_ns + clock_ns(wave);
  wave.set_pair(instruction.target, now_ns / 1'000'000 * (launch.*Kilohertz) +
                                        now_ns % 1'000'000 * (launch.*Kilohertz) / 1'000'000);
}

struct HardwareField {
  explicit HardwareField(const Instruction& instruction)
      : number(bits_at(instruction.immediate, 0, 6)),
        first(bits_at(instruction.immediate, 6, 5)),
        mask(static_cast<u32>((u64{2} << bits_at(instruction.immediate, 11, 5)) - 1) << first) {}

  enum : u8 { mode = 1, hardware_id = 4, aperture_bases = 15, chiplet = 20 };
  u32 number;
  u32 first;
  u32 mask;
};

[[noreturn]] void refuse_register(const Wave& wave, const Instruction& instruction) {
  wave.stop(instruction, Problem::unmodelled,
            fmt::format("the hardware register {}", HardwareField(instruction).number));
}

void get_register(Wave& wave, const Instruction& instruction) {
  const HardwareField field(instruction);
  const u64 wave_number = wave.in_memory.id.wave;
  u32 value = 0;
  if (field.number == HardwareField::mode) {
    value = wave.mode;
  } else if (field.number == HardwareField::hardware_id) {
    value = wave_number / 4 | wave_number % 4 << 4 | wave.group->number() % 8 << 8;
  } else if (field.number == HardwareField::aperture_bases) {
    value = shared_aperture >> 32 | private_aperture >> 48;
  } else if (field.number != HardwareField::chiplet) {
    refuse_register(wave, instruction);
  }
  wave.scalars[instruction.target] = (value & field.mask) >> field.first;
}

void set_register(Wave& wave, const Instruction& instruction) {
  const HardwareField field(instruction);
  if (field.number != HardwareField::mode) refuse_register(wave, instruction);
  wave.set_mode((wave.mode & ~field.mask) |
                (wave.value_of(instruction.sources[0]) << field.first & field.mask));
}

void set_index(Wave& wave, const Instruction& instruction) {
  wave.scalars[place::m0] =
      (wave.scalars[place::m0] & ~0xffU) | (wave.value_of(instruction.sources[0]) & 0xff);
}

void wait_at_grid_barrier(Wave& wave, const Instruction& instruction) {
  if (wave.exec() == 0) return;
  if (!wave.group->launch().is_cooperative)
    wave.stop(instruction, Problem::fault,
              "waits for the whole grid, but the launch is not cooperative");
  wave.state = Wave::State::at_grid_barrier;
  wave.group->dispatch().arrive_at_grid_barrier(
      lanes_of(wave, instruction.sources[0])[std::countr_zero(wave.exec())]);
}

}  // namespace

u64 clock_ns(const Wave& wave) {
  return wave.steps * ns_of_a_step + wave.waiting.slept_ns + wave.group->dispatch().waited_ns();
}

// clang-format off
void add_control_rows(Table& t) {
  using enum Encoding;
  using In = const Instruction&;
  t.add(sopp, 1, wave_row("s_endpgm", [](Wave& w, In) { w.state = Wave::State::ended; }, ends_block));
  t.add(sopp, 2, branch("s_branch", [](Wave&) { return true; }));
  t.add(sopp, 4, branch("s_cbranch_scc0", [](Wave& w) { return !w.scc(); }));
  t.add(sopp, 5, branch("s_cbranch_scc1", [](Wave& w) { return w.scc(); }));
  t.add(sopp, 6, branch("s_cbranch_vccz", [](Wave& w) { return w.pair_at(place::vcc) == 0; }));
  t.add(sopp, 7, branch("s_cbranch_vccnz", [](Wave& w) { return w.pair_at(place::vcc) != 0; }));
  t.add(sopp, 8, branch("s_cbranch_execz", [](Wave& w) { return w.exec() == 0; }));
  t.add(sopp, 9, branch("s_cbranch_execnz", [](Wave& w) { return w.exec() != 0; }));
  t.add(sopp, 10, wave_row("s_barrier", [](Wave& w, In) { w.state = Wave::State::at_barrier; }, ends_block));
  t.add(sopp, 14, wave_row("s_sleep", sleep, ends_block | synchronises));
  t.add(sopp, 18, wave_row("s_trap", trap, ends_block | synchronises));
  t.add(sop1, 28, wave_row<u64()>("s_getpc_b64", [](Wave& w, In in) { w.set_pair(in.target, address_after(w, in)); }));
  t.add(sop1, 29, wave_row<void(u64)>("s_setpc_b64", jump, ends_block));
  t.add(sop1, 30, wave_row<u64(u64)>("s_swappc_b64", jump, ends_block));
  t.add(sopk, 21, wave_row<u64()>("s_call_b64", [](Wave& w, In in) {
    w.set_pair(in.target, address_after(w, in));
    w.next += i64{4} * in.immediate; }, ends_block));

  t.add(sopk, 17, wave_row<u32()>("s_getreg_b32", get_register));
  t.add(sopk, 18, wave_row<void(u32)>("s_setreg_b32", set_register));
  t.add(sopk, 20, wave_row<void(u32)>("s_setreg_imm32_b32", set_register, literal_last));
  t.add(sopc, 17, wave_row<void(u32)>("s_set_gpr_idx_on", [](Wave& w, In in) {
    set_index(w, in);
    w.indexed_operands = in.immediate & 0xf; }, ends_block));
  t.add(sop1, 50, wave_row<void(u32)>("s_set_gpr_idx_idx", set_index));
  t.add(sopp, 28, wave_row("s_set_gpr_idx_off", [](Wave& w, In) { w.indexed_operands = 0; }, ends_block));
  t.add(smem, 36, wave_row<u64()>("s_memtime", read_clock<&Launch::clock_khz>, synchronises));
  t.add(smem, 37, wave_row<u64()>("s_memrealtime", read_clock<&Launch::wall_clock_khz>, synchronises));
  t.add(ds, 153, wave_row<void(u32)>("ds_gws_init", do_nothing, synchronises));
  t.add(ds, 157, wave_row<void(u32)>("ds_gws_barrier", wait_at_grid_barrier, ends_block | synchronises));

  // Each access is done when its instruction is, and there are no caches.
  t.add(sopp, 0, wave_row("s_nop", do_nothing));
  t.add(sopp, 3, wave_row("s_wakeup", do_nothing));
  t.add(sopp, 12, wave_row("s_waitcnt", do_nothing));
  t.add(sopp, 15, wave_row("s_setprio", do_nothing));
  t.add(sopp, 16, wave_row("s_sendmsg", do_nothing));
  t.add(sopp, 19, wave_row("s_icache_inv", do_nothing));
  t.add(smem, 32, wave_row("s_dcache_inv", do_nothing));
  t.add(smem, 33, wave_row("s_dcache_wb", do_nothing));
  t.add(smem, 34, wave_row("s_dcache_inv_vol", do_nothing));
  t.add(smem, 35, wave_row("s_dcache_wb_vol", do_nothing));
  t.add(vop1, 0, wave_row("v_nop", do_nothing));
  t.add(ds, 20, wave_row("ds_nop", do_nothing));
  t.add(mubuf, 40, wave_row("buffer_wbl2", do_nothing), from_gfx90a);
  t.add(mubuf, 41, wave_row("buffer_invl2", do_nothing), gfx90a);
  t.add(mubuf, 41, wave_row("buffer_inv", do_nothing), from_gfx942);
  t.add(mubuf, 62, wave_row("buffer_wbinvl1", do_nothing));
  t.add(mubuf, 63, wave_row("buffer_wbinvl1_vol", do_nothing));
}
// clang-format on

}  // namespace understudy::mocks::gpu
