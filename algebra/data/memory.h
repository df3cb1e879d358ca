#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "graft/algebra/data/string_ref.h"

namespace graft {

// Counts the bytes that a session or a query holds. Going over the limit, or over a parent's,
// throws.
class MemoryBudget {
 public:
  static constexpr size_t unlimited = SIZE_MAX;

  explicit MemoryBudget(size_t limit, std::shared_ptr<MemoryBudget> parent = nullptr);
  ~MemoryBudget();

  void charge(size_t bytes);
  void release(size_t bytes) noexcept;
  size_t used() const { return used_.load(std::memory_order_relaxed); }

  // While one lives, this thread's allocations are charged to its budget.
  class Use {
   public:
    explicit Use(std::shared_ptr<MemoryBudget> budget);
    Use(const Use&) = delete;
    ~Use();

   private:
    std::shared_ptr<MemoryBudget> previous_;
  };

 private:
  size_t limit_;
  std::shared_ptr<MemoryBudget> parent_;
  std::atomic<size_t> used_{0};
};

// Whatever keeps some memory alive.
using Owner = std::shared_ptr<const void>;

// SIMD loops may read, and write garbage, this far past the end of an allocation.
inline constexpr size_t allocation_padding = 64;

// Uninitialized memory, aligned to 16 and charged to this thread's budget until it is freed.
std::shared_ptr<void> allocate_bytes(size_t bytes);

template <class T>
std::shared_ptr<T[]> allocate(size_t count) {
  return std::static_pointer_cast<T[]>(allocate_bytes(count * sizeof(T)));
}

// Hands out small pieces of larger allocations, which are freed together. For one thread.
class Arena {
 public:
  // Aligned to 8.
  char* allocate(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > static_cast<size_t>(end_ - next_)) grow(bytes);
    return (next_ += bytes) - bytes;
  }
  StringRef copy(std::string_view text) {
    if (text.size() <= StringRef::max_inline) return StringRef(text);
    char* bytes = allocate(text.size());
    return StringRef({bytes, text.copy(bytes, text.size())});
  }
  // What keeps the pieces so far alive.
  const std::vector<Owner>& blocks() const { return blocks_; }

 private:
  void grow(size_t at_least);

  char* next_ = nullptr;
  char* end_ = nullptr;
  std::vector<Owner> blocks_;
};

}  // namespace graft
