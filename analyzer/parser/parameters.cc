// What a statement's text takes from outside: `?`, `:name` and IDENTIFIER().

#include <fmt/format.h>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/session_values.h"
#include "graft/algebra/plans/catalog_statements.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/parser/grammar.h"
#include "graft/rules/registry.h"

namespace graft::parser {
namespace {

std::string constant_string(const Expr& written, Context& context) {
  const auto refusal = [&](std::string_view subclass, std::string_view fault) {
    return Error(fmt::format("NOT_A_CONSTANT_STRING.{}", subclass),
                 fmt::format("IDENTIFIER takes a constant string, and {} is {}.",
                             analyzer::quoted(written), fault),
                 written.origin());
  };
  Expr value = written;
  if (!value.is(Literal)) {
    const auto* session = context.find<const SessionValues>();
    for (const auto& column : collect(written, UnresolvedColumn)) {
      if (!session || !session->variable(column->name)) throw refusal("NOT_CONSTANT", "not one");
    }
    const auto analysis = context.get<const Registry>().require_phase(phases::analysis);
    const Tree plan = analysis->run(select_values({written}), context);
    value = plan.is(Project) ? without_alias(plan.as(Project)->columns[0]) : Expr();
  }
  if (!value || !foldable(value)) throw refusal("NOT_CONSTANT", "not one");
  if (!type_of(value).is(TypeId::string)) throw refusal("WRONG_TYPE", to_sql(type_of(value)));
  const Value text = context.get<const Evaluator>().evaluate(value, context);
  if (text.is_null()) throw refusal("NULL", "NULL");
  return text.bytes();
}

}  // namespace

bool at_parameter(const Tokens& in) { return in.at("?") || (in.at(":") && in.at_name(1)); }

Value parameter(Tokens& in) {
  const size_t start = in.position();
  static const Parameters none;
  const auto* found = in.context() ? in.context()->find<const Parameters>() : nullptr;
  const Parameters& given = found ? *found : none;
  const auto unbound = [&](const std::string& marker) {
    return Error("UNBOUND_SQL_PARAMETER", fmt::format("No value is given for {}.", marker),
                 in.since(start));
  };
  if (in.accept("?")) {
    const size_t index = std::ranges::lower_bound(in.markers(), start) - in.markers().begin();
    if (index >= given.positional.size()) throw unbound(fmt::format("`?` number {}", index + 1));
    return given.positional[index];
  }
  in.expect(":");
  const std::string name = in.name();
  if (!in.markers().empty()) {
    throw Error("INVALID_QUERY_MIXED_QUERY_PARAMETERS",
                "A statement's parameters are all `?` or all `:name`.", in.since(start));
  }
  if (const auto value = given.named.find(name); value != given.named.end()) return value->second;
  if (given.positional.size() <= given.named.size()) throw unbound(fmt::format("`:{}`", name));
  throw Error("ALL_PARAMETERS_MUST_BE_NAMED",
              fmt::format("`:{}` needs a value with that name, not a position.", name),
              in.since(start));
}

NameParts identifier_clause(Tokens& in) {
  const size_t start = in.position();
  in.expect("IDENTIFIER");
  const std::string text = constant_string(in.parenthesized(expression), *in.context());
  // With no context, these tokens can be nothing but a name.
  Tokens inside(text);
  NameParts name = inside.at_name() ? inside.dotted_name() : NameParts();
  if (!name.empty() && inside.at(TokenKind::end)) return name;
  throw Error("PARSE_SYNTAX_ERROR",
              fmt::format("IDENTIFIER takes a name, which `{}` is not.", shortened(text)),
              in.since(start));
}

}  // namespace graft::parser
