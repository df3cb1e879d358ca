#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/algebra/expressions/expr.h"
#include "graft/algebra/interfaces/options.h"
#include "graft/algebra/interfaces/writer.h"
#include "graft/algebra/plans/plan.h"
#include "graft/algebra/plans/relation_ref.h"
#include "graft/rules/module.h"
#include "graft/trees/context.h"

namespace graft {

// Guides plans, and need not be exact: no answer depends on it.
struct ColumnStatistics {
  std::optional<Value> min{};
  std::optional<Value> max{};
  std::optional<double> distinct{};
  std::optional<double> nulls{};
};

enum class FilterSupport : uint8_t {
  unsupported,
  inexact,  // the scan uses it to skip some rows, and Graft checks the rest
  exact,    // the scan gives only the rows for which it is true
};

class RunningFilters;

struct ScanRequest {
  Ordinals columns;  // to give, in this order; may be none
  Exprs filters;     // each accepted by supports()
  Context& context;  // the job's, for use until scan() returns
  // Empty unless the relation prunes fields. Then, the type to give for each of `columns`: its own,
  // with some of the fields of its structs left out, at any depth.
  std::vector<DataType> types{};
  // Null, or what joins and top-N sorts above the scan learn while the query runs, about rows that
  // they would drop: see running_filters.h. A scan may skip such rows, or ignore this.
  std::shared_ptr<const RunningFilters> running_filters{};
};

// One scan of a relation, in partitions that several threads read at once.
class Scanner {
 public:
  // Takes a batch of at most batch_capacity rows. Returns false once it wants no more.
  using Emit = absl::FunctionRef<bool(const Batch&)>;

  virtual ~Scanner() = default;
  virtual size_t partitions() const = 0;
  virtual void read(size_t partition, Emit emit) const = 0;
  // The hosts on which a partition is cheapest to read.
  virtual std::vector<std::string> locations(size_t /*partition*/) const { return {}; }
};

// A table's data.
class Relation {
 public:
  virtual ~Relation() = default;
  virtual const Schema& schema() const = 0;
  // The relation outlives the scanner.
  virtual std::unique_ptr<Scanner> scan(const ScanRequest& request) const = 0;

  // `filter` is deterministic, cannot fail, and reads InputColumns of the schema.
  virtual FilterSupport supports(const Expr& /*filter*/) const {
    return FilterSupport::unsupported;
  }
  // Whether scan() obeys ScanRequest::types.
  virtual bool prunes_fields() const { return false; }

  // For a source that can do more than scan: limits, top rows, aggregates, joins. The planner asks
  // a relation that `takes_over()` about the parts of a query that do such work and whose first
  // leaf is a Scan of it, the largest first. The answer is null, or a relation with exactly that
  // plan's columns and rows, in the plan's order if it sorts them. Asking should cost little: the
  // work belongs in scan().
  virtual bool takes_over() const { return false; }
  virtual std::shared_ptr<const Relation> take_over(const Plan& /*plan*/,
                                                    Context& /*context*/) const {
    return nullptr;
  }
  // What EXPLAIN shows of a relation that has taken over, such as its SQL. It holds no secret.
  virtual std::string description() const { return {}; }

  // Differs from its earlier values once the rows may have changed. Absent if it cannot tell.
  virtual std::optional<uint64_t> version(Context& /*context*/) const { return std::nullopt; }

  // Sets of columns on which no two rows agree, NULLs counting as equal. Unlike the figures below,
  // answers depend on these: they must hold for every scan of this object.
  virtual std::vector<Ordinals> keys() const { return {}; }

  virtual std::optional<double> estimated_rows() const { return std::nullopt; }
  virtual ColumnStatistics statistics(uint32_t /*column*/) const { return {}; }
  // Samples: up to a few thousand rows of one column, the same rows for every column, if they cost
  // nothing to get. Null otherwise.
  virtual Column sample(uint32_t /*column*/) const { return nullptr; }
};

// What `USING name` names.
class DataSource : public Extension {
 public:
  static constexpr auto category = "source";

  // `schema` is the user's, or empty.
  virtual std::shared_ptr<const Relation> open(const Options& options, const Schema& schema,
                                               Context& context) const = 0;
  // For `--table name=path`, which picks the source by the file's extension and gives no options:
  // the source works out what it needs.
  virtual std::shared_ptr<const Relation> open_path(const std::string& path,
                                                    Context& context) const {
    return open({{"path", path}}, {}, context);
  }

  // Null if the mode is `ignore` and there is data. The default throws: the source only reads.
  virtual std::unique_ptr<Writer> write(const WriteRequest& request, Context& context) const;
  // Whether its tables are files under the option `path`, so that a warehouse can hold them.
  virtual bool stores_files() const { return false; }
};

// `FROM range(10)`.
class TableFunction : public Extension {
 public:
  static constexpr auto category = "table function";

  virtual std::shared_ptr<const Relation> open(std::span<const Value> arguments) const = 0;
};

// Whether a pushed filter can be true for any row of a part whose columns keep within these exact
// figures. It is how a source skips row groups, or blocks.
struct ColumnRange {
  std::optional<Value> min{};  // of the values that are not NULL
  std::optional<Value> max{};
  bool may_have_nulls = true;
  bool may_have_values = true;
};
bool may_match(const Expr& filter, absl::FunctionRef<ColumnRange(uint32_t column)> range_of);
// Whether may_match() can ever say no to this filter.
bool is_range_filter(const Expr& filter);

}  // namespace graft
