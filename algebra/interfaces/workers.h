#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>

#include "graft/trees/context.h"

namespace graft {

// The job's threads, for work outside a pipeline: inferring a schema, listing folders.
class Workers {
 public:
  virtual size_t size() const = 0;
  // Calls work(item, worker) for items 0 to count - 1, in parallel and taken in order. `worker` is
  // below size(). The first error stops the rest and is thrown from here. Not from inside `work`.
  virtual void for_each(size_t count,
                        absl::FunctionRef<void(size_t item, size_t worker)> work) const = 0;
  // Throws if the job was cancelled. Any thread may call it, and whatever waits or loops should.
  virtual void check_cancelled() const = 0;

 protected:
  ~Workers() = default;
};

// Those of the job, which they last as long as; or else this thread alone.
const Workers& workers_in(const Context& context);

}  // namespace graft
