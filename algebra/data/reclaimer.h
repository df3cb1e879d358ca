#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <functional>

#include "graft/algebra/data/memory.h"

namespace graft {

// While one lives, a charge that would pass the budget's limit first asks it for memory.
class Reclaimer {
 public:
  // Tries to free that many bytes, and says whether it has freed any. It is called on whichever
  // thread allocates, one at a time.
  using Free = std::function<bool(size_t bytes)>;

  Reclaimer(const MemoryBudget& budget, Free free);
  Reclaimer(const Reclaimer&) = delete;
  ~Reclaimer();

  // Asks those of a budget.
  static bool reclaim(const MemoryBudget& budget, size_t bytes);

 private:
  const MemoryBudget& budget_;
  Free free_;
};

// Does the work, and is false if that ends in MEMORY_LIMIT_EXCEEDED.
bool fits(absl::FunctionRef<void()> work);

}  // namespace graft
