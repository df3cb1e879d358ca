#include "graft/analyzer/resolution/named_arguments.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include "graft/algebra/interfaces/parameter_names.h"
#include "graft/algebra/plans/table_operators.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/rules.h"
#include "graft/rules/registry.h"

namespace graft::analyzer {
namespace {

using Parameters = std::vector<ParameterName>;

bool is_named(const Expr& argument) { return argument.is(NamedArgument); }

size_t position_of(const Expr& argument, std::string_view function, const Parameters& parameters) {
  const std::string& name = argument.as(NamedArgument)->name;
  std::vector<std::string> known;
  for (const ParameterName& parameter : parameters) {
    if (absl::EqualsIgnoreCase(parameter.name, name)) return known.size();
    known.push_back(parameter.name);
  }
  throw Error("UNRECOGNIZED_PARAMETER_NAME",
              fmt::format("`{}` has no parameter named `{}`. It has: {}.", function, name,
                          absl::StrJoin(known, ", ")),
              argument.origin());
}

}  // namespace

Exprs in_positions(std::string_view function, const Exprs& arguments, Context& context) {
  const auto first_named = std::ranges::find_if(arguments, is_named);
  if (first_named == arguments.end()) return arguments;
  const auto names = context.get<const Registry>().find<ParameterNames>(function);
  if (!names) {
    throw Error("NAMED_PARAMETERS_NOT_SUPPORTED",
                fmt::format("`{}` takes its arguments by position only.", function),
                first_named->origin());
  }
  const Parameters& parameters = names->list;
  Exprs placed(arguments.begin(), first_named);
  const size_t positional = placed.size();
  placed.resize(std::max(positional, parameters.size()));
  for (const Expr& argument : std::span(first_named, arguments.end())) {
    if (!is_named(argument)) {
      throw Error("UNEXPECTED_POSITIONAL_ARGUMENT",
                  fmt::format("{} follows a named argument, so it needs a name.", quoted(argument)),
                  argument.origin());
    }
    const size_t position = position_of(argument, function, parameters);
    if (std::exchange(placed[position], argument.as(NamedArgument)->value)) {
      throw Error(fmt::format("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.{}",
                              position < positional ? "BOTH_POSITIONAL_AND_NAMED"
                                                    : "DOUBLE_NAMED_ARGUMENT_REFERENCE"),
                  fmt::format("`{}` is given `{}` twice.", function, parameters[position].name),
                  argument.origin());
    }
  }
  for (size_t i = positional; i < parameters.size(); ++i) {
    if (placed[i]) continue;
    const auto& [name, otherwise] = parameters[i];
    if (!otherwise) {
      throw Error("REQUIRED_PARAMETER_NOT_FOUND",
                  fmt::format("`{}` needs the argument `{}`.", function, name));
    }
    placed[i] = Literal(*otherwise);
  }
  return placed;
}

// ResolveNamedArguments: functions see their arguments by position.
//   mask(s, lowerChar => '_')   =>   mask(s, 'X', '_', 'n', NULL)
GRAFT_RULE_TO(ResolveNamedArguments, Expr, .mandatory = true) {
  GRAFT_CASE((use), use = UnresolvedFunction(_, has(NamedArgument(_, _)), _, _)) {
    return use.with(UnresolvedFunction.arguments =
                        in_positions(use->name, use->arguments, context));
  };
}

}  // namespace graft::analyzer
