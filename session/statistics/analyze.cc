#include "graft/session/statistics/analyze.h"

#include <utility>

#include "graft/algebra/plans/analyze_statements.h"
#include "graft/files/read/listing.h"
#include "graft/files/stored_relation.h"
#include "graft/runtime/cache/gathering.h"
#include "graft/session/cache/cached_plan.h"
#include "graft/session/secrets.h"
#include "graft/session/statistics/analyzed_tables.h"
#include "graft/session/statistics/saved_statistics.h"
#include "graft/session/tables/catalog_change.h"
#include "graft/session/tables/columns.h"
#include "graft/session/tables/sources.h"

namespace graft::statements {
namespace {

bool can_analyze(DataType type) {
  return !type.is_nested() && !type.is(TypeId::null) && type.user_name().empty();
}

// A view of a query has rows of its own only in a cache.
std::shared_ptr<const Relation> rows_of(const TableStore::Found& found, AnalyzeScope scope) {
  const auto& [key, table] = found;
  if (!table->is_view()) return table->definition.relation;
  const std::string name = quoted_name(key.full_name());
  if (!key.is_temporary()) {
    throw Error("UNSUPPORTED_FEATURE.ANALYZE_VIEW",
                fmt::format("{} is a view. Analyze the tables that it reads.", name));
  }
  if (scope < AnalyzeScope::named_columns) {
    throw Error("EXPECT_PERMANENT_VIEW_NOT_TEMP",
                fmt::format("{} is a temporary view. Analyze the tables that it reads.", name));
  }
  if (table->cache && !table->cache->is_dropped()) return table->cache;
  throw Error("UNSUPPORTED_FEATURE.ANALYZE_UNCACHED_TEMP_VIEW",
              fmt::format("The columns of the view {} can be analyzed once it is cached.", name));
}

Ordinals named_columns(const ColumnNames& names, const Exprs& columns) {
  const Schema schema = schema_of(columns);
  Schema chosen;
  Ordinals ordinals;
  for (const std::string& name : names) {
    const auto position = position_of(name, columns);
    if (!position) {
      throw Error("COLUMN_NOT_FOUND", fmt::format("The table has no column `{}`.", name));
    }
    if (const DataType type = schema[*position].type; !can_analyze(type)) {
      throw Error(
          "UNSUPPORTED_FEATURE.ANALYZE_UNSUPPORTED_COLUMN_TYPE",
          fmt::format("The column `{}` is {}, which has no statistics.", name, to_sql(type)));
    }
    chosen.push_back(schema[*position]);
    ordinals.push_back(*position);
  }
  require_distinct_names(chosen);
  return ordinals;
}

void require_partition(const Job& job, const TableStore::Found& found, const Exprs& partition) {
  const auto& [key, table] = found;
  const auto missing = [&](std::string_view what) {
    return Error("PARTITIONS_NOT_FOUND",
                 fmt::format("{} has no {}.", quoted_name(key.full_name()), what));
  };
  Exprs tests;
  for (const Expr& part : partition) {
    const auto* fixed = part.as(UnresolvedAlias);
    const std::string& name = fixed ? fixed->name : part.as(UnresolvedColumn)->name[0];
    const auto position = position_of(name, table->columns);
    if (!position || *position + table->partition_columns < table->columns.size()) {
      throw missing(fmt::format("partition column `{}`", name));
    }
    if (fixed) tests.push_back(EqualNullSafe(UnresolvedColumn(NameParts{name}), fixed->child));
  }
  if (tests.empty()) return;
  const Plan rows = Filter(conjunction(tests), UnresolvedRelation(key.full_name()));
  const Plan ones = Select(false, {Literal(1)}, {}, Expr(), {}, rows);
  if (QueryPlans(job, Limit(1, 0, ones)).collect().rows().empty()) throw missing("such partition");
}

// That of the files, where there are any.
std::optional<uint64_t> size_of(const Job& job, const StoredTable& table, const Relation& rows) {
  if (const auto* memory = dynamic_cast<const MemoryTable*>(&rows)) return memory->bytes();
  const auto* stored = dynamic_cast<const StoredRelation*>(&rows);
  if (!stored) return std::nullopt;
  Options options = with_secrets(table.source.options);
  options["path"] = stored->path();
  uint64_t bytes = 0;
  const files::FileListing listing(options, table.source.name, job.context());
  for (const files::Listed& file : listing.files(job.context())) bytes += file.info.size;
  return bytes;
}

cache::Gathered gather(const Job& job, const RelationRef& relation, const Ordinals& columns) {
  Attributes output;
  std::vector<DataType> types;
  for (const uint32_t column : columns) {
    output.push_back(new_attribute(relation->schema()[column], job.context()));
    types.push_back(output.back()->type);
  }
  QueryPlans query(job, Stage::analyzed, Scan(relation, columns, output));
  QueryRun run(query.physical(), job.context(), job.resources());
  return cache::gather_statistics(run, types);
}

// The caller has its turn to change the catalog.
void analyze(const Job& job, const TableStore::Found& found, AnalyzeScope scope,
             const ColumnNames& names) {
  const auto relation = rows_of(found, scope);
  const AnalyzedTables& analyzed = AnalyzedTables::in(job.context());
  const auto before = analyzed.find(relation);
  TableStatistics statistics = before ? *before : TableStatistics();

  const Ordinals named = named_columns(names, columns_of(job, found));
  const Schema& schema = relation->schema();
  Ordinals columns;
  for (uint32_t i = 0; scope >= AnalyzeScope::named_columns && i < schema.size(); ++i) {
    // Those from before are read again, so that the sample has the same rows for all.
    const bool is_wanted = scope == AnalyzeScope::all_columns || statistics.column(i) ||
                           std::ranges::find(named, i) != named.end();
    if (is_wanted && can_analyze(schema[i].type)) columns.push_back(i);
  }

  const auto bytes = size_of(job, *found.table, *relation);
  if (bytes != statistics.bytes) statistics = {.bytes = bytes};
  if (scope != AnalyzeScope::size) {
    cache::Gathered gathered = gather(job, {found.key.name, relation}, columns);
    if (gathered.rows != statistics.rows) statistics = {.bytes = bytes, .rows = gathered.rows};
    for (size_t i = 0; i < columns.size(); ++i) {
      statistics.columns.resize(schema.size());
      statistics.columns[columns[i]] = std::move(gathered.columns[i]);
    }
  }
  if (is_durable(job, found.key)) save_statistics(*job.session().warehouse, found, statistics);
  analyzed.put(relation, std::move(statistics));
}

}  // namespace

// RunAnalyze: gathers a table's statistics, for ANALYZE TABLE.
GRAFT_RULE_TO(RunAnalyze, Outcome, .mandatory = true) {
  GRAFT_CASE((name, partition, scope, columns), AnalyzeTable(name, partition, scope, columns)) {
    const Job& job = context.get<Job>();
    const CatalogChange turn(job, name);
    const auto found = opened(require_table(name, job.session().tables), job.session(), context);
    require_partition(job, found, partition);
    analyze(job, found, scope, columns);
    return Result{};
  };
  GRAFT_CASE((name, scope), AnalyzeTables(name, scope)) {
    const Job& job = context.get<Job>();
    const CatalogChange turn(job, Space::schema);
    const TableStore& tables = job.session().tables;
    const std::string database =
        name.empty() ? tables.current_database() : tables.require_database(name);
    // One table that cannot be read does not keep the others from being analyzed.
    std::optional<Error> failure;
    for (const TableStore::Found& found : tables.all()) {
      if (found.key.database != database || found.table->is_view()) continue;
      try {
        analyze(job, opened(found, job.session(), context), scope, {});
      } catch (const Error& error) {
        workers_in(context).check_cancelled();
        if (failure) continue;
        failure.emplace(error.error_class(),
                        fmt::format("Cannot analyze `{}`: {}", found.key.name, error.what()));
      }
    }
    if (failure) throw Error(*failure);
    return Result{};
  };
}

}  // namespace graft::statements
