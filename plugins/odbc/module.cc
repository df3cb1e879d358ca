// The driver for `jdbc:odbc:`, which a data source's name or a connection string follows.

#include <absl/strings/str_join.h>

#include "graft/algebra/data/exact_text.h"
#include "graft/plugins/odbc/caller.h"
#include "graft/plugins/odbc/dialect.h"

namespace graft::odbc {
namespace {

using namespace database;

// Few enough that their time says whether the connection has hung.
constexpr size_t rows_per_call = 256;

void append_text(std::string_view text, const Field& field, ColumnBuilder& column) {
  if (field.type.storage() == Storage::string) return column.append_string(text);
  const auto value = parse_exactly(text, field.type);
  if (!value) throw unreadable_value(field, fmt::format("'{:.40}'", text));
  column.append(*value);
}

bool append_cells(const Cells& cells, const Schema& schema, RowBatcher& rows) {
  const char* next = cells.bytes.data();
  for (size_t row = 0; row < cells.rows; ++row) {
    const char* start = next;
    for (size_t i = 0; i < schema.size(); ++i) {
      const SQLLEN size = cells.sizes[row * schema.size() + i];
      if (size == SQL_NULL_DATA) {
        rows[i].append_null();
      } else {
        append_text({std::exchange(next, next + size), static_cast<size_t>(size)}, schema[i],
                    rows[i]);
      }
    }
    if (!rows.close_row(next - start)) return false;
  }
  return true;
}

class OdbcConnection final : public Connection {
 public:
  OdbcConnection(const Endpoint& endpoint, const Workers& workers)
      : caller_(endpoint, workers),
        fetch_size_(endpoint.fetch_size),
        dialect_(caller_.start([zone = endpoint.zone, writes = endpoint.writes](Link& link) {
          link.zone = zone;
          auto dialect = std::make_shared<OdbcDialect>(link);
          if (writes) dialect->learn_type_names(link);
          return dialect;
        })) {
    if (endpoint.writes && !dialect_->has_transactions) {
      throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION",
                  "This database has no transactions, so a failed write could not be undone.");
    }
  }

  std::shared_ptr<const Dialect> dialect() const override { return dialect_; }

  Description describe(const std::string& table) override {
    execute(fmt::format("SELECT * FROM {} WHERE 1 = 0", table));
    Description description;
    for (const ColumnFacts& facts : caller_.call([](Link& link) { return link.columns(); })) {
      description.columns.push_back(dialect_->column(facts));
    }
    return description;
  }

  // Drivers differ in how they say that a table is missing. If this is wrong, CREATE TABLE fails.
  bool exists(const std::string& table) override {
    try {
      describe(table);
      return true;
    } catch (const Error& error) {
      if (error.error_class() == "FAILED_JDBC.UNCLASSIFIED") return false;
      throw;
    }
  }

  void execute(const std::string& sql) override {
    caller_.start([sql](Link& link) { link.execute({sql}); });
  }

  bool begin_reading(std::span<const std::unique_ptr<Connection>> /*others*/) override {
    return false;
  }

  void read(const Query& query, const Schema& schema, Scanner::Emit emit) override {
    caller_.start([query](Link& link) { link.execute(query); });
    RowBatcher rows(schema, emit);
    for (Cells cells; !cells.is_last;) {
      cells = caller_.call(
          [schema, most = fetch_size_](Link& link) { return link.fetch(schema, most); });
      if (!append_cells(cells, schema, rows)) return;
    }
    rows.flush();
  }

  void begin_writing() override {
    caller_.start([](Link& link) { link.begin(); });
  }

  void insert(const std::string& table, const std::string& columns, const Schema& schema,
              absl::FunctionRef<std::optional<Batch>()> next) override {
    const size_t width = schema.size();
    const std::string sql =
        fmt::format("INSERT INTO {} ({}) VALUES ({})", table, columns,
                    absl::StrJoin(std::vector<std::string_view>(width, "?"), ", "));
    caller_.start([sql](Link& link) { link.prepare(sql); });
    while (const auto batch = next()) {
      for (size_t row = 0; row < batch->size;) {
        std::vector<Value> values;
        for (; row < batch->size && values.size() < rows_per_call * width; ++row) {
          for (const Column& column : batch->columns) values.push_back(value_at(column, row));
        }
        caller_.call(
            [values = std::move(values), width](Link& link) { link.execute_rows(values, width); });
      }
    }
  }

  void commit() override {
    caller_.start([](Link& link) { link.commit(); });
  }

 private:
  Caller caller_;
  size_t fetch_size_;
  std::shared_ptr<const OdbcDialect> dialect_;
};

class OdbcDriver final : public Driver {
 public:
  std::vector<std::string_view> properties() const override { return {"socketTimeout"}; }
  std::unique_ptr<Connection> connect(const Endpoint& endpoint,
                                      const Workers& workers) const override {
    return std::make_unique<OdbcConnection>(endpoint, workers);
  }
};

}  // namespace
}  // namespace graft::odbc

GRAFT_PLUGIN(module) { module.provide("odbc", std::make_shared<graft::odbc::OdbcDriver>()); }
