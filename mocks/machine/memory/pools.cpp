// The part of Memory that gives a block out again.
// Evidence: clr 6.3, hip_mempool_impl.cpp.

#include "mocks/machine/memory/memory.hpp"
#include "mocks/machine/memory/pool.hpp"
#include "mocks/machine/streams/stream.hpp"

namespace understudy::mocks::machine {
namespace {

void stop_keeping(Allocation& allocation) {
  const auto place = std::exchange(allocation.block.place, std::nullopt);
  if (!place) return;
  allocation.pool->kept.erase(*place);
  allocation.pool->kept_bytes -= allocation.block.size_bytes;
}

void count_as_used(const Allocation& allocation) {
  Pool& pool = *allocation.pool;
  pool.used_bytes += allocation.block.size_bytes;
  pool.most_used_bytes = std::max(pool.most_used_bytes, pool.used_bytes);
  pool.most_reserved_bytes = std::max(pool.most_reserved_bytes, pool.reserved_bytes());
}

void make_block(Allocation& allocation, Pool& pool) {
  allocation.pool = pool.shared_from_this();
  allocation.mapping.peer_access = &pool.peer_access;
  allocation.block = {.size_bytes = allocation.size_bytes(), .outlives_free = true};
}

}  // namespace

Allocation* Memory::reusable_block(const Pool& pool, std::uint64_t size_bytes,
                                   const Stream& stream) const {
  constexpr int most_tried = 64;
  auto each = pool.kept.lower_bound(size_bytes);
  for (int tried = 0; tried < most_tried && each != pool.kept.end(); ++tried, ++each) {
    if (each->first - size_bytes > size_bytes / 8) break;
    const Block& block = each->second->block;
    if (block.freed_on == stream.handle ||
        (pool.reuse_switches[Pool::follows_events] &&
         checker::follows(stream.latest, block.freed_at)) ||
        (pool.reuse_switches[Pool::is_opportunistic] && block.pending_frees == 0 &&
         checker_.host_has_waited_for(block.freed_at))) {
      return each->second;
    }
  }
  return nullptr;
}

Allocation* Memory::allocate_from(Pool& pool, std::uint64_t size_bytes, const Stream& stream) {
  if (Allocation* kept = reusable_block(pool, size_bytes, stream)) {
    revive(*kept, size_bytes);
    return kept;
  }
  if (pool.limit_bytes != 0 && size_bytes > pool.limit_bytes - pool.used_bytes) return nullptr;
  if (pool.limit_bytes != 0) trim(pool, pool.limit_bytes - pool.used_bytes - size_bytes);
  Allocation* made = allocate(MemoryKind::device, pool.device, size_bytes);
  if (made == nullptr) {
    trim(pool, 0);
    made = allocate(MemoryKind::device, pool.device, size_bytes);
  }
  if (made == nullptr) return nullptr;
  make_block(*made, pool);
  count_as_used(*made);
  return made;
}

Allocation* Memory::allocate_for_graph(Pool& pool, std::uint64_t size_bytes) {
  Allocation* made = allocate(MemoryKind::device, pool.device, size_bytes);
  if (made == nullptr) return nullptr;
  make_block(*made, pool);
  made->state = Allocation::State::freeing;
  made->block.is_released = true;
  checker_.leaks().forget(made->id);
  return made;
}

void Memory::revive(Allocation& allocation, std::uint64_t size_bytes) {
  stop_keeping(allocation);
  count_as_used(allocation);
  allocation.state = Allocation::State::alive;
  allocation.created = findings::CallSite::here();
  // Work from before the free may still need more of it.
  const bool is_idle = allocation.block.pending_frees == 0;
  allocation.mapping.size_bytes = std::max(size_bytes, is_idle ? 0 : allocation.size_bytes());
  if (is_idle) allocation.block.is_released = false;
  checker_.leaks().created(allocation.id, {findings::Rule::leak_memory, allocation.device,
                                           allocation.created, allocation.kind, size_bytes});
}

void Memory::return_to_pool(Allocation& allocation) {
  Pool& pool = *allocation.pool;
  Block& block = allocation.block;
  pool.used_bytes -= block.size_bytes;
  block.freed_at = {};
  block.freed_on = 0;
  // Another process may still have it.
  block.outlives_free = block.graph_nodes > 0 || (!pool.is_closed && !pool.is_of_graphs &&
                                                  !allocation.mapping.backing->shared);
  if (!block.outlives_free) return;
  block.place = pool.kept.emplace(block.size_bytes, &allocation);
  pool.kept_bytes += block.size_bytes;
  if (!pool.is_of_graphs) keeping_pools_.insert(allocation.pool);
}

Command Memory::free_on_stream(Allocation& allocation) {
  begin_free(allocation);
  ++allocation.block.pending_frees;
  return {Free{}, {allocation.write_of_all()}};
}

void Memory::finish_allocation(const Access& whole) {
  Allocation* allocation = allocation_of(whole);
  if (allocation == nullptr || allocation->state == Allocation::State::dead) return;
  Block& block = allocation->block;
  const bool is_alive = allocation->state == Allocation::State::alive;
  if (is_alive || block.pending_frees > 0) block.is_released = false;
  if (block.pending_frees == (is_alive ? 0 : 1))
    allocation->mapping.size_bytes = whole.region.width_bytes;
  if (tracks_contents) allocation->mapping.backing->track_contents();
}

void Memory::finish_free(const Access& whole) {
  Allocation* allocation = allocation_of(whole);
  if (allocation == nullptr) return;
  allocation->block.is_released = true;
  if (--allocation->block.pending_frees == 0 && allocation->state == Allocation::State::freeing)
    free(*allocation);
}

void Memory::release_block(Allocation& allocation) {
  if (allocation.state != Allocation::State::freeing) return;
  stop_keeping(allocation);
  if (allocation.block.graph_nodes > 0) return;
  allocation.block.outlives_free = false;
  budgets_.give_back(allocation.mapping.backing->charge);
  if (allocation.block.pending_frees == 0) free(allocation);
}

void Memory::trim(Pool& pool, std::uint64_t kept_bytes,
                  const std::function<bool(const Block&)>& is_busy) {
  for (auto next = pool.kept.begin(); next != pool.kept.end() && pool.kept_bytes > kept_bytes;) {
    Allocation& each = *next++->second;
    if (!is_busy || !is_busy(each.block)) release_block(each);
  }
}

void Memory::close(Pool& pool) {
  pool.is_closed = true;
  trim(pool, 0);
}

void Memory::trim_to_thresholds() {
  std::erase_if(keeping_pools_, [&](const std::shared_ptr<Pool>& pool) {
    trim(*pool, pool->release_threshold_bytes,
         [](const Block& each) { return each.pending_frees != 0; });
    return pool->kept.empty();
  });
}

}  // namespace understudy::mocks::machine
