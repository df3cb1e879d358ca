#pragma once

#include <map>

#include "graft/plugins/odbc/link.h"

namespace graft::odbc {

// What holds in any database with standard SQL: exact numbers and dates compare as in Spark, and
// strings that are equal in Spark are equal there. It relies on more only in those that it knows.
class OdbcDialect final : public database::Dialect {
 public:
  // Asks the driver, and tells the link how to send timestamps.
  explicit OdbcDialect(Link& link);
  // For column_type().
  void learn_type_names(Link& link);

  std::string fold(std::string_view name) const override;
  bool can_bind(const Value& value) const override;
  std::string spell(std::string_view function, DataType operand, DataType result) const override;
  std::string column_type(DataType type) const override;

  database::RemoteColumn column(const ColumnFacts& facts) const;

  bool has_transactions;

 private:
  DataType type_for(const ColumnFacts& facts) const;

  bool is_postgres_;
  bool is_sqlite_;
  SQLUSMALLINT letter_case_;
  std::map<TypeId, std::string> type_names_;
};

}  // namespace graft::odbc
