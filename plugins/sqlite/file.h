#pragma once

#include <sqlite3.h>

#include <exception>
#include <memory>

#include "graft/algebra/interfaces/database.h"

namespace graft::sqlite {

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

// An open database, whose failures are exceptions and whose waits heed cancellation. Its SQL has
// `graft_check(value, type id, column name)`, which is check_value().
class File {
 public:
  File(const database::Endpoint& endpoint, const Workers& workers);
  File(const File&) = delete;

  Statement prepare(const std::string& sql);
  // Gives whether there is a row.
  bool step(sqlite3_stmt* statement);
  // Any number of statements.
  void run(const std::string& script);
  // The first column of each row.
  std::vector<std::string> texts(const std::string& sql);
  void require(int status);

 private:
  // Gives false if `work` threw: an exception cannot pass through SQLite, so require() throws it.
  bool attempt(absl::FunctionRef<void()> work) noexcept;
  void add_callbacks();

  std::string path_;
  database::Watch watch_;
  absl::Duration lock_patience_;
  std::exception_ptr failure_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
};

}  // namespace graft::sqlite
