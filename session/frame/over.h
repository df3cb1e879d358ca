#pragma once

#include <cstdint>
#include <optional>

#include "graft/session/frame/col.h"

namespace graft {

// The rows that a window function sees:
//
//   fn::sum("amount").over(Over().partition_by("region").order_by("day").rows(-6, 0))
class Over {
 public:
  // Before the current row if negative, and after it if positive.
  using Bound = std::optional<int64_t>;
  static constexpr Bound unbounded = std::nullopt;

  // All the rows.
  Over();

  Over partition_by(const Columns auto&... keys) const { return partitioned(to_cols(keys...)); }
  Over order_by(const Columns auto&... keys) const { return ordered(to_cols(keys...)); }
  // Without either, an ordered window ends at the current row's last peer.
  Over rows(Bound start, Bound end) const;
  // By the distance of the one sort key from the current row's.
  Over range(Bound start, Bound end) const;

  const Expr& spec() const { return spec_; }

 private:
  explicit Over(Expr spec) : spec_(std::move(spec)) {}
  Over partitioned(const Cols& keys) const;
  Over ordered(const Cols& keys) const;

  Expr spec_;
};

}  // namespace graft
