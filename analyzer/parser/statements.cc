#include "graft/analyzer/parser/statements.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <functional>

#include "graft/algebra/plans/analyze_statements.h"
#include "graft/algebra/plans/explain_analyze.h"
#include "graft/analyzer/parser/claims.h"

namespace graft::parser {
namespace {

// `p = value`, or `p` alone.
Expr partition_value(Tokens& in) {
  const size_t start = in.position();
  std::string name = in.name();
  return in.finish(start, in.accept("=") ? UnresolvedAlias(value_expression(in), std::move(name))
                                         : UnresolvedColumn(NameParts{std::move(name)}));
}

Exprs optional_partition(Tokens& in) {
  if (!in.accept("PARTITION")) return {};
  return in.parenthesized([](Tokens& in) { return in.list(partition_value); });
}

// `with` is absent unless WITH came before INSERT.
Plan new_rows(Tokens& in, const Plan& with) {
  const Plan rows = query(in);
  return with ? Plan(Ref<WithKind>(with).with(With.body = rows)) : rows;
}

Statement write_folder(Tokens& in, const Plan& with) {
  Options given;
  if (!in.at("USING")) given["path"] = in.string();
  if (in.at_any({"ROW", "STORED"})) in.unsupported("Hive's formats");
  in.expect("USING");
  std::string source = absl::StrJoin(in.dotted_name(), ".");
  if (in.accept("OPTIONS")) add_options(options(in), given);
  return WriteFolder(std::move(source), std::move(given), new_rows(in, with));
}

Statement insert(Tokens& in, const Plan& with) {
  const bool overwrite = in.accept("OVERWRITE");
  if (!overwrite) in.expect("INTO");
  if (overwrite && (in.accept("LOCAL", "DIRECTORY") || in.accept("DIRECTORY"))) {
    return write_folder(in, with);
  }
  in.accept("TABLE");
  TableName name = in.dotted_name();
  Exprs partition = optional_partition(in);
  if (in.at_any({"REPLACE", "IF"})) in.unsupported("INSERT with REPLACE WHERE or IF NOT EXISTS");
  const bool by_name = in.accept("BY", "NAME");
  ColumnNames columns = !by_name && in.at("(") && !at_query(in, 1) ? in.name_list() : ColumnNames();
  return Insert(std::move(name), std::move(partition), std::move(columns), by_name,
                new_rows(in, with), overwrite);
}

Statement truncate(Tokens& in) {
  TableName name = in.dotted_name();
  return Truncate(std::move(name), optional_partition(in));
}

Statement refresh(Tokens& in) {
  if (in.accept("TABLE")) return RefreshTable(in.dotted_name());
  if (in.at("FUNCTION")) in.unsupported("REFRESH FUNCTION");
  return RefreshPath(in.string());
}

// A table's partitions are the folders that it has now, so there is nothing to repair.
Statement repair(Tokens& in) {
  TableName name = in.dotted_name();
  if (in.accept_any({"ADD", "DROP", "SYNC"})) in.expect("PARTITIONS");
  return RefreshTable(std::move(name));
}

// `COMPUTE STATISTICS [NOSCAN]`
AnalyzeScope compute_statistics(Tokens& in) {
  in.expect("COMPUTE");
  in.expect("STATISTICS");
  if (in.accept("NOSCAN")) return AnalyzeScope::size;
  if (!in.at_name() || in.at("FOR")) return AnalyzeScope::rows;
  const size_t start = in.position();
  const std::string word = in.name();
  throw Error("INVALID_SQL_SYNTAX.ANALYZE_TABLE_UNEXPECTED_NOSCAN",
              fmt::format("Expected NOSCAN or the end of the statement, not {}.", word),
              in.since(start));
}

Statement analyze(Tokens& in) {
  if (in.accept("TABLES")) {
    TableName database = in.accept_any({"IN", "FROM"}) ? in.dotted_name() : TableName();
    return AnalyzeTables(std::move(database), compute_statistics(in));
  }
  in.expect("TABLE");
  TableName name = in.dotted_name();
  Exprs partition = optional_partition(in);
  AnalyzeScope scope = compute_statistics(in);
  ColumnNames columns;
  if (scope == AnalyzeScope::rows && in.accept("FOR")) {
    scope = in.accept("ALL") ? AnalyzeScope::all_columns : AnalyzeScope::named_columns;
    in.expect("COLUMNS");
    if (scope == AnalyzeScope::named_columns) columns = in.list(std::mem_fn(&Tokens::name));
  }
  return AnalyzeTable(std::move(name), std::move(partition), scope, std::move(columns));
}

Statement use(Tokens& in) {
  if (in.at_name(1)) accept_database(in);
  return UseDatabase(in.dotted_name());
}

Statement cache(Tokens& in) {
  in.accept("LAZY");
  in.expect("TABLE");
  TableName name = in.dotted_name();
  if (in.accept("OPTIONS")) options(in);
  return CacheTable(std::move(name), in.accept("AS") || at_query(in) ? query(in) : Plan());
}

Statement uncache(Tokens& in) {
  in.expect("TABLE");
  const bool if_exists = in.accept("IF", "EXISTS");
  return UncacheTable(in.dotted_name(), if_exists);
}

std::string without_backquotes(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  const bool quoted = text.size() >= 2 && text.front() == '`' && text.back() == '`';
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

Statement set(Tokens& in) {
  if (in.accept("TIME", "ZONE")) {
    const std::string key = "spark.sql.session.timeZone";
    return in.accept("LOCAL") ? ResetSetting(key) : SetSetting(key, in.string());
  }
  if ((in.at_name(1) || in.at("(", 1)) && in.accept_any({"VAR", "VARIABLE"})) {
    return set_variables(in);
  }
  const std::string_view text = in.rest();
  const size_t equals = text.find('=');
  std::optional<std::string> value;
  if (equals != text.npos) value = without_backquotes(text.substr(equals + 1));
  return SetSetting(without_backquotes(text.substr(0, equals)), std::move(value));
}

// A plugin's statement may stand for a query.
Plan explained_query(Tokens& in) {
  const size_t start = in.position();
  if (const Statement claimed = claimed_statement(in); claimed.is(Query)) {
    return claimed.as(Query)->plan;
  }
  in.move_to(start);
  return query(in);
}

Statement explain(Tokens& in) {
  if (in.accept("ANALYZE")) return ExplainAnalyze(explained_query(in));
  if (in.accept("COST")) return ExplainCost(explained_query(in));
  ExplainMode mode = ExplainMode::simple;
  if (in.accept("EXTENDED")) {
    mode = ExplainMode::extended;
  } else if (in.accept("CODEGEN")) {
    mode = ExplainMode::codegen;
  } else {
    in.accept("FORMATTED");
  }
  return Explain(mode, explained_query(in));
}

Statement query_or_insert_after_with(Tokens& in) {
  const Ref<WithKind> with = with_clause(in);
  if (in.accept("INSERT")) return insert(in, with);
  return Query(with.with(With.body = query(in)));
}

}  // namespace

Statement statement(Tokens& in) {
  if (Statement claimed = claimed_statement(in)) return claimed;
  if (in.at_any({"SELECT", "FROM", "VALUES", "TABLE", "("})) return Query(query(in));
  if (in.at("WITH")) return query_or_insert_after_with(in);
  if (in.accept("CREATE")) return create(in);
  if (in.accept("INSERT")) return insert(in, Plan());
  if (in.accept("TRUNCATE", "TABLE")) return truncate(in);
  if (in.accept("DROP")) return drop(in);
  if (in.accept("CACHE")) return cache(in);
  if (in.accept("UNCACHE")) return uncache(in);
  if (in.accept("SET")) return set(in);
  if (in.accept("RESET")) return ResetSetting(without_backquotes(in.rest()));
  if (in.accept("EXPLAIN")) return explain(in);
  if (in.accept("ANALYZE")) return analyze(in);
  if (in.accept("ALTER")) return alter(in);
  if (in.accept("USE")) return use(in);
  if (in.accept("SHOW")) return show(in);
  if (in.accept_any({"DESCRIBE", "DESC"})) return describe(in);
  if (in.accept("CLEAR", "CACHE")) return ClearCache();
  if (in.accept("REFRESH")) return refresh(in);
  if (in.accept("MSCK", "REPAIR", "TABLE") || in.accept("REPAIR", "TABLE")) return repair(in);
  if (in.accept("DECLARE")) return declare(in);
  if (in.accept("EXECUTE", "IMMEDIATE")) return execute_immediate(in);
  if (in.at_any({"BEGIN", "CALL", "COMMENT", "DELETE", "LOAD", "MERGE", "REPLACE", "UPDATE"})) {
    in.unsupported(fmt::format("{} statements", absl::AsciiStrToUpper(in.peek().text)));
  }
  in.fail("a statement");
}

}  // namespace graft::parser
