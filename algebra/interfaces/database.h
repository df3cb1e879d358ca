#pragma once

// What the `jdbc` source needs from a database. A module provides a Driver under the name that
// follows `jdbc:` in a URL; the source does the rest, and writes all the queries.
//
// A "pattern" is SQL in which {0}, {1} and so on stand for operands. An empty one says that the
// database would not give Spark's answer, and Graft then does that work itself.

#include <absl/functional/function_ref.h>
#include <absl/time/clock.h>
#include <fmt/format.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/interfaces/workers.h"
#include "graft/trees/error.h"

namespace graft::database {

struct Query {
  std::string text;
  std::vector<Value> parameters{};
};

// The patterns by which a query uses one column. Each may be applied to its own result.
struct Forms {
  std::string read = "{0}";  // gives the column's type
  std::string text = "{0}";  // can be read as a STRING, whatever it holds
  std::string equality{};    // for =, IN and GROUP BY
  std::string order{};       // for <, ORDER BY, min and max
  // Stands in for `equality` where too many matches do no harm, as in an unknown collation.
  std::string loose_equality{};
  // A condition that raises an error for a value which is not of the column's type.
  std::string check{};

  static Forms comparable() { return {.equality = "{0}", .order = "{0}"}; }
};

struct RemoteColumn {
  Field field;
  Forms forms;
  uint32_t padded_length = 0;  // the n of CHAR(n), if `read` gives that many characters
};

struct Description {
  std::vector<RemoteColumn> columns;
  std::optional<double> rows{};
};

class Dialect {
 public:
  virtual ~Dialect() = default;

  // The name that an identifier without quotes stands for.
  virtual std::string fold(std::string_view name) const { return std::string(name); }
  // Counting from 1, in the order of the text.
  virtual std::string marker(size_t /*parameter*/) const { return "?"; }
  // Whether a parameter with this value, which is not NULL, arrives unchanged.
  virtual bool can_bind(const Value& value) const = 0;
  // The pattern for a function by its name in Spark: "<=>", "like" (with no escape), "startswith",
  // "endswith", "contains", "cast" (to a wider number), "+", "-", "*" (exact, on decimals), "sum",
  // "avg", "min" or "max". `operand` is the type of the first.
  virtual std::string spell(std::string_view function, DataType operand, DataType result) const = 0;
  // For CREATE TABLE. Empty if there is none.
  virtual std::string column_type(DataType type) const = 0;

  char quote = '"';
  std::string limit = "LIMIT {0} OFFSET {1}";
  std::string truncate = "DELETE FROM {0}";
  bool has_null_order = true;     // NULLS FIRST and NULLS LAST
  bool rolls_back_tables = true;  // CREATE and DROP are part of a transaction
  bool shares_snapshots = false;
  size_t max_parameters = 500;  // in one expression
};

// Used by one thread at a time. To destroy it rolls back what is not committed.
class Connection {
 public:
  virtual ~Connection() = default;

  // It may outlive the connection.
  virtual std::shared_ptr<const Dialect> dialect() const = 0;
  // A `table` is ready to follow FROM: a quoted name or, here alone, a subquery with its alias.
  virtual Description describe(const std::string& table) = 0;
  virtual bool exists(const std::string& table) = 0;
  virtual void execute(const std::string& sql) = 0;

  // Comes before read(). Gives whether `others` now see the same data as this one; there are none
  // unless the dialect shares snapshots.
  virtual bool begin_reading(std::span<const std::unique_ptr<Connection>> others) = 0;
  // A value that its column's type cannot hold is an error. If `schema` is empty, the query gives
  // one column, which is ignored.
  virtual void read(const Query& query, const Schema& schema, Scanner::Emit emit) = 0;

  virtual void begin_writing() = 0;
  // `columns` are quoted, with commas between. `next` gives batches, and then nothing.
  virtual void insert(const std::string& table, const std::string& columns, const Schema& schema,
                      absl::FunctionRef<std::optional<Batch>()> next) = 0;
  virtual void commit() = 0;
};

// Where and how to connect. No error may show `address` or `properties`: they hold passwords.
struct Endpoint {
  std::string address;  // the URL after `jdbc:name:`
  Options properties;   // `user`, `password` and the driver's own options
  // For connecting, and for the silence after which a driver asks whether the server is alive.
  absl::Duration connect_timeout = absl::Seconds(10);
  absl::Duration query_timeout = absl::InfiniteDuration();
  size_t fetch_size = batch_capacity;
  absl::TimeZone zone{};  // the session's
  bool writes = false;
};

// For the property `socketTimeout`: the longest silence from a server that seems to be at work. No
// question to the server tells a frozen process from a busy one, so there is a limit by default.
inline absl::Duration socket_timeout(const Options& properties) {
  const auto seconds = properties.integer("socketTimeout");
  if (!seconds) return absl::Hours(1);
  return *seconds > 0 ? absl::Seconds(*seconds) : absl::InfiniteDuration();
}

class Driver : public Extension {
 public:
  static constexpr auto category = "database driver";

  // The options that it takes as properties, beside `user` and `password`.
  virtual std::vector<std::string_view> properties() const { return {}; }
  // `workers` outlives the connection.
  virtual std::unique_ptr<Connection> connect(const Endpoint& endpoint,
                                              const Workers& workers) const = 0;
};

// A driver calls check() between batches, and every `interval` while it waits.
class Watch {
 public:
  static constexpr absl::Duration interval = absl::Milliseconds(50);

  Watch(const Endpoint& endpoint, const Workers& workers)
      : workers_(workers), timeout_(endpoint.query_timeout) {}

  void start_statement() { deadline_ = absl::Now() + timeout_; }
  void check() const {
    workers_.check_cancelled();
    if (absl::Now() < deadline_) return;
    throw Error("FAILED_JDBC.TIMEOUT",
                fmt::format("The database took longer than the `queryTimeout` of {}.",
                            absl::FormatDuration(timeout_)));
  }

 private:
  const Workers& workers_;
  absl::Duration timeout_;
  absl::Time deadline_ = absl::InfiniteFuture();
};

// Gathers the rows that a driver reads into batches.
class RowBatcher {
 public:
  RowBatcher(const Schema& schema, Scanner::Emit emit) : emit_(emit) {
    for (const Field& field : schema) columns_.emplace_back(field.type);
  }

  ColumnBuilder& operator[](size_t column) { return columns_[column]; }
  // `bytes` is about the row's size. Both give false once no more rows are wanted.
  bool close_row(size_t bytes) {
    bytes_ += bytes;
    return (++rows_ < batch_capacity && bytes_ < max_bytes) || flush();
  }
  bool flush() {
    Batch batch{{}, std::exchange(rows_, 0)};
    for (ColumnBuilder& column : columns_) batch.columns.push_back(column.finish());
    bytes_ = 0;
    return emit_(batch);
  }

 private:
  static constexpr size_t max_bytes = 8 << 20;

  Scanner::Emit emit_;
  std::vector<ColumnBuilder> columns_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
};

// `what` describes the value: "NaN", "the text 'abc'".
inline Error unreadable_value(const Field& column, std::string_view what) {
  return {"FAILED_JDBC.UNREADABLE_VALUE",
          fmt::format("The column `{0}` holds {1}, which {2} cannot hold. Choose another type with "
                      "the option customSchema, such as '`{0}` STRING'.",
                      column.name, what, to_sql(column.type))};
}

}  // namespace graft::database
