#pragma once

#include "graft/plugins/jdbc/jdbc_options.h"

namespace graft::jdbc {

// A table or a query in a database, as it was when it was opened.
struct Table {
  // `wanted` is the user's schema, or empty.
  Table(const Options& options, const Schema& wanted, Context& context);

  Database database;
  Pushdown pushdown;
  std::shared_ptr<const Dialect> dialect;
  std::string from;
  std::optional<double> rows;

  Schema schema;
  std::vector<Forms> forms;
  // The user chose another type for these columns: they are read as text, and cast.
  std::vector<bool> retyped;
  std::vector<uint32_t> padded_lengths;
  // Conditions on InputColumns, of which each row meets exactly one. None for a single range.
  // A number's bounds are BIGINTs, whatever its type.
  Exprs ranges;
};

}  // namespace graft::jdbc
