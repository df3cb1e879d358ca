// INSERT, TRUNCATE and ADD COLUMNS: which rows a table is to have. tables/rows.h stores them.

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "graft/algebra/data/coercion.h"
#include "graft/session/secrets.h"
#include "graft/session/statistics/saved_statistics.h"
#include "graft/session/tables/catalog_change.h"
#include "graft/session/tables/columns.h"
#include "graft/session/tables/rows.h"
#include "graft/session/tables/sources.h"
#include "graft/session/write.h"

namespace graft::statements {
namespace {

TableStore::Found require_writable(const Job& job, const TableName& name) {
  const TableStore::Found found = require_table(name, job.session().tables);
  if (found.table->is_view()) {
    throw Error("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE",
                fmt::format("Cannot write to {}: it is a view.", quoted_name(name)));
  }
  TableStore::Found open = opened(found, job.session(), job.context());
  const StoredTable& table = *open.table;
  if (table.source.name.empty() && !dynamic_cast<const MemoryTable*>(&*table.definition.relation)) {
    throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                fmt::format("Cannot write to {}: it was not made with USING and a data source.",
                            quoted_name(name)));
  }
  return open;
}

// A table that is about to change. It holds the store's lock.
class Target {
 public:
  Target(const TableName& name, Context& context)
      : job_(context.get<Job>()),
        change_(job_, name),
        name_(name),
        found_(require_writable(job_, name)),
        columns_(columns_of(job_, found_)),
        schema_(schema_of(columns_)),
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
    store(arranged(query, targets), insert.overwrite, insert.overwrite && is_dynamic());
  }

  // Drops the rows of the fixed partition, or all.
  void truncate() { store(no_rows(schema(), job_.context()), true, false); }

  void add_columns(const Exprs& added) {
    StoredTable table = *found_.table;
    if (table.source.home == Home::external) {
      throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                  fmt::format("Cannot add columns to {}: it is external. Create it again with all "
                              "of its columns.",
                              quoted_name(name_)));
    }
    const Plan old = scan_of({found_.key.name, table.definition.relation}, job_.context());
    Exprs values = to_exprs(output_of(old));
    const auto place = static_cast<ptrdiff_t>(first_partition_column());
    table.columns = columns_;
    table.columns.insert(table.columns.begin() + place, added.begin(), added.end());
    check_columns(job_, table.columns);
    Exprs defaults;
    for (const Expr& column : added) {
      defaults.push_back(new_alias(default_of(job_, column), "default", job_.context()));
    }
    values.insert(values.begin() + place, defaults.begin(), defaults.end());
    fill_new_table(job_, table, Project(values, old), SaveMode::error_if_exists);
    change_.put(found_.key, std::move(table));
  }

 private:
  const Schema& schema() const { return schema_; }
  size_t first_partition_column() const {
    return columns_.size() - found_.table->partition_columns;
  }

  void store(Plan rows, bool overwrite, bool dynamic) {
    NewRows change{.rows = std::move(rows), .overwrite = overwrite, .dynamic = dynamic};
    for (size_t i = first_partition_column(); i < fixed_.size(); ++i) {
      change.partition.push_back(fixed_[i] ? Literal(evaluate(job_, padded(fixed_[i], i)))
                                           : Expr());
    }
    StoredTable table = *found_.table;
    // No sample may outlive its rows, and an append that fails changes nothing.
    const auto forget_statistics = [&] {
      if (is_durable(job_, found_.key)) remove_statistics(*job_.session().warehouse, found_.key);
    };
    if (overwrite) forget_statistics();
    store_rows(job_, table, columns_, change);
    if (!overwrite) forget_statistics();
    change_.put_rows(found_.key, std::move(table));
  }

  Expr padded(const Expr& value, size_t position) const {
    const auto* column = columns_[position].as(ColumnDefinition);
    if (!column->padded) return value;
    const Expr limit = Literal(static_cast<int32_t>(column->length.value_or(0)));
    return CaseWhen({When(LessThan(call("length", {value}, job_.context()), limit),
                          call("rpad", {value, limit, Literal(" ")}, job_.context()))},
                    value);
  }

  // As in Spark, a partition that is named in full is replaced even by no rows.
  bool is_dynamic() const {
    const auto partition = std::span(fixed_).subspan(first_partition_column());
    return std::ranges::any_of(partition, std::logical_not()) &&
           overwrites_dynamically(job_, found_.table->source.options);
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
  CatalogChange change_;
  TableName name_;
  TableStore::Found found_;
  Exprs columns_;
  Schema schema_;
  Exprs fixed_;  // for each column, the Literal that PARTITION gives it, if any
};

}  // namespace

// RunInsert: adds rows to a table, replaces them, or truncates it.
GRAFT_RULE_TO(RunInsert, Outcome, .mandatory = true) {
  GRAFT_CASE((insert), insert = Insert.where()) {
    Target target(insert->name, context);
    target.fix(insert->partition);
    target.insert(*insert);
    return Result{};
  };
  GRAFT_CASE((name, partition), Truncate(name, partition)) {
    for (const Expr& part : partition) {
      if (part.is(UnresolvedAlias)) continue;
      throw Error("EMPTY_PARTITION_VALUE", "TRUNCATE needs a value for each column in PARTITION.",
                  part.origin());
    }
    Target target(name, context);
    target.fix(partition);
    target.truncate();
    return Result{};
  };
  GRAFT_CASE((name, columns), AddColumns(name, columns)) {
    Target target(name, context);
    target.add_columns(columns);
    return Result{};
  };
  GRAFT_CASE((name, options, query), WriteFolder(name, options, query)) {
    const Job& job = context.get<Job>();
    const auto source = require_source(name, job.session().registry);
    if (!source->stores_files()) {
      throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                  fmt::format("The {} source does not write files.", name));
    }
    QueryPlans rows(job, query);
    write_query(rows, *source, {.options = with_secrets(options), .mode = SaveMode::overwrite});
    return Result{};
  };
}

}  // namespace graft::statements
