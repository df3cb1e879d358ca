#include "graft/session/frame/writer.h"

#include "graft/algebra/plans/catalog_statements.h"
#include "graft/session/frame/deferred.h"
#include "graft/session/frame/frame.h"
#include "graft/session/state.h"
#include "graft/session/tables/rows.h"
#include "graft/session/tables/sources.h"
#include "graft/session/write.h"

namespace graft {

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
