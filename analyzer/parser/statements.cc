#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include "graft/algebra/data/text.h"
#include "graft/algebra/plans/explain_analyze.h"
#include "graft/analyzer/parser/claims.h"
#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {
namespace {

// `(key [=] value, ...)`
Options options(Tokens& in) {
  Options found;
  in.expect("(");
  do {
    const size_t start = in.position();
    const std::string key = absl::AsciiStrToLower(
        in.at(TokenKind::string) ? unquote(in.take()) : absl::StrJoin(in.dotted_name(), "."));
    in.accept("=");
    const auto value = literal(in);
    if (!value || value->is_null()) in.fail("the option's value");
    if (!found.emplace(key, cast_text(*value, in.zone())).second) {
      throw Error("DUPLICATE_KEY", fmt::format("The option `{}` is given twice.", key),
                  in.since(start));
    }
  } while (in.accept(","));
  in.expect(")");
  return found;
}

Schema optional_schema(Tokens& in) {
  if (!in.at("(") || at_query(in, 1)) return {};
  return in.parenthesized([](Tokens& in) { return in.list(column_definition); });
}

struct Storage {
  std::string source;
  Options options;
};

// Comments and properties are read, and not kept.
Storage storage_clauses(Tokens& in) {
  Storage storage;
  while (true) {
    if (in.accept("USING")) {
      storage.source = absl::StrJoin(in.dotted_name(), ".");
    } else if (in.accept("OPTIONS")) {
      storage.options.merge(options(in));
    } else if (in.accept("LOCATION")) {
      storage.options["path"] = in.string();
    } else if (in.accept("COMMENT")) {
      in.string();
    } else if (in.accept("TBLPROPERTIES")) {
      options(in);
    } else if (in.at_any({"PARTITIONED", "CLUSTERED", "CLUSTER"})) {
      in.unsupported("partitioned or clustered tables");
    } else {
      return storage;
    }
  }
}

Statement create_table(Tokens& in, TableName name, IfExists if_exists) {
  if (in.at("LIKE")) in.unsupported("CREATE TABLE LIKE");
  Schema schema = optional_schema(in);
  Storage storage = storage_clauses(in);
  const bool has_query = in.at("AS") || at_query(in);
  if (!storage.options.empty()) {
    if (has_query) in.unsupported("writing a query's rows to a data source");
    return CreateSourceView(std::move(name), std::move(schema),
                            storage.source.empty() ? "parquet" : storage.source,
                            std::move(storage.options), false, if_exists);
  }
  if (!schema.empty()) return CreateTable(std::move(name), std::move(schema), Plan(), if_exists);
  if (!has_query) in.fail("a list of columns, OPTIONS or AS");
  in.accept("AS");
  return CreateTable(std::move(name), Schema(), query(in), if_exists);
}

std::string view_column(Tokens& in) {
  std::string name = in.name();
  if (in.accept("COMMENT")) in.string();
  return name;
}

Statement create_view(Tokens& in, TableName name, bool temporary, IfExists if_exists) {
  if (in.at("USING", in.at("(") ? in.closing(0) + 1 : 0)) {
    Schema schema = optional_schema(in);
    Storage storage = storage_clauses(in);
    return CreateSourceView(std::move(name), std::move(schema), std::move(storage.source),
                            std::move(storage.options), true, if_exists);
  }
  ColumnNames columns;
  if (in.at("(")) columns = in.parenthesized([](Tokens& in) { return in.list(view_column); });
  if (in.accept("COMMENT")) in.string();
  if (in.accept("TBLPROPERTIES")) options(in);
  in.expect("AS");
  Plan plan = query(in);
  if (!columns.empty()) plan = SubqueryAlias(name, std::move(columns), std::move(plan));
  return CreateView(std::move(name), std::move(plan), temporary, if_exists);
}

Statement create(Tokens& in) {
  IfExists if_exists = in.accept("OR", "REPLACE") ? IfExists::replace : IfExists::fail;
  if (in.at("GLOBAL")) in.unsupported("global temporary views");
  const bool temporary = in.accept_any({"TEMPORARY", "TEMP"});
  in.accept("EXTERNAL");
  if (in.at_any({"DATABASE", "SCHEMA", "NAMESPACE", "FUNCTION", "INDEX", "PROCEDURE"})) {
    in.unsupported("CREATE " + absl::AsciiStrToUpper(in.peek().text));
  }
  const bool is_view = in.accept("VIEW");
  if (!is_view && !in.accept("TABLE")) in.fail("TABLE or VIEW");
  if (if_exists == IfExists::fail && in.accept("IF", "NOT", "EXISTS")) if_exists = IfExists::keep;
  TableName name = in.dotted_name();
  return is_view ? create_view(in, std::move(name), temporary, if_exists)
                 : create_table(in, std::move(name), if_exists);
}

// `with` is absent unless WITH came before INSERT.
Statement insert(Tokens& in, const Plan& with) {
  const bool overwrite = in.accept("OVERWRITE");
  if (!overwrite) in.expect("INTO");
  in.accept("TABLE");
  TableName name = in.dotted_name();
  if (in.at("PARTITION")) in.unsupported("partitioned tables");
  if (in.at_any({"BY", "REPLACE"})) in.unsupported("INSERT BY NAME or REPLACE WHERE");
  ColumnNames columns = in.at("(") && !at_query(in, 1) ? in.name_list() : ColumnNames();
  Plan rows = query(in);
  if (with) rows = Ref<WithKind>(with).with(With.body = std::move(rows));
  return Insert(std::move(name), std::move(columns), std::move(rows), overwrite);
}

Statement truncate(Tokens& in) {
  const TableName name = in.dotted_name();
  return Insert(name, {}, UnresolvedLimit(Literal(0), Expr(), UnresolvedRelation(name)), true);
}

Statement drop(Tokens& in) {
  if (in.at_any({"DATABASE", "SCHEMA", "NAMESPACE", "FUNCTION", "INDEX", "TEMPORARY"})) {
    in.unsupported("dropping anything but a table or a view");
  }
  const bool is_view = in.accept("VIEW");
  if (!is_view && !in.accept("TABLE")) in.fail("TABLE or VIEW");
  const bool if_exists = in.accept("IF", "EXISTS");
  TableName name = in.dotted_name();
  in.accept("PURGE");
  return Drop(std::move(name), is_view, if_exists);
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
  if (in.at_any({"VAR", "VARIABLE"}) && in.at_name(1)) in.unsupported("session variables");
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
  ExplainMode mode = ExplainMode::simple;
  if (in.accept("EXTENDED")) {
    mode = ExplainMode::extended;
  } else if (in.accept("CODEGEN")) {
    mode = ExplainMode::codegen;
  } else {
    in.accept_any({"FORMATTED", "COST"});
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
  if (in.at_any({"ALTER", "ANALYZE", "BEGIN", "CALL", "CLEAR", "COMMENT", "DECLARE", "DELETE",
                 "DESC", "DESCRIBE", "EXECUTE", "LOAD", "MERGE", "REFRESH", "REPLACE", "SHOW",
                 "UPDATE", "USE"})) {
    in.unsupported(fmt::format("{} statements", absl::AsciiStrToUpper(in.peek().text)));
  }
  in.fail("a statement");
}

}  // namespace graft::parser
