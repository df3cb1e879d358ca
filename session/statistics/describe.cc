#include <absl/time/time.h>
#include <fmt/ranges.h>

#include "graft/algebra/data/text.h"
#include "graft/session/cache/cached_plan.h"
#include "graft/session/statistics/analyze.h"
#include "graft/session/statistics/analyzed_tables.h"
#include "graft/session/statistics/saved_statistics.h"
#include "graft/session/tables/catalog_change.h"
#include "graft/session/tables/columns.h"

namespace graft::statements {
namespace {

// Opens nothing: a table can be described while its files or its server are away.
TableStatistics statistics_of(const Job& job, const TableStore::Found& found) {
  const auto& [key, table] = found;
  const bool is_cached_view = table->is_view() && table->cache && !table->cache->is_dropped();
  if (const auto relation = is_cached_view ? table->cache : table->definition.relation) {
    const auto known = AnalyzedTables::in(job.context()).find(relation);
    return known ? *known : TableStatistics();
  }
  if (table->is_view() || !is_durable(job, key)) return {};
  return read_statistics(*job.session().warehouse, key, schema_of(table->columns), job.context())
      .value_or(TableStatistics());
}

std::string bound_text(const std::optional<Value>& bound, absl::TimeZone zone) {
  if (!bound) return "NULL";
  const bool is_zoned = bound->type().is(TypeId::timestamp);
  if (!is_zoned && !bound->type().is(TypeId::timestamp_ntz)) return cast_text(*bound, zone);
  return absl::FormatTime(is_zoned ? "%E4Y-%m-%d %H:%M:%E6S %z" : "%E4Y-%m-%d %H:%M:%E6S",
                          absl::FromUnixMicros(bound->integer()),
                          is_zoned ? zone : absl::UTCTimeZone());
}

}  // namespace

std::string described_size(const Job& job, const TableStore::Found& table) {
  const TableStatistics statistics = statistics_of(job, table);
  std::vector<std::string> parts;
  if (statistics.bytes) parts.push_back(fmt::format("{} bytes", *statistics.bytes));
  if (statistics.rows) parts.push_back(fmt::format("{} rows", *statistics.rows));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::vector<Value>> described_figures(const Job& job, const TableStore::Found& table,
                                                  size_t column) {
  const TableStatistics statistics = statistics_of(job, table);
  const AnalyzedColumn* found = statistics.column(column);
  const AnalyzedColumn shown = found ? *found : AnalyzedColumn();
  const auto count = [&](auto number) {
    return found ? std::to_string(static_cast<uint64_t>(number)) : "NULL";
  };
  const absl::TimeZone zone = job.settings().time_zone();
  return {{"min", bound_text(shown.figures.min, zone)},
          {"max", bound_text(shown.figures.max, zone)},
          {"num_nulls", count(shown.figures.nulls.value_or(0))},
          {"distinct_count", count(shown.figures.distinct.value_or(0))},
          {"avg_col_len", count(shown.average_length)},
          {"max_col_len", count(shown.max_length)},
          {"histogram", "NULL"}};
}

}  // namespace graft::statements
