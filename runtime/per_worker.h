#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "graft/algebra/interfaces/operator.h"

namespace graft {

// A T for each worker that asks for one. Large buffers belong here: pipelines nest on the stack.
template <class T>
class PerWorker {
 public:
  explicit PerWorker(const Execution& execution) : locals_(execution.workers()) {}

  // Makes it from `arguments` on first use. With none, it is not zeroed.
  template <class... Arguments>
  T& of(const Task& task, Arguments&&... arguments) {
    auto& local = locals_[task.worker()];
    if (local) return *local;
    if constexpr (sizeof...(Arguments) == 0) {
      local = std::make_unique_for_overwrite<T>();
    } else {
      local = std::make_unique<T>(std::forward<Arguments>(arguments)...);
    }
    return *local;
  }

  // Those that were made.
  std::vector<T*> all() const {
    std::vector<T*> made;
    for (const auto& local : locals_) {
      if (local) made.push_back(local.get());
    }
    return made;
  }

 private:
  std::vector<std::unique_ptr<T>> locals_;
};

}  // namespace graft
