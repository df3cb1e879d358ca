// DECLARE, SET VAR, DROP TEMPORARY VARIABLE and EXECUTE IMMEDIATE.

#include <absl/container/flat_hash_set.h>

#include "graft/session/tables/columns.h"

namespace graft::statements {
namespace {

// Changes a copy, which becomes the session's only if `change` returns.
Result change_variables(const Job& job, absl::FunctionRef<void(Variables&)> change) {
  SessionState& session = job.session();
  const auto lock = session.tables.lock_for_change();
  const auto before = session.current_variables();
  auto after = std::make_shared<Variables>(*before);
  change(*after);
  for (const auto& [key, variable] : *before) {
    const auto now = after->find(key);
    if (now == after->end() || now->second.value != variable.value) {
      session.tables.drop_caches_of(key);
    }
  }
  const std::scoped_lock state(session.mutex);
  session.variables = std::move(after);
  return {};
}

Error no_variable(const char* error_class, const NameParts& name) {
  return {error_class, fmt::format("There is no variable {}.", quoted_name(name))};
}

std::vector<Variable*> targets_in(Variables& variables, const std::vector<NameParts>& names) {
  std::vector<Variable*> targets;
  absl::flat_hash_set<const Variable*> seen;
  for (const NameParts& name : names) {
    const auto found = variables.find(variable_key(name).value_or(""));
    if (found == variables.end()) throw no_variable("UNRESOLVED_VARIABLE", name);
    if (!seen.insert(&found->second).second) {
      throw Error("DUPLICATE_ASSIGNMENTS", fmt::format("{} is set twice.", quoted_name(name)));
    }
    targets.push_back(&found->second);
  }
  return targets;
}

void assign(const Job& job, const std::vector<Variable*>& targets, const Plan& written) {
  const Plan query = with_defaults(
      written, [&](size_t i) { return i < targets.size() ? targets[i]->initial : Expr(); });
  const Result result = QueryPlans(job, UnresolvedLimit(Literal(2), Expr(), query)).collect();
  if (result.schema.size() != targets.size()) {
    throw Error("ASSIGNMENT_ARITY_MISMATCH", fmt::format("There are {} values for {} variables.",
                                                         result.schema.size(), targets.size()));
  }
  const auto rows = result.rows();
  if (rows.size() > 1) {
    throw Error("ROW_SUBQUERY_TOO_MANY_ROWS", "Variables take one row, and this query has more.");
  }
  for (size_t i = 0; i < targets.size(); ++i) {
    const Expr value = Literal(rows.empty() ? Value() : rows[0][i]);
    targets[i]->value = evaluate(job, Cast(value, targets[i]->value.type()));
  }
}

Parameters parameters_from(const Job& job, const Exprs& arguments) {
  Parameters parameters;
  for (const Expr& argument : arguments) {
    parameters.positional.push_back(evaluate(job, argument));
    const auto* alias = argument.as(UnresolvedAlias);
    const auto* variable = argument.as(UnresolvedColumn);
    if (!alias && !variable) continue;
    const std::string& name = alias ? alias->name : variable->name.back();
    if (!parameters.named.emplace(name, parameters.positional.back()).second && alias) {
      throw Error("EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES",
                  fmt::format("USING names two values `{}`.", name), argument.origin());
    }
  }
  return parameters;
}

Statement statement_in(const Job& job, const ExecuteImmediateNode& execute) {
  const Value text = evaluate(job, execute.text);
  if (!text.type().is(TypeId::string)) {
    throw Error("INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE",
                fmt::format("EXECUTE IMMEDIATE takes a string, not {}.", to_sql(text.type())));
  }
  if (text.is_null()) {
    throw Error("NULL_QUERY_STRING_EXECUTE_IMMEDIATE", "The text to execute is NULL.");
  }
  Statement statement = job.parse(text.bytes(), parameters_from(job, execute.arguments));
  if (!statement) throw Error("PARSE_EMPTY_STATEMENT", "The text holds no statement.");
  if (statement.is(ExecuteImmediate)) {
    throw Error("NESTED_EXECUTE_IMMEDIATE", "EXECUTE IMMEDIATE cannot run another.");
  }
  return statement;
}

}  // namespace

// RunVariable: declares, sets or drops session variables, and runs EXECUTE IMMEDIATE.
GRAFT_RULE_TO(RunVariable, Outcome, .mandatory = true) {
  GRAFT_CASE((names, initial, replace), DeclareVariables(names, initial, replace)) {
    const Job& job = context.get<Job>();
    if (has_subquery(initial)) {
      throw Error("INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION",
                  "A variable's default cannot have a subquery; SET VAR can.", initial.origin());
    }
    const Variable variable{evaluate(job, initial), initial};
    return change_variables(job, [&](Variables& variables) {
      for (const NameParts& name : names) {
        const auto key = variable_key(name);
        if (!key) {
          throw Error("UNRESOLVED_VARIABLE",
                      fmt::format("Variables are in `system`.`session`, and {} is not.",
                                  quoted_name(name)));
        }
        if (!variables.insert_or_assign(*key, variable).second && !replace) {
          throw Error("VARIABLE_ALREADY_EXISTS",
                      fmt::format("The variable {} exists already.", quoted_name(name)));
        }
      }
    });
  };
  GRAFT_CASE((names, query), SetVariables(names, query)) {
    const Job& job = context.get<Job>();
    return change_variables(
        job, [&](Variables& variables) { assign(job, targets_in(variables, names), query); });
  };
  GRAFT_CASE((name, if_exists), DropVariable(name, if_exists)) {
    return change_variables(context.get<Job>(), [&](Variables& variables) {
      if (variables.erase(variable_key(name).value_or("")) == 0 && !if_exists) {
        throw no_variable("VARIABLE_NOT_FOUND", name);
      }
    });
  };
  GRAFT_CASE((execute), execute = ExecuteImmediate.where()) {
    const Job& job = context.get<Job>();
    const Statement statement = statement_in(job, *execute);
    if (execute->into.empty()) return job.execute(statement);
    if (const auto* query = statement.as(Query)) {
      return job.execute(SetVariables(execute->into, query->plan));
    }
    throw Error("INVALID_STATEMENT_FOR_EXECUTE_INTO", "INTO needs a query, and this is none.");
  };
}

}  // namespace graft::statements
