// INSERT, TRUNCATE and ADD COLUMNS. The new rows make a new table, which takes the old one's place
// only once it is whole.

#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "graft/algebra/data/coercion.h"
#include "graft/session/statements/columns.h"

namespace graft::statements {
namespace {

// A table that is about to change. It holds the store's lock.
class Target {
 public:
  Target(const TableName& name, Context& context)
      : job_(context.get<Job>()),
        lock_(job_.session().tables.lock_for_change()),
        name_(name),
        found_(require_table(name, job_.session().tables)),
        rows_(require_writable(name, *found_.table)),
        columns_(columns_of(job_, found_)),
        fixed_(columns_.size()) {}

  // Notes the values that a PARTITION clause gives.
  void fix(const Exprs& partition) {
    Schema named;
    for (const Expr& part : partition) {
      const auto* assignment = part.as(UnresolvedAlias);
      const std::string& name = assignment ? assignment->name : part.as(UnresolvedColumn)->name[0];
      const auto position = position_of(name, columns_);
      if (!position || *position < first_partition_column()) {
        throw Error("PARTITIONS_NOT_FOUND",
                    fmt::format("{} is not partitioned by `{}`.", quoted_name(name_), name),
                    part.origin());
      }
      named.push_back(schema()[*position]);
      if (assignment) {
        fixed_[*position] = Literal(evaluate(job_, Cast(assignment->child, named.back().type)));
      }
    }
    require_distinct_names(named);
  }

  void insert(const InsertNode& insert) {
    if (insert.overwrite) refuse_dynamic_overwrite();
    Ordinals targets = targets_of(insert.columns, "UNRESOLVED_COLUMN.WITH_SUGGESTION");
    const Plan written = with_defaults(insert.query, [&](size_t i) {
      return i < targets.size() && !insert.by_name ? default_of(job_, columns_[targets[i]])
                                                   : Expr();
    });
    const Plan query = QueryPlans(job_, written).analyzed();
    if (insert.by_name) {
      ColumnNames names;
      for (const AttributeRef& column : output_of(query)) names.push_back(column->name);
      targets = targets_of(names, "INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS");
    }
    const Plan rows = arranged(query, targets);
    if (insert.overwrite) clear();
    rows_ = with_rows(job_, *rows_, columns_, rows);
  }

  // Drops the rows of the fixed partition, or all.
  void clear() {
    const Plan old = scan();
    Exprs matches;
    for (size_t i = 0; i < fixed_.size(); ++i) {
      if (fixed_[i]) matches.push_back(EqualNullSafe(output_of(old)[i], padded(fixed_[i], i)));
    }
    rows_ = MemoryTable::empty(schema());
    if (matches.empty()) return;
    rows_ = with_rows(job_, *rows_, columns_, Filter(Not(conjunction(matches)), old));
  }

  void add_columns(const Exprs& added) {
    const Plan old = scan();
    Exprs values = to_exprs(output_of(old));
    const auto place = static_cast<ptrdiff_t>(first_partition_column());
    columns_.insert(columns_.begin() + place, added.begin(), added.end());
    check_columns(job_, columns_);
    Exprs defaults;
    for (const Expr& column : added) {
      defaults.push_back(new_alias(default_of(job_, column), "default", job_.context()));
    }
    values.insert(values.begin() + place, defaults.begin(), defaults.end());
    rows_ =
        with_rows(job_, *MemoryTable::empty(schema_of(columns_)), columns_, Project(values, old));
  }

  Result commit() {
    job_.session().tables.put(found_.key, {.definition = entry_for(rows_, columns_),
                                           .columns = columns_,
                                           .partition_columns = found_.table->partition_columns});
    return {};
  }

 private:
  const Schema& schema() const { return rows_->schema(); }
  size_t first_partition_column() const {
    return columns_.size() - found_.table->partition_columns;
  }
  Plan scan() const { return scan_of({found_.key.name, rows_}, job_.context()); }

  Expr padded(const Expr& value, size_t position) const {
    const auto* column = columns_[position].as(ColumnDefinition);
    if (!column->padded) return value;
    const Expr limit = Literal(static_cast<int32_t>(column->length.value_or(0)));
    return CaseWhen({When(LessThan(call("length", {value}, job_.context()), limit),
                          call("rpad", {value, limit, Literal(" ")}, job_.context()))},
                    value);
  }

  // It would keep partitions that this drops.
  void refuse_dynamic_overwrite() const {
    const auto mode = job_.settings().get("spark.sql.sources.partitionOverwriteMode");
    if (found_.table->partition_columns > 0 && mode && absl::EqualsIgnoreCase(*mode, "dynamic")) {
      throw Error("UNSUPPORTED_FEATURE", "Graft does not support dynamic partition overwrite.");
    }
  }

  // The table's columns that the query's columns go to.
  Ordinals targets_of(const ColumnNames& names, const char* error_class) const {
    Ordinals targets;
    for (size_t i = 0; names.empty() && i < columns_.size(); ++i) {
      if (!fixed_[i]) targets.push_back(i);
    }
    Schema named;
    for (const std::string& name : names) {
      const auto position = position_of(name, columns_);
      if (!position) {
        std::vector<std::string> known;
        for (const Field& other : schema()) known.push_back(other.name);
        throw Error(error_class, fmt::format("The table has no column `{}`; it has `{}`.", name,
                                             fmt::join(known, "`, `")));
      }
      if (fixed_[*position]) {
        throw Error("INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS",
                    fmt::format("The column `{}` has its value from PARTITION already.", name));
      }
      targets.push_back(*position);
      named.push_back(schema()[*position]);
    }
    require_distinct_names(named);
    return targets;
  }

  // The analyzed query, with exactly the table's columns.
  Plan arranged(const Plan& query, const Ordinals& targets) const {
    const Attributes& given = output_of(query);
    if (given.size() != targets.size()) {
      throw Error(
          given.size() > targets.size() ? "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS"
                                        : "INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS",
          fmt::format("The number of columns to fill in {} is {}, but the new rows have {}.",
                      quoted_name(name_), targets.size(), given.size()));
    }
    Exprs values = fixed_;
    for (size_t i = 0; i < given.size(); ++i) {
      const Field& field = schema()[targets[i]];
      if (!can_store(given[i]->type, field.type)) {
        throw Error("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
                    fmt::format("The column `{}` of {} is {}, and cannot take {} without a CAST.",
                                field.name, quoted_name(name_), to_sql(field.type),
                                to_sql(given[i]->type)));
      }
      values[targets[i]] = cast_to(given[i], field.type);
    }
    for (size_t i = 0; i < values.size(); ++i) {
      const Expr value = values[i] ? values[i] : default_of(job_, columns_[i]);
      values[i] = new_alias(value, schema()[i].name, job_.context());
    }
    return Project(std::move(values), query);
  }

  const Job& job_;
  std::unique_lock<std::mutex> lock_;
  TableName name_;
  TableStore::Found found_;
  std::shared_ptr<const MemoryTable> rows_;
  Exprs columns_;
  Exprs fixed_;  // for each column, the Literal that PARTITION gives it, if any
};

}  // namespace

std::shared_ptr<const MemoryTable> require_writable(const TableName& name,
                                                    const StoredTable& table) {
  const CatalogEntry& definition = table.definition;
  if (auto rows = std::dynamic_pointer_cast<const MemoryTable>(definition.relation)) return rows;
  throw Error(definition.view ? "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE"
                              : "UNSUPPORTED_FEATURE.TABLE_OPERATION",
              fmt::format("Cannot write to {}: it is {}.", quoted_name(name),
                          definition.view ? "a view" : "read from a data source"));
}

GRAFT_RULE_TO(RunInsert, Outcome, .mandatory = true) {
  GRAFT_CASE((insert), insert = Insert.where()) {
    Target target(insert->name, context);
    target.fix(insert->partition);
    target.insert(*insert);
    return target.commit();
  };
  GRAFT_CASE((name, partition), Truncate(name, partition)) {
    for (const Expr& part : partition) {
      if (part.is(UnresolvedAlias)) continue;
      throw Error("EMPTY_PARTITION_VALUE", "TRUNCATE needs a value for each column in PARTITION.",
                  part.origin());
    }
    Target target(name, context);
    target.fix(partition);
    target.clear();
    return target.commit();
  };
  GRAFT_CASE((name, columns), AddColumns(name, columns)) {
    Target target(name, context);
    target.add_columns(columns);
    return target.commit();
  };
}

}  // namespace graft::statements
