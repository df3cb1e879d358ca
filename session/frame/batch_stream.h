#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>

#include "graft/algebra/data/column.h"
#include "graft/algebra/plans/plan.h"

namespace graft {

struct SessionState;

// A query's rows in order, computed on threads of its own a little ahead of the reader:
//
//   for (const Batch& batch : sales.stream()) ...
//
// To destroy it cancels the rest. For one thread at a time.
class BatchStream {
 public:
  // `query` is not analyzed.
  BatchStream(std::shared_ptr<SessionState> session, const Plan& query);
  BatchStream(BatchStream&&) noexcept;
  BatchStream& operator=(BatchStream&&) noexcept;
  ~BatchStream();

  const Schema& schema() const;
  // Absent at the end. Throws what the query does. Columns have any encoding: see flatten().
  std::optional<Batch> next();

  struct Iterator {
    using value_type = Batch;
    using difference_type = ptrdiff_t;

    BatchStream* stream;
    std::optional<Batch> batch;

    const Batch& operator*() const { return batch.value(); }
    Iterator& operator++() {
      batch = stream->next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !batch; }
  };
  Iterator begin() { return {this, next()}; }
  static std::default_sentinel_t end() { return {}; }

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace graft
