#include "mocks/gpu/accesses.hpp"

#include <algorithm>
#include <atomic>

#include "mocks/gpu/dispatch.hpp"
#include "mocks/gpu/padding.hpp"

namespace understudy::mocks::gpu {
namespace {

void report(Wave& wave, Problem problem) {
  std::vector<Problem>& problems = wave.group->problems;
  const auto is_same = [&](const Problem& each) {
    return each.kind == problem.kind && each.place.offset == problem.place.offset;
  };
  wave.group->was_refused_memory |=
      problem.kind == Problem::refused_access || problem.kind == Problem::out_of_bounds;
  if (std::ranges::none_of(problems, is_same)) problems.push_back(std::move(problem));
}

/// Programs use an exchange as a store.
bool is_exchange(const Instruction& atomic) {
  const std::string_view name = atomic.row->name;
  return name.find("atomic_swap") != std::string_view::npos || name.starts_with("ds_wrxchg");
}

/// Locks are released by what looks like a plain store, and a plain load often comes before an
/// atomic to spare it. So only arithmetic races with a store, and with a load only a sum that is
/// not read back.
bool races_with_plain_access(const Instruction& atomic, bool is_a_store) {
  const auto has = [&](const char* word) {
    return atomic.row->name.find(word) != std::string::npos;
  };
  if (atomic.row->update == nullptr) return false;
  const bool is_a_sum = std::ranges::any_of(std::array{"add", "sub", "inc", "dec"}, has);
  return is_a_store ? is_a_sum || has("min") || has("max")
                    : is_a_sum && atomic.target == place::none;
}

/// One instruction's way to LDS, or to the memory of the device and the host.
class Port {
 public:
  Port(Wave& wave, const Instruction& instruction, bool is_lds, bool writes, int lane_bytes)
      : wave_(wave),
        group_(*wave.group),
        instruction_(instruction),
        lock_(is_lds ? std::unique_lock<std::mutex>() : group_.dispatch().lock_memory()),
        order_(is_lds ? group_.lds_order : group_.dispatch().order()),
        own_(is_lds ? wave.in_lds : wave.in_memory),
        buffer_(is_lds ? &group_.lds : nullptr),
        lane_bytes_(lane_bytes),
        is_lds_(is_lds),
        writes_(writes),
        use_(!instruction.is_coherent ? writes ? Use::write : Use::read
             : writes                 ? Use::atomic
                                      : Use::poll) {
    order_.begin_access(own_);
    group_.memory_steps += is_lds ? 0 : 1;
  }

  /// For lanes in a row from `lane` on.
  void move(u64 address, u32 size_bytes, int lane, std::byte* data) {
    if (buffer_ == nullptr || !buffer_->holds(address, size_bytes)) [[unlikely]] {
      if (!find(address) || !buffer_->holds(address, size_bytes))
        return move_in_parts(address, size_bytes, lane, data);
    }
    std::byte* bytes = buffer_->bytes + (address - buffer_->start);
    if (buffer_->tracks_contents) [[unlikely]]
      check_contents(address, size_bytes, lane, writes_);
    check(address, size_bytes, lane, data);
    if (!writes_) {
      std::memcpy(data, bytes, size_bytes);
    } else if (size_bytes > 8 || std::memcmp(bytes, data, size_bytes) != 0) {
      std::memcpy(bytes, data, size_bytes);
      has_changed_ = true;
    }
  }

  /// Compilers widen a scalar load, up to its alignment, past the end of what the program reads.
  u32 size_without_widening(u64 address, u32 size_bytes) {
    if (!find(address)) return size_bytes;
    const u64 left = buffer_->start + buffer_->size_bytes - address;
    const bool may_be_widened = left * 2 > size_bytes || size_bytes == 4;
    return left < size_bytes && may_be_widened &&
                   address / 4096 == (address + size_bytes - 1) / 4096
               ? left
               : size_bytes;
  }

  template <class Word>
  u64 update(u64 address, int lane, u64 data, u64 second) {
    if (!find(address) || !buffer_->holds(address, sizeof(Word))) {
      refuse(address, lane);
      return 0;
    }
    std::byte* bytes = buffer_->bytes + (address - buffer_->start);
    if (reinterpret_cast<std::uintptr_t>(bytes) % sizeof(Word) != 0)
      throw Problem{Problem::fault, wave_.place_of(instruction_, lane),
                    "makes an atomic access that is not aligned"};
    // AMD's "Hardware atomics operation support". A compiler emits these only when it is told to.
    if (buffer_->is_fine_grained_on_host && group_.program().architecture() <= gfx90a &&
        instruction_.row->name.find("_f") != std::string_view::npos) {
      report(wave_, {Problem::fault, wave_.place_of(instruction_, lane),
                     "makes an unsafe floating-point atomic on coherent host memory, where this "
                     "GPU drops it"});
      return 0;
    }
    if (buffer_->tracks_contents) [[unlikely]]
      check_contents(address, sizeof(Word), lane, is_exchange(instruction_));
    // The CPU may be at the same word.
    const std::atomic_ref word(*reinterpret_cast<Word*>(bytes));
    Word old = word.load();
    Word updated = 0;
    do {
      updated = static_cast<Word>(instruction_.row->update(old, data, second));
    } while (updated != old && !word.compare_exchange_weak(old, updated));
    has_changed_ |= updated != old;
    use_ = updated != old ? Use::atomic : Use::poll;
    check(address, sizeof(Word), lane, bytes);
    return old;
  }

  /// `is_atomic`: others may have released something to it.
  void finish(bool is_atomic, u64 first_address) {
    if (has_changed_ && !is_lds_) group_.dispatch().note_change();
    if (!is_atomic && !saw_a_flag_) return;
    group_.acquire(wave_, is_lds_ || !is_atomic);
    if (!has_changed_) wave_.note_poll(instruction_, first_address);
  }

 private:
  bool find(u64 address) {
    if (is_lds_) return buffer_->holds(address, 1);
    auto& recent = group_.recent_buffers;
    for (Buffer* each : recent) {
      buffer_ = each;
      if (each != nullptr && each->holds(address, 1) && (each->is_writable || !writes_))
        return true;
    }
    buffer_ = group_.dispatch().buffer_at(address, writes_);
    if (buffer_ == nullptr) return false;
    std::shift_right(recent.begin(), recent.end(), 1);
    recent.front() = buffer_;
    return true;
  }

  [[nodiscard]] Problem problem(Problem::Kind kind, u64 address, int lane) const {
    return {kind,    wave_.place_of(instruction_, lane), "",
            address, static_cast<u32>(lane_bytes_),      writes_,
            is_lds_};
  }

  void refuse(u64 address, int lane) {
    // Tensile's kernels go there on purpose, where hardware reads zeros and drops a write.
    if (is_lds_ && address >> 16 == 0xf0) return;
    report(wave_,
           problem(is_lds_ ? Problem::out_of_bounds : Problem::refused_access, address, lane));
  }

  /// One access may lie in two windows that adjoin.
  [[gnu::noinline]] void move_in_parts(u64 address, u32 size_bytes, int lane, std::byte* data) {
    for (u32 done = 0; done < size_bytes;) {
      const u32 lanes_done = done / lane_bytes_;
      u32 part = std::min<u32>(lane_bytes_ - done % lane_bytes_, size_bytes - done);
      if (find(address + done)) {
        part = std::min<u64>(part, buffer_->start + buffer_->size_bytes - (address + done));
        move(address + done, part, lane + static_cast<int>(lanes_done), data + done);
      } else {
        refuse(address + u64{lanes_done} * lane_bytes_, lane + static_cast<int>(lanes_done));
        if (!writes_) std::memset(data + done, 0, part);
      }
      done += part;
    }
  }

  void check(u64 address, u32 size_bytes, int lane, const std::byte* data) {
    if (!buffer_->is_checked) return;
    buffer_->new_uses |= 1 << static_cast<int>(use_);
    const u64 offset = address - buffer_->start;
    const u32 in_first_page =
        std::min<u64>(size_bytes, Shadow::page_bytes - offset % Shadow::page_bytes);
    check_in_page(offset, in_first_page, lane, data);
    if (in_first_page != size_bytes) [[unlikely]]
      check_in_next_page(offset + in_first_page, size_bytes - in_first_page,
                         lane + static_cast<int>(in_first_page) / lane_bytes_,
                         data + in_first_page);
  }

  [[gnu::noinline]] void check_contents(u64 address, u32 size_bytes, int lane, bool only_writes) {
    if (has_contents(address, size_bytes, only_writes)) return;
    for (const u64 end = address + size_bytes; address < end; address += lane_bytes_, ++lane) {
      const u64 lanes_end = std::min<u64>(address + lane_bytes_, end);
      if (!has_contents(address, lanes_end - address, false) &&
          !lacks_only_padding(address, lanes_end))
        return report(wave_, problem(Problem::uninitialized, address, lane));
    }
  }

  bool has_contents(u64 address, u64 size_bytes, bool writes) {
    return is_lds_ ? group_.has_lds_contents(address, size_bytes, writes)
                   : group_.dispatch().environment().has_contents(address, size_bytes, writes);
  }

  /// A compiler loads a whole struct at once.
  bool lacks_only_padding(u64 address, u64 end) {
    const auto end_of_run = [&](u64 at, bool is_written) {
      while (at < end && has_contents(at, 1, false) == is_written) ++at;
      return at;
    };
    for (u64 start = 0; (start = end_of_run(address, true)) < end;) {
      const u64 gap_end = end_of_run(start, false);
      if (!Gap{start, gap_end, start - address, end_of_run(gap_end, true) - gap_end}
               .may_be_padding())
        return false;
      address = gap_end;
    }
    return true;
  }

  [[gnu::noinline]] void check_in_next_page(u64 offset, u32 size_bytes, int lane,
                                            const std::byte* data) {
    check_in_page(offset, size_bytes, lane, data);
  }

  void check_in_page(u64 offset, u32 size_bytes, int lane, const std::byte* data) {
    Shadow::Page& page = buffer_->shadow.page_for(offset, size_bytes);
    const u32 count = size_bytes >> page.cell_shift;
    // With a constant, a lane that is by itself goes through no vector loop.
    count == 1 ? check_cells(page, offset, size_bytes, lane, data, std::integral_constant<u32, 1>())
               : check_cells(page, offset, size_bytes, lane, data, count);
  }

  void check_cells(Shadow::Page& page, u64 offset, u32 size_bytes, int lane, const std::byte* data,
                   auto count) {
    const u32 first = offset % Shadow::page_bytes >> page.cell_shift;
    const Viewpoint own = own_;
    const auto has_others = [&](Use use) {
      const std::vector<Stamp>& stamps = page.by_use[static_cast<int>(use)].stamps;
      if (stamps.empty()) return false;
      u32 others = 0;
      for (const Stamp stamp : std::span(&stamps[first], u32{count}))
        others |= static_cast<u32>(stamp > own.known) & static_cast<u32>(stamp != own.stamp);
      return others != 0;
    };
    Stamp stamp = own.stamp;
    if (use_ != Use::poll && has_others(Use::write) &&
        look_for_race(page, Use::write, offset, size_bytes, lane, data))
      stamp = with_others;
    if (use_ != Use::poll && writes_ && has_others(Use::read))
      look_for_race(page, Use::read, offset, size_bytes, lane, data);
    if (use_ <= Use::write && has_others(Use::atomic))
      look_for_race(page, Use::atomic, offset, size_bytes, lane, data);

    Shadow::Page::Cells& cells = page.cells_for(use_);
    Stamp* __restrict stamps = &cells.stamps[first];
    u32* __restrict instructions = &cells.instructions[first];
    const u32 instruction = instruction_.offset;
    // An earlier reader that nothing orders stays, since this wave may write next.
    const u32 keeps_others = use_ == Use::read ? 1 : 0;
    for (u32 cell = 0; cell < count; ++cell) {
      const Stamp earlier = stamps[cell];
      const bool stays = (keeps_others & static_cast<u32>(earlier > own.known) &
                          static_cast<u32>(earlier != stamp) &
                          (static_cast<u32>(earlier < own.group_first) |
                           static_cast<u32>(earlier > own.group_known))) != 0;
      stamps[cell] = stays ? earlier | with_others : stamp;
      instructions[cell] = stays ? instructions[cell] : instruction;
    }
  }

  bool is_polling_load(u32 offset) {
    const auto [entry, is_new] = group_.polling_loads.try_emplace(offset);
    if (is_new) entry->second = group_.program().is_polling_load(offset);
    return entry->second;
  }

  /// For an access of another wave that nothing orders with this one.
  bool races_with(Use earlier_use, u32 earlier_offset) {
    if (earlier_use == Use::atomic)
      return races_with_plain_access(group_.program().instruction_at(earlier_offset), writes_);
    const bool is_a_store = earlier_use == Use::write;
    return (use_ != Use::atomic || races_with_plain_access(instruction_, is_a_store)) &&
           (is_a_store || !is_polling_load(earlier_offset));
  }

  /// True if it would be one, but that the store leaves the bytes as they are.
  [[gnu::noinline]] bool look_for_race(const Shadow::Page& page, Use earlier_use, u64 offset,
                                       u32 size_bytes, int lane, const std::byte* data) {
    const Shadow::Page::Cells& cells = page.by_use[static_cast<int>(earlier_use)];
    const u32 cell_bytes = 1U << page.cell_shift;
    bool is_harmless = false;
    for (u32 done = 0; done < size_bytes; done += cell_bytes) {
      const u64 cell = (offset + done) % Shadow::page_bytes >> page.cell_shift;
      const Stamp earlier = cells.stamps[cell];
      if (!order_.is_unordered(earlier, own_)) continue;
      if (use_ == Use::write &&
          std::memcmp(buffer_->bytes + offset + done, data + done, cell_bytes) == 0) {
        is_harmless = true;
      } else if (!writes_ && is_polling_load(instruction_.offset)) {
        saw_a_flag_ = true;
      } else if (races_with(earlier_use, cells.instructions[cell])) {
        Problem race =
            problem(Problem::race, buffer_->start + offset + done,
                    std::min(lane + static_cast<int>(done) / lane_bytes_, lane_count - 1));
        race.other_writes = earlier_use != Use::read;
        if (earlier != (own_.stamp | with_others))
          race.other =
              place_in(group_.launch(), *order_.owner_of(earlier), 0, cells.instructions[cell]);
        report(wave_, std::move(race));
        break;
      }
    }
    return is_harmless;
  }

  Wave& wave_;
  Workgroup& group_;
  const Instruction& instruction_;
  std::unique_lock<std::mutex> lock_;
  WaveOrder& order_;
  Viewpoint& own_;
  Buffer* buffer_;
  int lane_bytes_;
  bool is_lds_;
  bool writes_;
  Use use_;
  bool has_changed_ = false;
  bool saw_a_flag_ = false;
};

/// The lanes whose address lies this far after that of the lane before.
GPU_VECTORISED LaneMask lanes_at_distance(const LaneValues& addresses, LaneMask lanes,
                                          u64 distance) {
  Lanes flags;
  flags[0] = 0;
  for (int lane = 1; lane < lane_count; ++lane)
    flags[lane] = addresses[lane] - addresses[lane - 1] == distance ? UINT32_MAX : 0;
  return mask_of(flags) & lanes & lanes << 1;
}

template <u32 Size>
void repeat(const std::byte* value, std::byte* to, int count) {
  using Word = std::conditional_t<Size == 4, u32,
                                  std::conditional_t<Size == 8, u64, std::array<std::byte, Size>>>;
  Word word;
  std::memcpy(&word, value, Size);
  for (int index = 0; index < count; ++index, to += Size) std::memcpy(to, &word, Size);
}

// Lanes in a row, and lanes at one address, are moved and checked as one.
template <u32 Size>
GPU_VECTORISED void move_runs(Port& port, const LaneValues& addresses, LaneMask lanes, bool writes,
                              std::byte* data) {
  const LaneMask follows = lanes_at_distance(addresses, lanes, Size) >> 1;
  const LaneMask repeats =
      follows == all_lanes >> 1 ? 0 : lanes_at_distance(addresses, lanes, 0) >> 1;
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    int last = first + std::countr_one(follows >> first);
    if (last != first) {
      port.move(addresses[first], (last - first + 1) * Size, first,
                data + std::size_t{Size} * first);
    } else {
      last += std::countr_one(repeats >> first);
      std::byte* value = data + std::size_t{Size} * last;
      port.move(addresses[first], Size, first, value);
      if (!writes) repeat<Size>(value, data + std::size_t{Size} * first, last - first);
    }
    lanes &= all_lanes << last << 1;
  }
}

void transfer_in(Wave& wave, const Instruction& instruction, bool is_lds,
                 const LaneValues& addresses, LaneMask lanes, int size_bytes, bool writes,
                 std::byte* data) {
  Port port(wave, instruction, is_lds, writes, size_bytes);
  const auto move = size_bytes == 4    ? move_runs<4>
                    : size_bytes == 8  ? move_runs<8>
                    : size_bytes == 16 ? move_runs<16>
                    : size_bytes == 2  ? move_runs<2>
                    : size_bytes == 1  ? move_runs<1>
                                       : move_runs<12>;
  move(port, addresses, lanes, writes, data);
  port.finish(instruction.is_coherent && !writes, addresses[std::countr_zero(lanes)]);
}

GPU_VECTORISED void transfer_on_stack(Wave& wave, const Instruction& instruction,
                                      const LaneValues& offsets, LaneMask lanes, int size_bytes,
                                      bool writes, std::byte* data) {
  const u64 limit = (u64{wave.group->dispatch().start().stack_bytes()} + 3) / 4 * 4;
  const auto has_room = [&](u64 offset) {
    if (offset + size_bytes > limit) return false;
    if (wave.stack.size() * 4 < offset + size_bytes)
      wave.stack.resize((offset + size_bytes + 3) / 4);
    return true;
  };
  const u32 first = offsets[std::countr_zero(lanes)];
  Lanes differs;
  for (int lane = 0; lane < lane_count; ++lane)
    differs[lane] = static_cast<u32>(offsets[lane]) != first ? UINT32_MAX : 0;
  if (size_bytes == 4 && first % 4 == 0 && (mask_of(differs) & lanes) == 0 && has_room(first)) {
    Lanes& words = *reinterpret_cast<Lanes*>(data);
    return writes ? assign_lanes(wave.stack[first / 4], words, lanes)
                  : assign_lanes(words, wave.stack[first / 4], lanes);
  }
  for_each_lane(lanes, [&](int lane) {
    const u32 offset = offsets[lane];
    std::byte* value = data + static_cast<std::ptrdiff_t>(lane) * size_bytes;
    if (!has_room(offset)) {
      if (!writes) std::memset(value, 0, size_bytes);
      return report(wave, {Problem::out_of_bounds, wave.place_of(instruction, lane), "", offset,
                           static_cast<u32>(size_bytes), writes});
    }
    const bool is_whole_words = (offset | size_bytes) % 4 == 0;
    for (int done = 0; done < size_bytes; done += is_whole_words ? 4 : 1) {
      std::byte* own = reinterpret_cast<std::byte*>(&wave.stack[(offset + done) / 4][lane]) +
                       (offset + done) % 4;
      std::byte* to = writes ? own : value + done;
      const std::byte* from = writes ? value + done : own;
      is_whole_words ? std::memcpy(to, from, 4) : std::memcpy(to, from, 1);
    }
  });
}

/// Calls `take(space, addresses, lanes)` for each space that any lane is in.
GPU_VECTORISED void for_each_space(const Addresses& all, auto take) {
  if (all.lanes == 0) return;
  if (all.space != Space::flat) return take(all.space, all.of_lane, all.lanes);
  Lanes is_shared;
  Lanes is_private;
  alignas(32) LaneValues offsets;
  for (int lane = 0; lane < lane_count; ++lane) {
    const u32 high = all.of_lane[lane] >> 32;
    is_shared[lane] = high == shared_aperture >> 32 ? UINT32_MAX : 0;
    is_private[lane] = high == private_aperture >> 32 ? UINT32_MAX : 0;
    offsets[lane] = static_cast<u32>(all.of_lane[lane]);
  }
  const LaneMask in_lds = mask_of(is_shared) & all.lanes;
  const LaneMask on_stack = mask_of(is_private) & all.lanes;
  if (in_lds != 0) take(Space::lds, offsets, in_lds);
  if (on_stack != 0) take(Space::stack, offsets, on_stack);
  if ((in_lds | on_stack) != all.lanes)
    take(Space::memory, all.of_lane, all.lanes & ~(in_lds | on_stack));
}

}  // namespace

void transfer(Wave& wave, const Instruction& instruction, const Addresses& addresses,
              int size_bytes, bool writes, std::byte* data) {
  for_each_space(addresses, [&] [[gnu::noinline]] (Space space, const LaneValues& of_lane,
                                                   LaneMask lanes) {
    if (space == Space::stack)
      return transfer_on_stack(wave, instruction, of_lane, lanes, size_bytes, writes, data);
    transfer_in(wave, instruction, space == Space::lds, of_lane, lanes, size_bytes, writes, data);
  });
}

void update_atomically(Wave& wave, const Instruction& instruction, const Addresses& addresses,
                       LaneValues& data, const LaneValues& second) {
  for_each_space(
      addresses, [&] [[gnu::noinline]] (Space space, const LaneValues& of_lane, LaneMask lanes) {
        if (space == Space::stack)
          wave.stop(instruction, Problem::fault, "makes an atomic access to its own stack");
        const int size_bytes = instruction.row->size_bytes;
        Port port(wave, instruction, space == Space::lds, true, size_bytes);
        for_each_lane(lanes, [&](int lane) {
          data[lane] = size_bytes == 4
                           ? port.update<u32>(of_lane[lane], lane, data[lane], second[lane])
                           : port.update<u64>(of_lane[lane], lane, data[lane], second[lane]);
        });
        port.finish(true, of_lane[std::countr_zero(lanes)]);
      });
}

void load_scalars(Wave& wave, const Instruction& instruction, u64 address, std::span<u32> into) {
  const std::span<std::byte> packet = wave.group->dispatch().start().packet();
  const u64 offset = address - packet_address;
  if (offset < packet.size() && into.size_bytes() <= packet.size() - offset) {
    std::memcpy(into.data(), &packet[offset], into.size_bytes());
    return;
  }
  std::ranges::fill(into, 0);
  Port port(wave, instruction, false, false, static_cast<int>(into.size_bytes()));
  port.move(address, port.size_without_widening(address, into.size_bytes()),
            std::countr_zero(wave.exec()) % lane_count, std::as_writable_bytes(into).data());
  port.finish(instruction.is_coherent, address);
}

}  // namespace understudy::mocks::gpu
