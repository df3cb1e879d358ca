#pragma once

// What the sample of a column says about its values.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "graft/algebra/data/column.h"

namespace graft::planner {

// A value in the units of ColumnEstimate::Range, and the gap between neighbouring values of a type.
std::optional<double> position_of(const Value& value);
double step_of(DataType type);
// Equal for equal values, of any scalar type: the position of one that has any, else a hash.
double label_of(const Value& value);

// A formula's share, unless a sample with so many hits speaks against it.
double believed_share(double hits, double sample_rows, double expected_share);

struct Distribution {
  // Worked out once for each sample, and kept while that lives. `distinct` is the table's count.
  static std::shared_ptr<const Distribution> of(const Column& sample, double distinct);

  // How many of `positions` lie between two, inclusive.
  double count_between(double min, double max) const;

  // A value that the sample has too often for chance.
  struct Common {
    double label;
    double share;  // of the values that are not NULL
  };
  std::vector<Common> common;     // by label
  std::vector<double> positions;  // sorted; none for text
  // The table is sorted by this column, so `positions` are also in the order of the sample's rows.
  bool ascending = false;
  std::vector<uint16_t> codes;  // for each row; equal for equal values
};

// How many combinations some columns of one table have, by their samples. Absent if too few of them
// come twice to tell.
std::optional<double> sampled_combinations(std::span<const Distribution* const> columns);

}  // namespace graft::planner
