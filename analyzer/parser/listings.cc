// SHOW and DESCRIBE.

#include "graft/analyzer/parser/statements.h"

namespace graft::parser {
namespace {

bool at_end(const Tokens& in, size_t ahead = 0) {
  return in.at(TokenKind::end, ahead) || in.at(";", ahead);
}

TableName within(Tokens& in) {
  return in.accept_any({"IN", "FROM"}) ? in.dotted_name() : TableName();
}

// `[IN database] [[LIKE] 'pattern']`
Statement matching(Tokens& in, Listing listing) {
  TableName database = within(in);
  in.accept("LIKE");
  std::string pattern = at_end(in) ? "*" : in.at_name() ? in.dotted_name().back() : in.string();
  return ShowList(listing, std::move(database), std::move(pattern));
}

Statement table_columns(Tokens& in) {
  if (!in.at_any({"IN", "FROM"})) in.fail("IN or FROM");
  const TableName table = within(in);
  TableName name = within(in);
  if (name.empty()) return ShowList(Listing::columns, table, "*");
  if (table.size() > 1 &&
      absl::AsciiStrToLower(table[table.size() - 2]) != absl::AsciiStrToLower(name.back())) {
    throw Error("SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE", "SHOW COLUMNS names two databases.");
  }
  name.push_back(table.back());
  return ShowList(Listing::columns, std::move(name), "*");
}

}  // namespace

Statement show(Tokens& in) {
  if (in.accept("CATALOGS")) return matching(in, Listing::catalogs);
  if (in.accept_any({"DATABASES", "SCHEMAS", "NAMESPACES"})) {
    return matching(in, Listing::databases);
  }
  if (in.accept("CURRENT") && accept_database(in)) {
    return ShowList(Listing::current_database, {}, "*");
  }
  if (in.accept("TABLES")) return matching(in, Listing::tables);
  if (in.accept("VIEWS")) return matching(in, Listing::views);
  if (in.accept("COLUMNS")) return table_columns(in);
  if (in.accept("PARTITIONS")) return ShowList(Listing::partitions, in.dotted_name(), "*");
  if (in.accept("USER", "FUNCTIONS")) return matching(in, Listing::user_functions);
  in.accept_any({"SYSTEM", "ALL"});
  if (in.accept("FUNCTIONS")) return matching(in, Listing::functions);
  if (in.accept("CREATE", "TABLE")) return ShowCreateTable(in.dotted_name());
  if (in.at_any({"TABLE", "TBLPROPERTIES", "PROCEDURES"})) {
    in.unsupported("SHOW " + absl::AsciiStrToUpper(in.peek().text));
  }
  in.fail("DATABASES, TABLES, VIEWS, COLUMNS, PARTITIONS or FUNCTIONS");
}

Statement describe(Tokens& in) {
  // Alone, any word is a table's name.
  if (!at_end(in, 1) && !in.at(".", 1)) {
    if (accept_database(in)) {
      if (!at_end(in, 1)) in.accept("EXTENDED");
      return DescribeDatabase(in.dotted_name());
    }
    if (in.accept("FUNCTION")) {
      if (!at_end(in, 1)) in.accept("EXTENDED");
      if (in.at(TokenKind::symbol)) return DescribeFunction(std::string(in.rest()));
      return DescribeFunction(in.at_name() ? in.dotted_name().back() : in.string());
    }
    if (in.accept("QUERY") || (at_query(in) && !in.at("TABLE"))) return DescribeQuery(query(in));
    in.accept("TABLE");
  }
  const bool extended = in.at_name(1) && in.accept_any({"EXTENDED", "FORMATTED"});
  TableName name = in.dotted_name();
  if (in.at_any({"PARTITION", "AS"}) && !at_end(in, 1)) {
    in.unsupported("DESCRIBE of a partition, or AS JSON");
  }
  return DescribeTable(std::move(name), in.at_name() ? in.dotted_name() : NameParts(), extended);
}

}  // namespace graft::parser
