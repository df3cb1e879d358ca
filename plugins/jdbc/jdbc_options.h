#pragma once

#include <memory>
#include <optional>
#include <string>

#include "graft/algebra/interfaces/database.h"

namespace graft::jdbc {

using namespace database;

// How to reach one database.
class Database {
 public:
  // Checks that every option is the source's or the driver's.
  Database(const Options& options, Context& context);

  std::unique_ptr<Connection> connect(Context& context, bool writes = false) const;
  // Whether one connection can serve both.
  bool operator==(const Database& other) const;

 private:
  std::shared_ptr<const Driver> driver_;
  Endpoint endpoint_;
  std::optional<std::string> first_statement_;
};

// The options pushDownPredicate and so on.
struct Pushdown {
  explicit Pushdown(const Options& options);

  bool filters;
  bool aggregates;
  bool limits;
  bool offsets;
  bool joins;
};

std::string quoted_name(std::string_view name, const Dialect& dialect);
// What follows FROM: `dbtable` with its parts quoted, or a subquery with an alias.
std::string table_in(const Options& options, const Dialect& dialect);
inline bool is_subquery(std::string_view table) { return table.starts_with('('); }

// The position of a name: as it is spelt, or else in any letter case. `user` is for the error.
uint32_t find_column(const Schema& schema, std::string_view name, std::string_view user);

Error invalid_options(const std::string& message);
// An option that counts something. 0, which Spark takes for "no limit", is as good as absent.
std::optional<int64_t> count_option(const Options& options, std::string_view key);

}  // namespace graft::jdbc
