#include "graft/session/frame/writer.h"

#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include "graft/algebra/plans/catalog_statements.h"
#include "graft/session/frame/deferred.h"
#include "graft/session/frame/frame.h"
#include "graft/session/state.h"
#include "graft/session/tables/rows.h"
#include "graft/session/tables/sources.h"
#include "graft/session/write.h"

namespace graft {
namespace {

// What the writer was told and the table does not do, if anything.
std::optional<std::string> difference(const StoredTable& table, const std::string& format,
                                      const Options& options, const ColumnNames& partition_by) {
  if (!format.empty() && !absl::EqualsIgnoreCase(format, table.source.name)) {
    return fmt::format("the format `{}`", format);
  }
  for (const auto& [key, value] : options) {
    const auto own = table.source.options.text(key);
    if (own == value || (key == "path" && own && place_of(own) == place_of(value))) continue;
    return fmt::format("that value of the option `{}`", key);
  }
  const auto is_named = [](const Expr& column, const std::string& name) {
    return absl::EqualsIgnoreCase(column.as(ColumnDefinition)->name, name);
  };
  const auto own = std::span(table.columns).last(table.partition_columns);
  if (partition_by.empty() || std::ranges::equal(own, partition_by, is_named)) return std::nullopt;
  return fmt::format("the partitioning ({})", fmt::join(partition_by, ", "));
}

}  // namespace

DataFrameWriter DataFrame::write() const { return DataFrameWriter(*this); }

void DataFrameWriter::save(const std::string& path) const {
  QueryPlans query = rows_.plans();
  WriteRequest request{.options = options_, .mode = mode_, .partition_by = partition_by_};
  if (!path.empty()) request.options.set("path", path);
  const Job& job = query.job();
  request.dynamic = statements::overwrites_dynamically(job, options_);
  const auto source = statements::require_source(statements::source_or_default(job, format_),
                                                 job.session().registry);
  write_query(query, *source, std::move(request));
}

void DataFrameWriter::save_as_table(std::string_view name) const {
  const frames::Frame& frame = rows_.frame();
  const TableName table = frames::name_parts(name);
  const TableStore& tables = frame.session()->tables;
  const TableKey key = tables.key_for(table, Space::schema);
  if (mode_ == SaveMode::append && tables.at(key)) {
    const auto found = statements::require_defined(frame.job(), key.full_name());
    if (const auto other = difference(*found.table, format_, options_, partition_by_)) {
      throw Error("INVALID_OPTIONS", fmt::format("The table {} exists, and does not have {}.",
                                                 quoted_name(key.full_name()), *other));
    }
    frame.job().execute(
        Insert(key.full_name(), Exprs(), ColumnNames(), true, frame.query(), false));
    return;
  }
  IfExists if_exists = mode_ == SaveMode::ignore ? IfExists::keep : IfExists::fail;
  if (mode_ == SaveMode::overwrite) if_exists = IfExists::replace;
  frame.job().execute(
      CreateTable(table, Exprs(), partition_by_, frame.query(), if_exists, format_, options_, ""));
}

void DataFrameWriter::insert_into(std::string_view name) const {
  if (!format_.empty() || !options_.empty() || !partition_by_.empty()) {
    throw Error("INVALID_OPTIONS",
                "insert_into() takes the format, the options and the partitioning of its table.");
  }
  const frames::Frame& frame = rows_.frame();
  frame.job().execute(Insert(frames::name_parts(name), Exprs(), ColumnNames(), false, frame.query(),
                             mode_ == SaveMode::overwrite));
}

}  // namespace graft
