#include "graft/algebra/data/memory.h"

#include <fmt/format.h>
#include <mimalloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <utility>

#include "graft/algebra/data/reclaimer.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

constexpr size_t mebibyte = size_t{1} << 20;

// A parent is charged for whole mebibytes only, so most charges never touch it.
size_t whole_granules(size_t bytes) { return bytes & ~(mebibyte - 1); }

thread_local std::shared_ptr<MemoryBudget> current_budget;

constexpr size_t huge_page_size = 2 * mebibyte;

// Some builds of mimalloc never ask, whatever its option allow_thp says. A refusal does no harm.
void ask_for_huge_pages(void* start, size_t bytes) {
  constexpr size_t page_size = 4096;
  const size_t into_page = reinterpret_cast<uintptr_t>(start) % page_size;
  madvise(static_cast<std::byte*>(start) - into_page, bytes + into_page, MADV_HUGEPAGE);
}

[[gnu::constructor]] void configure_allocator() {
  // Fresh pages are dear, so freed ones wait for the next query before they go back to the system.
  constexpr long purge_milliseconds = 60'000;
  mi_option_set_default(mi_option_purge_delay, purge_milliseconds);

  // Address space only. In this first arena, small allocations get huge pages too.
  size_t size = 2048 * mebibyte;
  mi_arena_id_t arena{};
  if (mi_reserve_os_memory_ex(size, /*commit=*/true, /*allow_large=*/false, /*exclusive=*/false,
                              &arena) == 0) {
    // Not at its start, which a small job touches only here and there: each touch would clear 2
    // MiB.
    constexpr size_t sparse = 96 * mebibyte;
    auto* start = static_cast<std::byte*>(mi_arena_area(arena, &size));
    ask_for_huge_pages(start + sparse, size - sparse);
  }
}

// Precedes the bytes of an allocation, and has room for its shared_ptr's control block.
struct alignas(16) Header {
  std::array<std::byte, 40> control_block;
  size_t charged;
  std::shared_ptr<MemoryBudget> budget;
};

template <class T>
struct InHeader {
  using value_type = T;

  explicit InHeader(Header* header) : header(header) {}
  template <class U>
  explicit InHeader(const InHeader<U>& other) : header(other.header) {}

  T* allocate(size_t /*one*/) {
    static_assert(sizeof(T) <= sizeof(Header::control_block));
    return reinterpret_cast<T*>(header->control_block.data());
  }
  void deallocate(T* /*control_block*/, size_t /*one*/) {
    if (header->budget) header->budget->release(header->charged);
    std::destroy_at(header);
    mi_free(header);
  }
  bool operator==(const InHeader&) const = default;

  Header* header;
};

Error out_of_memory(size_t bytes) {
  return {"OUT_OF_MEMORY", fmt::format("The system has no room for {} more bytes.", bytes)};
}

}  // namespace

MemoryBudget::MemoryBudget(size_t limit, std::shared_ptr<MemoryBudget> parent)
    : limit_(limit), parent_(std::move(parent)) {}

MemoryBudget::~MemoryBudget() { release(used()); }

void MemoryBudget::charge(size_t bytes) {
  // Gives the budget that refuses, if one does.
  const auto try_to_charge = [&] {
    // Every level is charged before any refuses, so that release() undoes exactly this.
    const MemoryBudget* exceeded = nullptr;
    size_t amount = bytes;
    for (MemoryBudget* level = this; level && amount > 0; level = level->parent_.get()) {
      const size_t before = level->used_.fetch_add(amount, std::memory_order_relaxed);
      const size_t after = before + amount;
      // A parent can dip below zero for a moment, when a release overtakes another thread's charge.
      if (after > level->limit_ && static_cast<ptrdiff_t>(after) > 0) exceeded = level;
      amount = whole_granules(after) - whole_granules(before);
    }
    if (exceeded) release(bytes);
    return exceeded;
  };
  // One more try follows a request that frees nothing, since another thread's may have.
  for (bool may_help = true; const MemoryBudget* exceeded = try_to_charge();) {
    if (!may_help || bytes > exceeded->limit_) {
      throw Error("MEMORY_LIMIT_EXCEEDED",
                  fmt::format("The query needs more memory than the limit of {:g} MiB.",
                              static_cast<double>(exceeded->limit_) / mebibyte));
    }
    may_help = Reclaimer::reclaim(*exceeded, bytes);
  }
}

void MemoryBudget::release(size_t bytes) noexcept {
  for (MemoryBudget* level = this; level && bytes > 0; level = level->parent_.get()) {
    const size_t before = level->used_.fetch_sub(bytes, std::memory_order_relaxed);
    bytes = whole_granules(before) - whole_granules(before - bytes);
  }
}

MemoryBudget::Use::Use(std::shared_ptr<MemoryBudget> budget)
    : previous_(std::exchange(current_budget, std::move(budget))) {}

MemoryBudget::Use::~Use() { current_budget = std::move(previous_); }

std::shared_ptr<void> allocate_bytes(size_t bytes) {
  if (bytes > PTRDIFF_MAX / 2) throw out_of_memory(bytes);
  const size_t total = sizeof(Header) + bytes + allocation_padding;
  std::shared_ptr<MemoryBudget> budget = current_budget;
  if (budget) budget->charge(total);
  void* memory = mi_malloc_aligned(total, alignof(Header));
  if (!memory) {
    if (budget) budget->release(total);
    throw out_of_memory(bytes);
  }
  if (total >= huge_page_size) ask_for_huge_pages(memory, total);
  auto* header = new (memory) Header{{}, total, std::move(budget)};
  return {static_cast<void*>(header + 1), [](void*) {}, InHeader<void>(header)};
}

void Arena::grow(size_t at_least) {
  // Blocks double from 4 KiB to 8 MiB, and with their overhead fill one of mimalloc's size classes.
  const size_t usual = size_t{4096} << std::min<size_t>(blocks_.size(), 11);
  const size_t size = std::max(at_least, usual - sizeof(Header) - allocation_padding);
  auto block = allocate_bytes(size);
  auto* start = static_cast<char*>(block.get());
  blocks_.push_back(std::move(block));
  next_ = start;
  end_ = start + size;
}

}  // namespace graft
