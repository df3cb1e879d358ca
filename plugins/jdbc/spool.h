#pragma once

#include <cstdio>
#include <memory>
#include <optional>

#include "graft/algebra/data/column.h"

namespace graft::jdbc {

// Batches of scalars and arrays, kept in a temporary file that has no name.
class Spool {
 public:
  void add(const Batch& batch);
  // After the last add(): the batches in order, and then nothing.
  std::optional<Batch> take(const Schema& schema);

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  size_t added_ = 0;
  size_t taken_ = 0;
};

}  // namespace graft::jdbc
