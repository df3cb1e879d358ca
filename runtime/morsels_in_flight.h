#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace graft {

// Put one in a query's context to learn, while it runs, which morsels have ended.
class MorselsInFlight {
 public:
  static constexpr uint64_t none = UINT64_MAX;

  explicit MorselsInFlight(size_t workers) : held_(workers) {
    for (auto& morsel : held_) morsel = none;
  }

  // For the scheduler: from now on, the worker runs no morsel before this one.
  void hold(size_t worker, uint64_t morsel) { held_[worker] = morsel; }
  // For a task: no morsel before this one will give more rows.
  uint64_t oldest() const {
    uint64_t oldest = none;
    for (const auto& morsel : held_) oldest = std::min(oldest, morsel.load());
    return oldest;
  }

 private:
  std::vector<std::atomic<uint64_t>> held_;
};

}  // namespace graft
