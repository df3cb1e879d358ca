// CREATE, ALTER and DROP.

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include "graft/algebra/data/text.h"
#include "graft/analyzer/parser/statements.h"

namespace graft::parser {
namespace {

TableName new_dotted_name(Tokens& in) {
  TableName name = in.dotted_name();
  in.refuse_hyphen();
  return name;
}

Expr table_column(Tokens& in) {
  const size_t start = in.position();
  ColumnDefinitionNode column{.name = in.new_name(), .nullable = true, .padded = false};
  column.padded = in.at_any({"CHAR", "CHARACTER"});
  if (uint32_t length = 0;
      (column.padded || in.at("VARCHAR")) && absl::SimpleAtoi(in.peek(2).text, &length)) {
    column.length = length;
  }
  column.type = data_type(in);
  while (true) {
    if (in.at("GENERATED")) in.unsupported("generated columns");
    if (in.accept("NOT", "NULL")) {
      column.nullable = false;
    } else if (!column.default_value && in.accept("DEFAULT")) {
      const size_t value = in.position();
      column.default_value = value_expression(in);
      column.default_text = in.text_since(value);
    } else if (!column.comment && in.accept("COMMENT")) {
      column.comment = in.string();
    } else {
      return in.finish(start, ColumnDefinition(column.name, column.type, column.nullable,
                                               column.length, column.padded, column.default_value,
                                               column.default_text, column.comment));
    }
  }
}

Exprs optional_columns(Tokens& in) {
  if (!in.at("(") || at_query(in, 1)) return {};
  return in.parenthesized([](Tokens& in) { return in.list(table_column); });
}

struct Storage {
  Exprs columns;
  std::string source{};
  Options options{};
  ColumnNames partitioning{};
  std::string comment{};
};

// A partition column that comes with a type is one more column.
void partitioned_by(Tokens& in, Storage& storage) {
  in.expect("(");
  do {
    if (in.at("(", 1)) in.unsupported("partitioning by a function of a column");
    if (in.at_name(1)) {
      storage.columns.push_back(table_column(in));
      storage.partitioning.push_back(storage.columns.back().as(ColumnDefinition)->name);
    } else {
      storage.partitioning.push_back(in.name());
    }
  } while (in.accept(","));
  in.expect(")");
}

// Properties are read, and not kept.
Storage storage_clauses(Tokens& in) {
  Storage storage{optional_columns(in)};
  while (true) {
    if (in.accept("USING")) {
      storage.source = absl::StrJoin(in.dotted_name(), ".");
    } else if (in.accept("OPTIONS")) {
      add_options(options(in), storage.options);
    } else if (in.accept("LOCATION")) {
      add_options({{"path", in.string()}}, storage.options);
    } else if (in.accept("COMMENT")) {
      storage.comment = in.string();
    } else if (in.accept("TBLPROPERTIES")) {
      options(in);
    } else if (in.accept("PARTITIONED", "BY")) {
      partitioned_by(in, storage);
    } else if (in.at_any({"CLUSTERED", "CLUSTER"})) {
      in.unsupported("clustered tables");
    } else {
      return storage;
    }
  }
}

Statement source_view(Tokens& in, TableName name, Storage storage, IfExists if_exists) {
  if (!storage.partitioning.empty()) in.unsupported("PARTITIONED BY for a view");
  Schema schema;
  for (const Expr& definition : storage.columns) {
    const auto* column = definition.as(ColumnDefinition);
    if (column->default_value) in.unsupported("defaults for the columns of a view");
    schema.push_back({column->name, column->type, column->nullable});
  }
  return CreateSourceView(std::move(name), std::move(schema), std::move(storage.source),
                          std::move(storage.options), true, if_exists);
}

Statement create_table(Tokens& in, TableName name, IfExists if_exists) {
  const TableName model = in.accept("LIKE") ? in.dotted_name() : TableName();
  Storage storage = storage_clauses(in);
  if (!model.empty()) {
    if (!storage.columns.empty() || !storage.partitioning.empty()) {
      in.unsupported("CREATE TABLE LIKE with columns of its own");
    }
    return CreateTableLike(std::move(name), model, if_exists, std::move(storage.source),
                           std::move(storage.options));
  }
  Plan rows;
  if (in.accept("AS") || at_query(in)) {
    rows = query(in);
  } else if (storage.columns.empty() && storage.options.empty() && storage.source.empty()) {
    in.fail("a list of columns, USING or AS");
  }
  return CreateTable(std::move(name), std::move(storage.columns), std::move(storage.partitioning),
                     std::move(rows), if_exists, std::move(storage.source),
                     std::move(storage.options), std::move(storage.comment));
}

std::string view_column(Tokens& in) {
  std::string name = in.name();
  if (in.accept("COMMENT")) in.string();
  return name;
}

Ref<WrittenViewKind> view_query(Tokens& in) {
  const size_t start = in.position();
  const Plan plan = query(in);
  return Ref<WrittenViewKind>(WrittenView(plan, "", std::string(in.text_since(start)), ""));
}

Statement create_view(Tokens& in, TableName name, bool temporary, IfExists if_exists) {
  if (in.at("USING", in.at("(") ? in.closing(0) + 1 : 0)) {
    return source_view(in, std::move(name), storage_clauses(in), if_exists);
  }
  const size_t start = in.position();
  ColumnNames columns;
  if (in.at("(")) columns = in.parenthesized([](Tokens& in) { return in.list(view_column); });
  const std::string columns_text(in.text_since(start));
  const std::string comment = in.accept("COMMENT") ? in.string() : "";
  if (in.accept("TBLPROPERTIES")) options(in);
  in.expect("AS");
  const Ref<WrittenViewKind> view = view_query(in);
  const Plan plan =
      columns.empty() ? view->query : Plan(SubqueryAlias(name, std::move(columns), view->query));
  return CreateView(std::move(name), WrittenView(plan, columns_text, view->query_text, comment),
                    temporary, if_exists);
}

Statement create_database(Tokens& in) {
  const IfExists if_exists = in.accept("IF", "NOT", "EXISTS") ? IfExists::keep : IfExists::fail;
  TableName name = new_dotted_name(in);
  std::string comment = in.accept("COMMENT") ? in.string() : "";
  if (in.at("LOCATION")) in.unsupported("a database with a location");
  if (in.accept("WITH", "DBPROPERTIES") || in.accept("WITH", "PROPERTIES")) options(in);
  return CreateDatabase(std::move(name), std::move(comment), if_exists);
}

bool table_or_view(Tokens& in, std::string_view statement) {
  if (in.at_any({"FUNCTION", "INDEX", "PROCEDURE", "MATERIALIZED", "DATABASE", "SCHEMA"})) {
    in.unsupported(fmt::format("{} {}", statement, absl::AsciiStrToUpper(in.peek().text)));
  }
  const bool is_view = in.accept("VIEW");
  if (!is_view && !in.accept("TABLE")) in.fail("TABLE or VIEW");
  return is_view;
}

}  // namespace

Options options(Tokens& in) {
  Options found;
  in.expect("(");
  do {
    const size_t start = in.position();
    const std::string key = absl::AsciiStrToLower(
        in.at(TokenKind::string) ? unquote(in.take()) : absl::StrJoin(in.dotted_name(), "."));
    in.accept("=");
    const auto value = at_parameter(in) ? parameter(in) : literal(in);
    // Unlike fail(), this does not say what it found, which may be a password.
    if (!value || value->is_null() || !in.at_any({",", ")"})) {
      throw Error("PARSE_SYNTAX_ERROR", "Expected the option's value, and then `,` or `)`.",
                  in.since(start));
    }
    if (!found.emplace(key, cast_text(*value, in.zone())).second) {
      throw Error("DUPLICATE_KEY", fmt::format("The option `{}` is given twice.", key),
                  in.since(start));
    }
  } while (in.accept(","));
  in.expect(")");
  return found;
}

void add_options(const Options& more, Options& options) {
  for (const auto& [key, value] : more) {
    if (options.emplace(key, value).second) continue;
    throw Error("DUPLICATE_KEY", fmt::format("The option `{}` is given twice.", key));
  }
}

bool accept_database(Tokens& in) { return in.accept_any({"DATABASE", "SCHEMA", "NAMESPACE"}); }

Statement create(Tokens& in) {
  if (accept_database(in)) return create_database(in);
  IfExists if_exists = in.accept("OR", "REPLACE") ? IfExists::replace : IfExists::fail;
  const bool global = in.at_any({"TEMPORARY", "TEMP"}, 1) && in.accept("GLOBAL");
  const bool temporary = in.accept_any({"TEMPORARY", "TEMP"});
  in.accept("EXTERNAL");
  if (global && !in.at("VIEW")) in.fail("VIEW");
  const bool is_view = table_or_view(in, "CREATE");
  if (if_exists == IfExists::fail && in.accept("IF", "NOT", "EXISTS")) if_exists = IfExists::keep;
  TableName name = new_dotted_name(in);
  if (global) name.insert(name.begin(), "global_temp");
  return is_view ? create_view(in, std::move(name), temporary, if_exists)
                 : create_table(in, std::move(name), if_exists);
}

Statement alter(Tokens& in) {
  const bool is_view = table_or_view(in, "ALTER");
  TableName name = in.dotted_name();
  if (in.accept("RENAME", "TO")) return Rename(std::move(name), new_dotted_name(in), is_view);
  if (is_view && (in.accept("AS") || at_query(in))) {
    return AlterView(std::move(name), view_query(in));
  }
  if (!is_view && (in.accept("ADD", "COLUMNS") || in.accept("ADD", "COLUMN"))) {
    return AddColumns(std::move(name), in.at("(") ? optional_columns(in) : in.list(table_column));
  }
  if (!is_view && in.accept("RECOVER", "PARTITIONS")) return RefreshTable(std::move(name));
  if (!in.at_name()) in.fail("RENAME TO, ADD COLUMNS or AS");
  in.unsupported("any ALTER but RENAME TO, ADD COLUMNS and a view's AS");
}

Statement drop(Tokens& in) {
  const bool is_database = accept_database(in);
  const bool is_variable =
      !is_database && in.accept("TEMPORARY") && in.accept_any({"VARIABLE", "VAR"});
  const bool is_view = !is_database && !is_variable && table_or_view(in, "DROP");
  const bool if_exists = in.accept("IF", "EXISTS");
  TableName name = in.dotted_name();
  if (is_variable) return DropVariable(std::move(name), if_exists);
  if (is_database) {
    return DropDatabase(std::move(name), if_exists, !in.accept("RESTRICT") && in.accept("CASCADE"));
  }
  in.accept("PURGE");
  return Drop(std::move(name), is_view, if_exists);
}

}  // namespace graft::parser
