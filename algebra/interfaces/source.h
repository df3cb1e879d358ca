#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/algebra/expressions/expr.h"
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

struct ScanRequest {
  Ordinals columns;  // to give, in this order; may be none
  Exprs filters;     // each accepted by supports()
};

// One scan of a relation, in partitions that several threads read at once.
class Scanner {
 public:
  // Takes a batch of at most batch_capacity rows. Returns false once it wants no more.
  using Emit = absl::FunctionRef<bool(const Batch&)>;

  virtual ~Scanner() = default;
  virtual size_t partitions() const = 0;
  virtual void read(size_t partition, Emit emit) const = 0;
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
  virtual std::optional<double> estimated_rows() const { return std::nullopt; }
  virtual ColumnStatistics statistics(uint32_t /*column*/) const { return {}; }
  // Samples: up to a few thousand rows of one column, the same rows for every column, if they cost
  // nothing to get. Null otherwise.
  virtual Column sample(uint32_t /*column*/) const { return nullptr; }
};

// Keys are in lower case.
struct Options : std::map<std::string, std::string> {
  using map::map;

  template <class State>
  friend State AbslHashValue(State state, const Options& options) {
    return State::combine(std::move(state), static_cast<const map&>(options));
  }
};
// Shows the keys, and no value but the path: others may be secret.
std::string to_string(const Options& options);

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
