#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graft/algebra/plans/statement.h"
#include "graft/algebra/plans/unresolved.h"
#include "graft/runtime/cache/usage.h"
#include "graft/session/frame/col.h"
#include "graft/session/result.h"
#include "graft/trees/error.h"

namespace graft {

class BatchStream;
class DataFrameWriter;
template <class T>
class Dataset;
class GroupedFrame;
class QueryPlans;
namespace frames {
class Frame;
}

// A query, built an operator at a time:
//
//   auto young = users.where(users["age"] < 21);
//   young.group_by("city").agg(fn::count("name")).show();
//
// Each operator resolves its names and types at once, and throws if they are wrong. Nothing runs
// until an action asks for rows, and then the whole query is optimized. A DataFrame is immutable,
// cheap to copy and safe to share between threads, and keeps its session alive.
class DataFrame {
 public:
  explicit DataFrame(std::shared_ptr<const frames::Frame> frame) : frame_(std::move(frame)) {}

  Schema schema() const;
  ColumnNames columns() const;
  // This frame's column. In a join, and after it, that says which side is meant.
  Col operator[](std::string_view name) const;
  // Lets `col("name.column")` mean this frame's columns.
  DataFrame as(std::string name) const;

  // Columns.
  DataFrame select(const Cols& columns) const;
  DataFrame select(const Columns auto&... columns) const { return select(to_cols(columns...)); }
  // Replaces the column of that name, or else adds one.
  DataFrame with_column(std::string name, const Col& value) const;
  // As in Spark, these two pass over a name that no column has.
  DataFrame with_column_renamed(std::string_view name, const std::string& new_name) const;
  DataFrame drop(const Cols& columns) const;
  DataFrame drop(const Columns auto&... columns) const { return drop(to_cols(columns...)); }
  // Names all the columns anew.
  DataFrame renamed(const ColumnNames& names) const;

  // Rows. where() and order_by() also see the columns that a select() just before left out.
  DataFrame where(const Col& condition) const;
  DataFrame where(const std::convertible_to<std::string_view> auto& sql) const {
    return where(expr(sql));
  }
  DataFrame order_by(const Cols& keys) const;
  DataFrame order_by(const Columns auto&... keys) const { return order_by(to_cols(keys...)); }
  DataFrame limit(uint64_t count) const;
  DataFrame offset(uint64_t count) const;
  DataFrame distinct() const;
  // One row for each combination of these columns' values.
  DataFrame drop_duplicates(const ColumnNames& keys) const;
  // Keeps each row with this chance. The seed is drawn now, if there is none, so that every action
  // sees the same sample.
  DataFrame sample(double fraction, std::optional<int64_t> seed = std::nullopt) const;
  // Rows that agree on the keys share a partition. With no keys, partitions are equal runs of rows.
  DataFrame repartition(size_t count, const Cols& keys) const;
  DataFrame repartition(size_t count, const Columns auto&... keys) const {
    return repartition(count, to_cols(keys...));
  }
  // As SQL's hints (docs/joins.md): `hint("broadcast")`, `hint("repartition", {4, "region"})`.
  // Text names a column. `hint("leading", {2})` makes this the second input to be joined.
  DataFrame hint(std::string name, const Cols& parameters = {}) const;

  // Two frames of one session. A join on names gives each of those columns once, and first.
  DataFrame join(const DataFrame& right, const Col& on, JoinType type = JoinType::inner) const;
  DataFrame join(const DataFrame& right, std::initializer_list<std::string> on,
                 JoinType type = JoinType::inner) const {
    return join_using(right, on, type);
  }
  DataFrame join(const DataFrame& right, const std::convertible_to<std::string_view> auto& on,
                 JoinType type = JoinType::inner) const {
    return join_using(right, {std::string(on)}, type);
  }
  DataFrame join_using(const DataFrame& right, const ColumnNames& on,
                       JoinType type = JoinType::inner) const;
  DataFrame cross_join(const DataFrame& right) const;
  // By position, as in SQL, but for union_by_name().
  DataFrame union_all(const DataFrame& other) const;
  DataFrame union_by_name(const DataFrame& other, bool allow_missing_columns = false) const;
  DataFrame intersect(const DataFrame& other) const;
  DataFrame intersect_all(const DataFrame& other) const;
  DataFrame except(const DataFrame& other) const;
  DataFrame except_all(const DataFrame& other) const;

  // Subqueries: the one value of this frame, and whether its one column holds a value.
  Col scalar() const;
  Col contains(const Col& value) const;

  // Groups.
  GroupedFrame group_by(const Columns auto&... keys) const;
  GroupedFrame rollup(const Columns auto&... keys) const;
  GroupedFrame cube(const Columns auto&... keys) const;
  DataFrame agg(const Columns auto&... aggregates) const;
  // A row for each of `values`, with the columns `ids`, its name and its value.
  DataFrame unpivot(const ColumnNames& ids, const ColumnNames& values, std::string name_column,
                    std::string value_column) const;
  // Count, mean, standard deviation, minimum and maximum, as text.
  DataFrame describe(const ColumnNames& columns = {}) const;

  // NULLs, and NaNs with them. No `columns` means all.
  // Keeps the rows that have all of these values, or at least `min_values`.
  DataFrame drop_nulls(const ColumnNames& columns = {},
                       std::optional<size_t> min_values = std::nullopt) const;
  // These two change the columns of the value's kind: numbers, text or booleans, say.
  DataFrame fill_nulls(const Col& value, const ColumnNames& columns = {}) const;
  DataFrame replace(const Col& from, const Col& to, const ColumnNames& columns = {}) const;

  // The rows as objects, whose fields are the columns of the same names.
  template <class T>
  Dataset<T> as() const;
  // The result of a table function that takes this frame, and then constants.
  DataFrame apply(std::string function, const Cols& arguments = {}) const;

  // Actions.
  Result collect() const;
  template <class T>
  std::vector<T> collect() const;
  uint64_t count() const;
  // The rows in order, computed as they are read.
  BatchStream stream() const;
  void show(size_t rows = 20) const;
  void show(std::ostream& out, size_t rows = 20) const;
  DataFrameWriter write() const;
  // Creates or replaces a temporary view. SQL that reads it is optimized with it as one query.
  void create_view(const std::string& name) const;

  // Keeps the rows in memory from their first use, for every query that contains this frame, until
  // something that it reads is written to. Both return this frame.
  DataFrame cache() const;
  DataFrame uncache() const;
  bool is_cached() const;
  // Absent unless it is cached.
  std::optional<CacheUsage> cache_usage() const;

  std::string explain(ExplainMode mode = ExplainMode::simple) const;
  // The plans, phase by phase.
  QueryPlans plans() const;
  // For operators of one's own: see frame.h.
  const frames::Frame& frame() const { return *frame_; }

 private:
  std::shared_ptr<const frames::Frame> frame_;
};

// A frame whose rows are grouped, and wait for their aggregates.
class GroupedFrame {
 public:
  enum class Sets : uint8_t { one, rollup, cube };

  GroupedFrame(DataFrame rows, Cols keys, Sets sets);

  // The keys, and then the aggregates.
  DataFrame agg(const Cols& aggregates) const;
  DataFrame agg(const Columns auto&... aggregates) const { return agg(to_cols(aggregates...)); }
  DataFrame count() const;

  // agg() then gives a column for each of the values. Without them, a query finds them now.
  GroupedFrame pivot(const ColOrName auto& key, const Cols& values = {}) const {
    return pivoted(to_col(key), values);
  }

 private:
  GroupedFrame pivoted(const Col& key, Cols values) const;

  DataFrame rows_;
  Cols keys_;
  Sets sets_;
  std::optional<Col> pivot_key_;
  Cols pivot_values_;
};

// Makes `rows` the build side of the next join.
inline DataFrame broadcast(const DataFrame& rows) { return rows.hint("broadcast"); }

GroupedFrame DataFrame::group_by(const Columns auto&... keys) const {
  return {*this, to_cols(keys...), GroupedFrame::Sets::one};
}
GroupedFrame DataFrame::rollup(const Columns auto&... keys) const {
  return {*this, to_cols(keys...), GroupedFrame::Sets::rollup};
}
GroupedFrame DataFrame::cube(const Columns auto&... keys) const {
  return {*this, to_cols(keys...), GroupedFrame::Sets::cube};
}
DataFrame DataFrame::agg(const Columns auto&... aggregates) const {
  return group_by().agg(aggregates...);
}

}  // namespace graft
