// Generators: in a SELECT list, in a LATERAL VIEW, and in FROM.

#include "graft/analyzer/resolution/generators.h"

#include "graft/algebra/interfaces/generator.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/plans/generate.h"
#include "graft/algebra/plans/table_operators.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/columns.h"
#include "graft/analyzer/resolution/named_arguments.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/resolution/windows.h"
#include "graft/analyzer/rules.h"
#include "graft/rules/registry.h"

namespace graft::analyzer {
namespace {

// A count, such as that of `stack`, may decide the columns, and is then needed as a Literal.
Expr with_count_folded(const Expr& argument, Context& context) {
  if (!type_of(argument).is(TypeId::integer) || !foldable(argument)) return argument;
  try {
    return Literal(context.get<const Evaluator>().evaluate(argument, context));
  } catch (const Error&) {
    return argument;  // it may never run
  }
}

Expr generator_call(const Expr& written, const NameScope& scope, Context& context) try {
  const auto& use = *written.as(UnresolvedFunction);
  if (use.distinct || use.filter) {
    throw Error("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                fmt::format("The generator `{}` takes no DISTINCT or FILTER.", use.name));
  }
  Exprs arguments;
  for (const Expr& argument : in_positions(use.name, use.arguments, context)) {
    if (!argument.is(Star)) {
      arguments.push_back(with_count_folded(resolve(argument, scope, context), context));
      continue;
    }
    const EnterScope entered(scope, context);
    for (const NamedColumn& column : expand_star(Ref<StarKind>(argument), context)) {
      arguments.push_back(column.value);
    }
  }
  if (std::ranges::any_of(arguments, has_window)) {
    throw unsupported("a window function in the arguments of a generator");
  }
  const Ref<CallKind> rows(call(use.name, std::move(arguments), context));
  return GeneratorCall(rows->function, rows->arguments).at(written.origin());
} catch (Error& error) {
  error.locate(written.origin());
  throw;
}

bool is_outer(const Expr& generator) {
  const Function& function = *generator.as(GeneratorCall)->function.definition;
  return dynamic_cast<const Generator&>(function).options().outer;
}

// With no `names`, they have the generator's own.
Attributes new_columns(const Expr& generator, const ColumnNames& names, Context& context) {
  const Schema schema = generated_schema(generator);
  if (!names.empty() && names.size() != schema.size()) {
    throw Error("UDTF_ALIAS_NUMBER_MISMATCH",
                fmt::format("{} gives {} columns, and AS names {}.", quoted(generator),
                            schema.size(), names.size()),
                generator.origin());
  }
  Attributes columns;
  for (const Field& field : schema) {
    columns.push_back(
        new_attribute({names.empty() ? field.name : names[columns.size()], field.type}, context));
  }
  return columns;
}

Plan with_generated(const NamedPlan& input, const LateralViewNode& view, Context& context) {
  Expr generator = generator_call(view.generator, scope_of(Clause::select, input), context);
  const Attributes columns = new_columns(generator, view.columns, context);
  const Plan rows = draw_once(std::array{&generator}, input->plan);
  Plan plan = Generate(generator, view.outer || is_outer(generator), columns, rows);
  if (rows != input->plan) {
    Exprs shown = to_exprs(output_of(input->plan));
    shown.insert(shown.end(), columns.begin(), columns.end());
    plan = Project(std::move(shown), std::move(plan));
  }
  Names names = *input->names;
  const auto table = std::make_shared<const TableName>(view.table);
  for (const AttributeRef& column : columns) names.add({column->name, column, table});
  return named(std::move(names), std::move(plan));
}

}  // namespace

bool is_generator(std::string_view function, Context& context) {
  return dynamic_cast<const Generator*>(
      context.get<const Registry>().find<Function>(function).get());
}

Error misplaced_generator(std::string_view function, Context& context) {
  if (context.get<Resolver>().scopes.back()->clause == Clause::select) {
    return {"UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
            fmt::format("`{}` gives rows, so it cannot be part of an expression. Give it an "
                        "alias, and use that.",
                        function)};
  }
  return {"UNSUPPORTED_GENERATOR.OUTSIDE_SELECT",
          fmt::format("`{}` gives rows, so it can only be in a SELECT list or in FROM.", function)};
}

Plan generated_table(const Expr& use, Context& context) {
  return with_generated(named(Values({}, {Tuple(Exprs())})), {.generator = use, .outer = false},
                        context);
}

std::optional<Attributes> Generation::add(const Expr& result, const NameScope& scope,
                                          Context& context) {
  const auto* alias = result.as(UnresolvedAlias);
  const auto* aliases = result.as(MultiAlias);
  const Expr& written = alias ? alias->child : aliases ? aliases->child : result;
  const auto* use = written.as(UnresolvedFunction);
  if (!use || !is_generator(use->name, context)) {
    if (!aliases) return std::nullopt;
    resolve(written, scope, context);
    throw Error("MULTI_ALIAS_WITHOUT_GENERATOR",
                fmt::format("{} is one column, so it takes one alias.", quoted(written)),
                result.origin());
  }
  const Expr generator = generator_call(written, scope, context);
  const ColumnNames names = alias     ? ColumnNames{alias->name}
                            : aliases ? aliases->names
                                      : ColumnNames();
  steps_.push_back({generator, is_outer(generator), new_columns(generator, names, context)});
  ids_ |= ColumnSet(steps_.back().output);
  return steps_.back().output;
}

Exprs Generation::arguments() const {
  Exprs all;
  for (const Step& step : steps_) std::ranges::copy(step.call.children(), std::back_inserter(all));
  return all;
}

void Generation::lift(absl::FunctionRef<Expr(const Expr&)> lifted) {
  if (steps_.size() > 1) {
    throw Error("UNSUPPORTED_GENERATOR.MULTI_GENERATOR",
                "A SELECT that aggregates can have only one generator.", steps_[1].call.origin());
  }
  for (Step& step : steps_) {
    step.call = step.call.map_children(
        [&](const Expr& argument) { return foldable(argument) ? argument : lifted(argument); });
  }
}

Plan Generation::build(Plan input, std::vector<Expr*> later) {
  const auto draws = [](const Step& step) { return contains(step.call, Draw); };
  if (std::ranges::any_of(steps_, draws)) {
    for (Step& step : steps_) later.push_back(&step.call);
    input = draw_once(later, input);
  }
  for (const Step& step : steps_) input = Generate(step.call, step.outer, step.output, input);
  return input;
}

// ResolveLateralViews: a LATERAL VIEW becomes a generator over its input.
GRAFT_RULE_TO(ResolveLateralViews, Plan, .mandatory = true) {
  GRAFT_CASE((view, name, input), view = LateralView(UnresolvedFunction(name, _, _, _), _, _, _,
                                                     input = Named.where())) {
    if (is_generator(name, context)) return with_generated(input, *view, context);
    const bool known = context.get<const Registry>().find<Function>(name) != nullptr;
    throw Error(
        known ? "UNSUPPORTED_GENERATOR.NOT_GENERATOR" : "ROUTINE_NOT_FOUND",
        fmt::format("LATERAL VIEW takes a generator, such as `explode`, and `{}` is none.", name),
        view->generator.origin());
  };
}

}  // namespace graft::analyzer
