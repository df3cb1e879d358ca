#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <string>

#include "graft/algebra/interfaces/operator.h"

namespace graft {

// For EXPLAIN ANALYZE. With one in the context, a QueryRun counts each operator's rows and time.
// It wraps the operators, so they need do nothing for it, and other queries pay nothing.
class Profile {
 public:
  struct Entry {
    Physical plan;
    const Entry* parent;  // the operator that prepared it
    std::atomic<bool> ran = false;
    std::atomic<uint64_t> rows = 0;
    // On all threads together, without the time of its inputs and of those that take its rows.
    std::atomic<int64_t> nanoseconds = 0;
    std::string note{};  // continues the operator's line
  };
  using Work = absl::FunctionRef<void(Task&, size_t)>;

  // In the order of their preparation. A node that a plan uses twice has two.
  const std::deque<Entry>& entries() const { return entries_; }

  // The operator that `prepare` gives, measured.
  Operator measured(const Physical& plan, absl::FunctionRef<Operator()> prepare);
  // Hands `schedule` a form of `work` whose time goes to the operator that is running.
  static void share_out(Work work, absl::FunctionRef<void(Work)> schedule);
  // For the operator that is running, outside its tasks: what only a run can tell.
  static void note(std::string text);

 private:
  std::deque<Entry> entries_;
};

}  // namespace graft
