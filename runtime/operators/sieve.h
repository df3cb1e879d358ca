#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <deque>
#include <memory>
#include <optional>

#include "graft/algebra/interfaces/running_filters.h"
#include "graft/runtime/interpreter/interpreter.h"

namespace graft {

// For a scan whose columns cost something to decode. It tries the tests that have dropped the most
// first, and asks for each column as late as it can, for just the rows that are left. Threads share
// it.
class Sieve {
 public:
  // Gives the chosen rows, at least one, of a column. It is asked once for each column of a batch.
  using Read = absl::FunctionRef<Column(uint32_t column, Selection chosen)>;

  // All three number columns as `Read` does. `filters` cannot fail, and are applied to every row;
  // `running`, which may be null, only while they drop enough.
  Sieve(Ordinals given, const Exprs& filters, std::shared_ptr<const RunningFilters> running,
        Context& context);

  // The `given` columns of those of `count` rows that pass. With none, it has no columns.
  Batch sift(size_t count, Read read) const;

 private:
  // The filters on the same columns, or one running filter.
  struct Test {
    Ordinals columns;
    std::optional<Interpreter> condition;
    const RunningFilter* running = nullptr;
    // The share of the rows that it has lately kept. Threads overwrite each other's, to no harm.
    mutable std::atomic<float> share = 0;
    mutable std::atomic<int> batches_to_rest = 0;
  };

  Ordinals given_;
  size_t width_ = 0;
  std::shared_ptr<const RunningFilters> running_;
  std::deque<Test> tests_;
};

// The place of `column` in `list`, to which it is added if need be.
uint32_t place_in(Ordinals& list, uint32_t column);
// The filter over a batch of just `columns`, to which it adds those that it reads.
Expr renumbered(const Expr& filter, Ordinals& columns);

}  // namespace graft
