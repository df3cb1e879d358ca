// The driver for `jdbc:sqlite:`, and the source that opens a database file by its path.

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "graft/plugins/sqlite/dialect.h"
#include "graft/plugins/sqlite/values.h"
#include "graft/rules/registry.h"

namespace graft::sqlite {
namespace {

using namespace database;

class SqliteConnection final : public Connection {
 public:
  SqliteConnection(const Endpoint& endpoint, const Workers& workers) : file_(endpoint, workers) {}

  std::shared_ptr<const Dialect> dialect() const override { return sqlite::dialect(); }
  Description describe(const std::string& table) override { return sqlite::describe(file_, table); }
  void execute(const std::string& sql) override { file_.run(sql); }

  bool exists(const std::string& table) override {
    try {
      file_.prepare("SELECT 1 FROM " + table);
      return true;
    } catch (const Error& error) {
      if (error.error_class() == "TABLE_OR_VIEW_NOT_FOUND") return false;
      throw;
    }
  }

  // They all see the same data if nobody committed while they began.
  bool begin_reading(std::span<const std::unique_ptr<Connection>> others) override {
    const auto before = file_.texts("PRAGMA data_version");
    for (const auto& other : others) other->begin_reading({});
    file_.run("PRAGMA query_only = true; BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1");
    return file_.texts("PRAGMA data_version") == before;
  }

  void read(const Query& query, const Schema& schema, Scanner::Emit emit) override {
    const Statement statement = file_.prepare(query.text);
    for (int position = 1; const Value& value : query.parameters) {
      file_.require(bind(statement.get(), position++, value));
    }
    RowBatcher rows(schema, emit);
    while (file_.step(statement.get())) {
      size_t bytes = 0;
      for (int i = 0; i < std::ssize(schema); ++i) {
        bytes += append_value(sqlite3_column_value(statement.get(), i), schema[i], rows[i]);
      }
      if (!rows.close_row(bytes)) return;
    }
    rows.flush();
  }

  void begin_writing() override { file_.run("BEGIN IMMEDIATE"); }

  void insert(const std::string& table, const std::string& columns, const Schema& schema,
              absl::FunctionRef<std::optional<Batch>()> next) override {
    const std::vector<bool> numeric = numeric_columns(table, columns);
    const Statement statement = file_.prepare(
        fmt::format("INSERT INTO {} ({}) VALUES ({})", table, columns,
                    absl::StrJoin(std::vector<std::string_view>(schema.size(), "?"), ", ")));
    while (const auto batch = next()) {
      for (size_t row = 0; row < batch->size; ++row) {
        for (int i = 0; i < std::ssize(schema); ++i) {
          const Value value = value_at(batch->columns[i], row);
          check_storable(value, schema[i], numeric[i]);
          file_.require(bind(statement.get(), i + 1, value));
        }
        file_.step(statement.get());
        sqlite3_reset(statement.get());
      }
    }
  }

  void commit() override { file_.run("COMMIT"); }

 private:
  std::vector<bool> numeric_columns(const std::string& table, const std::string& columns) {
    const Statement query = file_.prepare(fmt::format("SELECT {} FROM {}", columns, table));
    std::vector<bool> numeric;
    for (int i = 0; i < sqlite3_column_count(query.get()); ++i) {
      const char* declaration = sqlite3_column_decltype(query.get(), i);
      numeric.push_back(declaration && makes_numbers(declaration));
    }
    return numeric;
  }

  File file_;
};

class SqliteDriver final : public Driver {
 public:
  std::unique_ptr<Connection> connect(const Endpoint& endpoint,
                                      const Workers& workers) const override {
    return std::make_unique<SqliteConnection>(endpoint, workers);
  }
};

// The `jdbc` source, with `path` in place of `url`. A file with one table needs no `dbtable`.
class FileSource final : public DataSource {
 public:
  std::shared_ptr<const Relation> open(const Options& options, const Schema& schema,
                                       Context& context) const override {
    return jdbc(context)->open(with_table(options, context), schema, context);
  }

  std::unique_ptr<Writer> write(const WriteRequest& request, Context& context) const override {
    WriteRequest all = request;
    all.options =
        request.into_table ? with_table(request.options, context) : with_url(request.options);
    return jdbc(context)->write(all, context);
  }

 private:
  static std::shared_ptr<const DataSource> jdbc(Context& context) {
    auto source = context.get<const Registry>().find<DataSource>("jdbc");
    if (!source) throw Error("MODULE_NOT_FOUND", "No module provides the jdbc source.");
    return source;
  }

  static std::string address_of(const std::string& path) {
    if (path.find_first_of("?:") == std::string::npos) return path;
    return "file:" + absl::StrReplaceAll(path, {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}});
  }

  static Options with_url(Options options) {
    options.set("url", "jdbc:sqlite:" + address_of(options.required("path", "sqlite")));
    options.erase("path");
    return options;
  }

  static Options with_table(const Options& options, Context& context) {
    Options all = with_url(options);
    if (!all.contains("dbtable") && !all.contains("query")) {
      all.set("dbtable", only_table(options.at("path"), context));
    }
    return all;
  }

  static std::string only_table(const std::string& path, Context& context) {
    const auto tables = File({.address = address_of(path)}, workers_in(context))
                            .texts(
                                "SELECT name FROM sqlite_schema WHERE type = 'table' "
                                "AND name NOT GLOB 'sqlite_*' ORDER BY name");
    if (tables.size() == 1) return quoted_name(tables[0]);
    if (tables.empty()) throw Error("TABLE_OR_VIEW_NOT_FOUND", path + " holds no table.");
    throw Error("INVALID_OPTIONS",
                fmt::format("{0} holds the tables {1}. Name one: CREATE TEMPORARY VIEW t USING "
                            "sqlite OPTIONS (path '{0}', dbtable '{2}').",
                            path, absl::StrJoin(tables, ", "), tables[0]));
  }
};

}  // namespace
}  // namespace graft::sqlite

GRAFT_PLUGIN(module) {
  module.provide("sqlite", std::make_shared<graft::sqlite::SqliteDriver>());
  const auto source = std::make_shared<graft::sqlite::FileSource>();
  for (const char* extension : {"sqlite", "sqlite3", "db"}) module.provide(extension, source);
}
