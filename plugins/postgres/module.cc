// The driver for `jdbc:postgresql:`.

#include "graft/plugins/postgres/decoding.h"
#include "graft/plugins/postgres/dialect.h"
#include "graft/plugins/postgres/encoding.h"
#include "graft/plugins/postgres/types.h"

namespace graft::postgres {
namespace {

using namespace database;

constexpr std::string_view one_snapshot = "ISOLATION LEVEL REPEATABLE READ READ ONLY";

// A binary value does not say what it is, and the table may have been altered since it was opened.
void check_types(const PGresult* columns, const Schema& schema) {
  for (int i = 0; const Field& field : schema) {
    const DataType sent = type_for(PQftype(columns, i++), -1);
    if (sent && sent.id() == field.type.id() &&
        (!sent.is_nested() || sent.element().id() == field.type.element().id())) {
      continue;
    }
    throw Error(
        "FAILED_JDBC.SCHEMA_CHANGED",
        fmt::format("The column `{}` is no longer {} in the database. Open its table again.",
                    field.name, to_sql(field.type)));
  }
}

class PostgresConnection final : public Connection {
 public:
  PostgresConnection(const Endpoint& endpoint, const Workers& workers)
      : client_(target_of(endpoint), Watch(endpoint, workers)),
        fetch_size_(endpoint.fetch_size),
        zone_(endpoint.zone) {
    // For the values that are read as text.
    client_.run("SET DateStyle = ISO; SET extra_float_digits = 3");
    try {
      // So that a query ends if this process is killed.
      client_.run("SET client_connection_check_interval = '1s'");
    } catch (const Error& error) {
      // Not every version and system has it.
      if (error.error_class() != "FAILED_JDBC.UNCLASSIFIED") throw;
    }
  }

  std::shared_ptr<const Dialect> dialect() const override { return postgres::dialect(); }

  Description describe(const std::string& table) override {
    client_.begin("READ ONLY");
    Description description = postgres::describe(client_, table);
    client_.run("ROLLBACK");
    return description;
  }

  bool exists(const std::string& table) override {
    const Parameter name[] = {{text_oid, table}};
    return PQgetisnull(client_.run("SELECT to_regclass($1)", name).get(), 0, 0) == 0;
  }

  void execute(const std::string& sql) override {
    if (is_writing_) {
      client_.run(sql, {});
      return;
    }
    client_.begin("");
    client_.run(sql);
    client_.run("COMMIT");
  }

  bool begin_reading(std::span<const std::unique_ptr<Connection>> others) override {
    client_.begin(one_snapshot);
    if (!others.empty()) {
      const Result name = client_.run("SELECT pg_export_snapshot()");
      for (const auto& other : others) {
        Client& client = static_cast<PostgresConnection&>(*other).client_;
        client.begin(fmt::format("{}; SET TRANSACTION SNAPSHOT '{}'", one_snapshot,
                                 PQgetvalue(name.get(), 0, 0)));
        client.run("SAVEPOINT reading");
      }
    }
    // So that the snapshot outlasts a cancelled query.
    client_.run("SAVEPOINT reading");
    return true;
  }

  void read(const Query& query, const Schema& schema, Scanner::Emit emit) override {
    if (client_.is_busy()) {
      client_.abandon();
      client_.run("ROLLBACK TO reading");
    }
    RowBatcher rows(schema, emit);
    // COPY is the fastest, but takes no parameters.
    if (query.parameters.empty() ? copy(query.text, schema, rows) : fetch(query, schema, rows)) {
      rows.flush();
    }
  }

  void begin_writing() override {
    client_.begin("");
    is_writing_ = true;
  }

  void insert(const std::string& table, const std::string& columns, const Schema& /*schema*/,
              absl::FunctionRef<std::optional<Batch>()> next) override {
    client_.send(fmt::format("COPY {} ({}) FROM STDIN", table, columns), {});
    client_.next_result();
    while (const auto batch = next()) client_.put_copy_data(copy_text(*batch, zone_));
    client_.end_copy();
  }

  void commit() override { client_.run("COMMIT"); }

 private:
  // Both give false if they stopped early.
  bool copy(const std::string& sql, const Schema& schema, RowBatcher& rows) {
    check_types(client_.describe(sql, {}).get(), schema);
    client_.send(fmt::format("COPY ({}) TO STDOUT (FORMAT binary)", sql), {});
    client_.next_result();
    std::string_view row = client_.next_copy_row();
    if (!row.empty()) row = without_copy_header(row);
    for (; !row.empty(); row = client_.next_copy_row()) {
      if (!append_copy_row(row, schema, rows)) return false;
    }
    client_.finish();
    return true;
  }

  bool fetch(const Query& query, const Schema& schema, RowBatcher& rows) {
    std::vector<Parameter> parameters;
    for (const Value& value : query.parameters) {
      parameters.push_back({oid_for(value.type()), ""});
      append_text(parameters.back().text, *repeat(value, 1), 0, absl::UTCTimeZone());
    }
    // Small chunks stay in the cache, and bound what libpq holds where rows are large.
    client_.send(query.text, parameters, std::min<size_t>(fetch_size_, 128));
    while (const Result chunk = client_.next_result()) {
      check_types(chunk.get(), schema);
      for (int row = 0, count = PQntuples(chunk.get()); row < count; ++row) {
        size_t bytes = 0;
        for (int i = 0; i < std::ssize(schema); ++i) {
          const size_t size = PQgetlength(chunk.get(), row, i);
          bytes += size;
          if (size == 0 && PQgetisnull(chunk.get(), row, i) == 1) {
            rows[i].append_null();
          } else {
            append_binary({PQgetvalue(chunk.get(), row, i), size}, schema[i], rows[i]);
          }
        }
        if (!rows.close_row(bytes)) return false;
      }
    }
    return true;
  }

  Client client_;
  size_t fetch_size_;
  absl::TimeZone zone_;
  bool is_writing_ = false;
};

class PostgresDriver final : public Driver {
 public:
  std::vector<std::string_view> properties() const override { return property_names(); }
  std::unique_ptr<Connection> connect(const Endpoint& endpoint,
                                      const Workers& workers) const override {
    return std::make_unique<PostgresConnection>(endpoint, workers);
  }
};

}  // namespace
}  // namespace graft::postgres

GRAFT_PLUGIN(module) {
  module.provide("postgresql", std::make_shared<graft::postgres::PostgresDriver>());
}
