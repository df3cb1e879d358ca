#pragma once

#include <absl/time/time.h>

#include <span>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/source.h"
#include "graft/files/read/listing.h"
#include "graft/runtime/interpreter/interpreter.h"

namespace graft::files {

// The columns that a table gets from the names of its folders, from the outermost.
class PartitionColumns {
 public:
  // Types are those in `declared`, or else inferred. Throws if the files differ in their keys.
  PartitionColumns(std::span<const Listed> files, const Schema& declared, absl::TimeZone zone);

  const Schema& schema() const { return schema_; }
  // Of the files that it was made from.
  const ColumnStatistics& statistics(size_t level) const { return statistics_[level]; }

  // Throws unless these files have the same keys.
  void check(std::span<const Listed> files) const;
  // Whether the folder settles the first `levels` columns for all that is in it.
  bool settles(const Listed& folder, size_t levels) const;
  // A row for each entry, of the first `levels` columns. Throws if a value does not fit its type.
  Batch values(std::span<const Listed> entries, size_t levels) const;

 private:
  std::optional<Value> parse(const std::optional<std::string>& text, size_t level) const;
  Value value_of(const Listed& entry, size_t level) const;

  std::vector<std::string> keys_;
  Schema schema_;
  std::vector<bool> inferred_;
  std::vector<ColumnStatistics> statistics_;
  absl::TimeZone zone_;
};

// A condition on partition columns, which it reads as InputColumns by their level.
class PartitionFilter {
 public:
  PartitionFilter(const PartitionColumns& columns, const Expr& condition, Context& context);

  // Takes out the folders or files that can hold no row for which it is true.
  void prune(std::vector<Listed>& entries) const;

 private:
  const PartitionColumns& columns_;
  Interpreter condition_;
  size_t levels_ = 0;
};

}  // namespace graft::files
