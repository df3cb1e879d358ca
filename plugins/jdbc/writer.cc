// The rows wait in temporary files, and go to the database in one transaction once the query has
// ended. So a query may read the table that it replaces, and no lock is held while it runs.

#include "graft/plugins/jdbc/writer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "graft/plugins/jdbc/jdbc_options.h"
#include "graft/plugins/jdbc/spool.h"

namespace graft::jdbc {
namespace {

Error unsupported(const std::string& message) {
  return {"UNSUPPORTED_FEATURE.TABLE_OPERATION", message};
}

// `a CHAR(2), b DECIMAL(5,2)`, cut at the commas between columns.
std::vector<std::string_view> definitions_in(std::string_view list) {
  std::vector<std::string_view> found;
  int depth = 0;
  bool in_name = false;
  for (size_t start = 0, i = 0; i <= list.size() && !list.empty(); ++i) {
    if (i == list.size() || (list[i] == ',' && depth == 0 && !in_name)) {
      found.push_back(absl::StripAsciiWhitespace(list.substr(start, i - start)));
      start = i + 1;
    } else if (list[i] == '`') {
      in_name = !in_name;
    } else if (!in_name) {
      depth += (list[i] == '(') - (list[i] == ')');
    }
  }
  return found;
}

std::vector<std::string> column_types(const WriteRequest& request, const Dialect& dialect) {
  std::vector<std::string> types;
  for (const Field& field : request.schema) types.push_back(dialect.column_type(field.type));
  const std::string chosen = request.options.text("createTableColumnTypes").value_or("");
  for (const std::string_view definition : definitions_in(chosen)) {
    const size_t start = definition.starts_with('`') ? 1 : 0;
    const size_t end = definition.find_first_of(start == 1 ? "`" : " \t\n", start);
    if (end == std::string_view::npos || end + 1 == definition.size() ||
        definition.find(';', end) != std::string_view::npos) {
      throw invalid_options("`createTableColumnTypes` is a list such as 'a CHAR(2), b JSONB'.");
    }
    const std::string_view name = definition.substr(start, end - start);
    types[find_column(request.schema, name, "createTableColumnTypes")] = definition.substr(end + 1);
  }
  return types;
}

class TableWriter final : public Writer {
 public:
  TableWriter(const WriteRequest& request, Context& context)
      : database_(request.options, context),
        context_(context),
        schema_(request.schema),
        spools_(request.parts) {}

  // Settles the statements, so that a mistake shows before the query runs. False for "do nothing".
  bool prepare(const WriteRequest& request) {
    const auto connection = database_.connect(context_, true);
    const auto dialect = connection->dialect();
    table_ = table_in(request.options, *dialect);
    if (is_subquery(table_)) throw invalid_options("To write, `dbtable` must name a table.");
    const bool exists = connection->exists(table_);
    if (exists && request.mode == SaveMode::ignore) return false;
    if (exists && request.mode == SaveMode::error_if_exists) {
      throw Error("TABLE_OR_VIEW_ALREADY_EXISTS",
                  fmt::format("The database has a table {} already. Append to it, or overwrite it.",
                              table_));
    }
    for (const Field& field : schema_) {
      if (!dialect->column_type(field.type).empty()) continue;
      throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                  fmt::format("The database has no type for the column `{}`, which is {}.",
                              field.name, to_sql(field.type)));
    }

    const bool replaces = exists && request.mode == SaveMode::overwrite;
    const bool keeps = request.options.flag("truncate").value_or(false) || request.into_table;
    if (exists && (!replaces || keeps)) {
      use_names_of(connection->describe(table_));
      if (replaces) statements_.push_back(fmt::format(fmt::runtime(dialect->truncate), table_));
    } else {
      if (replaces && !dialect->rolls_back_tables) {
        throw unsupported(
            "This database cannot undo DROP TABLE, so a failed overwrite would lose the old rows. "
            "Set the option `truncate` to keep the table and replace its rows.");
      }
      if (replaces) statements_.push_back("DROP TABLE " + table_);
      statements_.push_back(create_table(request, *dialect));
    }
    columns_ = absl::StrJoin(schema_, ", ", [&](std::string* out, const Field& field) {
      *out += quoted_name(field.name, *dialect);
    });
    return true;
  }

  void write(size_t part, const Batch& batch) override { spools_[part].add(batch); }

  void commit() override {
    const auto connection = database_.connect(context_, true);
    connection->begin_writing();
    for (const std::string& statement : statements_) connection->execute(statement);
    connection->insert(table_, columns_, schema_, [&, spool = spools_.begin()]() mutable {
      std::optional<Batch> batch;
      while (spool != spools_.end() && !(batch = spool->take(schema_))) ++spool;
      return batch;
    });
    connection->commit();
  }

 private:
  void use_names_of(const Description& table) {
    Schema stored;
    for (const RemoteColumn& column : table.columns) stored.push_back(column.field);
    for (Field& field : schema_) {
      field.name = stored[find_column(stored, field.name, "the query")].name;
    }
  }

  std::string create_table(const WriteRequest& request, const Dialect& dialect) const {
    std::vector<std::string> columns = column_types(request, dialect);
    for (size_t i = 0; i < columns.size(); ++i) {
      columns[i] = fmt::format("{} {}", quoted_name(schema_[i].name, dialect), columns[i]);
    }
    return fmt::format("CREATE TABLE {} ({}) {}", table_, absl::StrJoin(columns, ", "),
                       request.options.text("createTableOptions").value_or(""));
  }

  Database database_;
  Context& context_;
  Schema schema_;
  std::vector<Spool> spools_;
  std::string table_;
  std::string columns_;
  std::vector<std::string> statements_;
};

}  // namespace

std::unique_ptr<Writer> table_writer(const WriteRequest& request, Context& context) {
  if (!request.partition_by.empty()) throw unsupported("A jdbc table has no partition columns.");
  auto writer = std::make_unique<TableWriter>(request, context);
  return writer->prepare(request) ? std::move(writer) : nullptr;
}

}  // namespace graft::jdbc
