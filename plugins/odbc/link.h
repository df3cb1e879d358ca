#pragma once

#include <sql.h>
#include <sqlext.h>

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/database.h"

namespace graft::odbc {

// What to connect with, and the passwords in it.
struct Login {
  explicit Login(const database::Endpoint& endpoint);

  std::string connection_string;
  std::vector<std::string> secrets;
  absl::Duration timeout;
};

struct ColumnFacts {
  std::string name;
  std::string type_name;  // the database's own, in lower case
  SQLSMALLINT type = 0;
  SQLULEN size = 0;
  SQLSMALLINT scale = 0;
  bool is_unsigned = false;
};

// Values as text, or as bytes in a BINARY column, one row after another.
struct Cells {
  std::string bytes;
  std::vector<SQLLEN> sizes;  // SQL_NULL_DATA for NULL
  size_t rows = 0;
  bool is_last = false;
};

// ODBC's handles for one connection with one statement. Any call may block for ever.
class Link {
 public:
  explicit Link(Login login) : login_(std::move(login)) {}
  Link(const Link&) = delete;
  ~Link();

  void connect();
  std::string text_info(SQLUSMALLINT what) const;
  SQLUSMALLINT number_info(SQLUSMALLINT what) const;
  // The database's name for an ODBC type, or empty.
  std::string type_name(SQLSMALLINT type);

  void execute(const database::Query& query);
  std::vector<ColumnFacts> columns();
  Cells fetch(const Schema& schema, size_t max_rows);
  void prepare(const std::string& sql);
  // Runs the prepared statement for each row of `values`.
  void execute_rows(std::span<const Value> values, size_t width);
  void begin();
  void commit();
  // From another thread.
  void cancel();

  // A TIMESTAMP is sent as the time in `zone`. PostgreSQL also takes its offset, and NaN.
  absl::TimeZone zone;
  bool is_postgres = false;

 private:
  void run(std::span<const Value> parameters, absl::FunctionRef<SQLRETURN()> call);
  void append_cell(SQLUSMALLINT column, bool is_binary, Cells& cells);
  SQLRETURN require(SQLRETURN status, SQLSMALLINT kind = SQL_HANDLE_STMT) const;

  Login login_;
  SQLHENV environment_ = nullptr;
  SQLHDBC connection_ = nullptr;
  std::atomic<SQLHSTMT> statement_ = nullptr;
};

}  // namespace graft::odbc
