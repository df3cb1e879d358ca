#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graft/session/session.h"

namespace graft::test {

using Row = std::vector<Value>;
using Rows = std::vector<Row>;
using Fault = std::optional<std::string>;

// The table under test, and what it is held to: its rows as one thread reads them all.
struct Subject {
  // A view of those rows that takes no pushdown.
  static constexpr auto reference = "graft_full_scan";

  Subject(Session& session, std::string_view table);

  const Schema& schema() const { return relation->schema(); }
  Ordinals all_columns() const;
  std::unique_ptr<Scanner> scanner(const Job& job, const Ordinals& columns) const;
  // Through the runtime, which checks the shape of each batch.
  Result checked_scan(const Ordinals& columns) const;

  Session& session;
  std::string name;
  RelationRef relation;
  Rows rows;
};

void append_rows(const Batch& batch, Rows& rows);
std::string row_text(const Row& row);

// How `actual` differs from `expected`, in any order: "lacks the row (1, 'a')". Floating-point
// numbers may be off by `tolerance`.
Fault difference(Rows actual, Rows expected, double tolerance = 0);
// The same, where `actual` need only be some of `all`.
Fault stray_row(Rows actual, Rows all);

}  // namespace graft::test
