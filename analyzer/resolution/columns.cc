#include "graft/analyzer/resolution/columns.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "graft/algebra/data/moments.h"
#include "graft/algebra/interfaces/session_values.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/coercion/types.h"
#include "graft/analyzer/resolution/lambdas.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/resolution/windows.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

struct Lookup {
  Names::Match match;
  bool is_result = false;
  bool is_outer = false;
};

// From the innermost scope outwards.
std::optional<Lookup> look_up(NameSpan name, Context& context) {
  if (const auto parameter = find_lambda_parameter(name, context)) return Lookup{*parameter};
  const auto& scopes = context.get<Resolver>().scopes;
  for (size_t i = scopes.size(); i-- > 0;) {
    const NameScope& scope = *scopes[i];
    const bool is_outer = i + 1 < scopes.size();
    const bool results_first = scope.clause == Clause::having || scope.clause == Clause::order_by;
    // A subquery sees the results only in the clauses where they come first.
    const Names* results = results_first || !is_outer ? scope.results : nullptr;
    for (const Names* names : {results_first ? results : nullptr, &scope.columns, results}) {
      if (const auto match = names ? names->find(name) : std::nullopt) {
        return Lookup{*match, names == results, is_outer};
      }
    }
  }
  return std::nullopt;
}

Expr value_of(const Lookup& found, Origin origin, Context& context) {
  Expr value = found.match.column->value;
  if (found.is_result) value = copy_of(value, context);
  if (found.is_outer && !deterministic(value)) {
    throw unsupported("a subquery that reads the alias of a value that differs each time");
  }
  if (found.is_outer && has_window(value)) {
    throw unsupported("a subquery that reads the alias of a window function");
  }
  if (value.is(Attribute)) value = value.at(origin);
  for (const std::string& field : found.match.fields) value = UnresolvedField(value, field);
  return value;
}

std::vector<std::string> names_in_scope(Context& context) {
  std::vector<std::string> found;
  for (const NameScope* scope : context.get<Resolver>().scopes) {
    for (const Names* names : {&scope->columns, scope->results}) {
      if (!names) continue;
      for (const NamedColumn& column : names->columns()) found.push_back(to_string(column));
    }
  }
  return found;
}

Error unknown_column(NameSpan name, Context& context) {
  const std::vector<std::string> known = names_in_scope(context);
  std::string hint = did_you_mean(name.back(), known);
  if (hint.empty() && !known.empty()) {
    const Names& nearest = context.get<Resolver>().scopes.back()->columns;
    if (!nearest.columns().empty()) hint = " The columns are: " + shortened(to_string(nearest));
  }
  return {
      known.empty() ? "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION" : "UNRESOLVED_COLUMN.WITH_SUGGESTION",
      fmt::format("There is no column named {}.{}", quoted(name), hint)};
}

bool is_function_without_parentheses(NameSpan name) {
  return name.size() == 1 && std::ranges::any_of(std::array{"current_date", "current_timestamp",
                                                            "current_user", "session_user", "user"},
                                                 [&](const char* known) {
                                                   return absl::EqualsIgnoreCase(name[0], known);
                                                 });
}

// Takes as much of a dotted name for the variable as it can.
Expr variable_value(NameSpan name, Context& context) {
  const auto* session = context.find<const SessionValues>();
  for (size_t parts = name.size(); session && parts > 0; --parts) {
    const NameSpan head = name.first(parts);
    const auto variable = session->variable({head.begin(), head.end()});
    if (!variable) continue;
    Expr value = Literal(*variable);
    for (const std::string& field : name.subspan(parts)) value = UnresolvedField(value, field);
    return value;
  }
  return {};
}

uint32_t field_index(DataType record, std::string_view name) {
  std::optional<uint32_t> found;
  std::vector<std::string> names;
  for (const Field& field : record.fields()) {
    if (absl::EqualsIgnoreCase(field.name, name)) {
      if (found) {
        throw Error("AMBIGUOUS_REFERENCE_TO_FIELDS",
                    fmt::format("More than one field of {} is named `{}`.",
                                shortened(to_sql(record)), name));
      }
      found = names.size();
    }
    names.push_back(field.name);
  }
  if (found) return *found;
  throw Error("FIELD_NOT_FOUND",
              fmt::format("{} has no field named `{}`.{}", shortened(to_sql(record)), name,
                          did_you_mean(name, names)));
}

std::vector<NamedColumn> fields_of(const Expr& record) {
  std::vector<NamedColumn> fields;
  for (const Field& field : type_of(record).fields()) {
    fields.push_back({field.name, GetField(record, static_cast<uint32_t>(fields.size()))});
  }
  return fields;
}

std::vector<NamedColumn> star_columns(const NameParts& qualifier, Context& context) {
  const auto& scopes = context.get<Resolver>().scopes;
  for (size_t i = scopes.size(); i-- > 0;) {
    std::vector<NamedColumn> found;
    for (const NamedColumn& column : scopes[i]->columns.columns()) {
      if (column.is_of(qualifier)) found.push_back({column.name, column.value, column.table});
    }
    if (!found.empty() || qualifier.empty()) return found;
  }
  if (!look_up(qualifier, context)) {
    throw Error("CANNOT_RESOLVE_STAR_EXPAND",
                fmt::format("There is no table or struct named {}.", quoted(qualifier)));
  }
  const Expr record = resolve(UnresolvedColumn(qualifier), *scopes.back(), context);
  if (type_of(record).is(TypeId::structure)) return fields_of(record);
  throw Error("CANNOT_RESOLVE_STAR_EXPAND",
              fmt::format("{} is {}, and only a struct has fields for `*`.", quoted(qualifier),
                          to_sql(type_of(record))));
}

Expr struct_of(const std::vector<NamedColumn>& fields) {
  Exprs arguments;
  for (const NamedColumn& field : fields) {
    arguments.push_back(Literal(field.name));
    arguments.push_back(field.value);
  }
  return unresolved_call("named_struct", std::move(arguments));
}

// A name with fields leaves its column in, rebuilt without them.
std::vector<NamedColumn> leave_out(std::vector<NamedColumn> columns,
                                   const std::vector<NameSpan>& excluded, Context& context) {
  Names names;
  for (NamedColumn& column : columns) names.add(std::move(column));
  absl::flat_hash_map<const NamedColumn*, std::vector<NameSpan>> paths;
  for (const NameSpan name : excluded) {
    const auto match = names.find(name);
    if (!match) throw unknown_column(name, context);
    auto& within = paths[match->column];
    if (!within.empty() && (within[0].empty() || match->fields.empty())) {
      throw Error("EXCEPT_OVERLAPPING_COLUMNS",
                  fmt::format("EXCEPT leaves out `{}` more than once.", match->column->name));
    }
    within.push_back(match->fields);
  }
  std::vector<NamedColumn> kept;
  for (const NamedColumn& column : names.columns()) {
    const auto found = paths.find(&column);
    if (found == paths.end()) {
      kept.push_back(column);
    } else if (!found->second[0].empty()) {
      if (!type_of(column.value).is(TypeId::structure)) {
        throw Error(
            "EXCEPT_NESTED_COLUMN_INVALID_TYPE",
            fmt::format("`{}` is no struct, so it has no field to leave out.", column.name));
      }
      const Expr rest = struct_of(leave_out(fields_of(column.value), found->second, context));
      kept.push_back({column.name, resolve_alone(rest, context)});
    }
  }
  return kept;
}

// The name that an expression has without being printed, if any.
const std::string* own_name(const Expr& expr) {
  if (const auto* alias = expr.as(UnresolvedAlias)) return &alias->name;
  if (const auto* column = expr.as(UnresolvedColumn)) return &column->name.back();
  if (const auto* field = expr.as(UnresolvedField)) return &field->name;
  if (const auto* attribute = expr.as(Attribute)) return &attribute->name;
  return nullptr;
}

bool is_struct(const Expr& expr) { return type_of(expr).is(TypeId::structure); }
bool is_map(const Expr& expr) { return type_of(expr).is(TypeId::map); }
bool is_array_of_structs(const Expr& expr) {
  return type_of(expr).is(TypeId::array) && type_of(expr).element().is(TypeId::structure);
}
bool is_collection(const Expr& expr) { return is_map(expr) || type_of(expr).is(TypeId::array); }
bool is_text(const Value& value) { return value.type().is(TypeId::string) && !value.is_null(); }

auto subscript(auto base, auto index) { return UnresolvedFunction("[]", list(base, index), _, _); }

}  // namespace

std::vector<NamedColumn> expand_star(const Ref<StarKind>& star, Context& context) {
  try {
    std::vector<NamedColumn> columns = star_columns(star->qualifier, context);
    std::vector<NameSpan> excluded;
    for (const Expr& name : star->except) excluded.emplace_back(name.as(UnresolvedColumn)->name);
    return excluded.empty() ? columns : leave_out(std::move(columns), excluded, context);
  } catch (Error& error) {
    error.locate(star.origin());
    throw;
  }
}

std::string result_name(const Expr& expr) {
  const Expr* inside = &expr;
  while (const auto* cast = inside->as(Conversion)) inside = &cast->child;
  if (const std::string* name = own_name(*inside)) return *name;
  // Spark shows neither the table of a column nor a cast that is written as `int(x)`.
  const Expr plain = expr.transform(GRAFT_CASES {
    // A literal prints in UTC, and Spark names it by the session's clock.
    GRAFT_CASE((time), Literal(time), when(time.type().is(TypeId::timestamp) && !time.is_null())) {
      const Value local = moment_as(TypeId::timestamp_ntz, absl::FromUnixMicros(time.integer()),
                                    context.get<const Settings>().time_zone());
      return Literal(Value::of_integer(time.type(), local.wide()));
    };
    GRAFT_CASE((name), UnresolvedColumn(name), when(name.size() > 1)) {
      const auto found = look_up(name, context);
      if (!found) return {};
      const NameSpan rest = NameSpan(name).last(found->match.fields.size() + 1);
      return UnresolvedColumn(NameParts(rest.begin(), rest.end()));
    };
    GRAFT_CASE((name, x), UnresolvedFunction(name, list(x), _, _), when(type_named(name))) {
      return x;
    };
  });
  return to_string(plain, Detail::brief);
}

bool has_unexpanded_arguments(const Expr& expr) {
  if (const auto* in = expr.as(In)) {
    return std::ranges::any_of(in->candidates, [](const Expr& e) { return e.is(Star); });
  }
  const auto* function = expr.as(UnresolvedFunction);
  return function && (function->name == "struct" ||
                      std::ranges::any_of(function->arguments, [](auto& e) { return e.is(Star); }));
}

// ExpandArguments: stars become columns, and the fields of a struct take their values' names.
//   hash(*)   =>   hash(a, b)          struct(a, 1)   =>   named_struct('a', a, 'col2', 1)
GRAFT_RULE_TO(ExpandArguments, Expr, .mandatory = true) {
  GRAFT_CASE((test, value, written), test = In(value, written),
             when(has_unexpanded_arguments(test))) {
    Exprs candidates;
    for (const Expr& candidate : written) {
      if (!candidate.is(Star)) {
        candidates.push_back(candidate);
        continue;
      }
      for (const NamedColumn& column : expand_star(Ref<StarKind>(candidate), context)) {
        candidates.push_back(column.value);
      }
    }
    return candidates.empty() ? Literal(false) : In(value, std::move(candidates));
  };
  GRAFT_CASE((function), function = UnresolvedFunction.where(),
             when(has_unexpanded_arguments(function))) {
    std::vector<NamedColumn> arguments;
    for (const Expr& argument : function->arguments) {
      if (argument.is(Star)) {
        std::ranges::move(expand_star(Ref<StarKind>(argument), context),
                          std::back_inserter(arguments));
        continue;
      }
      const std::string* name = own_name(argument);
      const auto* alias = argument.as(UnresolvedAlias);
      arguments.push_back({name ? *name : fmt::format("col{}", arguments.size() + 1),
                           alias ? alias->child : argument});
    }
    if (function->name == "struct") return struct_of(arguments);
    Exprs values;
    for (const NamedColumn& argument : arguments) values.push_back(argument.value);
    return function.with(UnresolvedFunction.arguments = std::move(values));
  };
}

// ResolveColumns: a name becomes an Attribute of this query or of one around it, or the value that
// an alias stands for.
GRAFT_RULE_TO(ResolveColumns, Expr, .mandatory = true) {
  GRAFT_CASE((column, name), column = UnresolvedColumn(name)) {
    if (const auto found = look_up(name, context))
      return value_of(*found, column.origin(), context);
    if (name.size() == 1 && absl::EqualsIgnoreCase(name[0], "grouping__id")) {
      return unresolved_call("grouping_id", {});
    }
    if (is_function_without_parentheses(name)) {
      return unresolved_call(absl::AsciiStrToLower(name[0]), {});
    }
    if (Expr variable = variable_value(name, context)) return variable;
    throw unknown_column(name, context);
  };
}

// ResolveFields: `x.name` and `x[key]`, by the type of x.
GRAFT_RULE_TO(ResolveFields, Expr, .mandatory = true) {
  GRAFT_CASE((record, name), UnresolvedField(record = that(is_struct), name)) {
    return GetField(record, field_index(type_of(record), name));
  };
  GRAFT_CASE((records, name), UnresolvedField(records = that(is_array_of_structs), name)) {
    const auto index = static_cast<int32_t>(field_index(type_of(records).element(), name));
    return call("[].field", {records, Literal(index)}, context);
  };
  GRAFT_CASE((base, name), UnresolvedField(base = that(is_collection), name)) {
    return call("[]", {base, Literal(name)}, context);
  };
  GRAFT_CASE((base, name), subscript(base, Literal(name = that(is_text))),
             when(is_struct(base) || is_array_of_structs(base))) {
    return UnresolvedField(base, name.bytes());
  };
  GRAFT_CASE((index), subscript(that(is_struct), index)) {
    throw Error("INVALID_EXTRACT_FIELD_TYPE",
                fmt::format("A field's name must be a string literal, not {}.", quoted(index)));
  };
  GRAFT_CASE((base), UnresolvedField(base, _) | subscript(base, _), when(!is_collection(base))) {
    if (type_of(base).is(TypeId::null)) return base;
    throw Error("INVALID_EXTRACT_BASE_FIELD_TYPE",
                fmt::format("{} is {}, and only a struct, an array or a map has parts.",
                            quoted(base), to_sql(type_of(base))));
  };
}

// ResolveSubqueries: the clause around a subquery is its outer scope.
GRAFT_RULE_TO(ResolveSubqueries, Expr, .mandatory = true) {
  GRAFT_CASE((subquery, plan), subquery = ScalarSubquery(plan) | Exists(plan) | InSubquery(_, plan),
             when(!resolved(plan))) {
    return subquery.map_children<Plan>(
        [&](const Plan& query) { return resolve_query(query, context); });
  };
}

}  // namespace graft::analyzer
