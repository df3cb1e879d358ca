// Operators, by precedence climbing. A chain of them is read in a loop, however long.

#include <array>

#include "graft/algebra/plans/table_operators.h"
#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {
namespace {

// From the loosest to the tightest.
enum class Level : uint8_t {
  disjunction,
  conjunction,
  predicate,  // NOT, and what follows a value: IN, LIKE, BETWEEN, IS
  comparison,
  bit_or,
  bit_xor,
  bit_and,
  shift,
  sum,
  product,
  unary,
};

struct Operator {
  std::string_view symbol;
  Level level;
  Expr (*build)(Expr, Expr) = nullptr;
  const char* function = nullptr;  // where it has no node
};

template <class Def>
Expr node(Expr left, Expr right) {
  return Def{}(std::move(left), std::move(right));
}
Expr not_equal(Expr left, Expr right) { return Not(EqualTo(std::move(left), std::move(right))); }

constexpr std::array<Operator, 26> operators = {{
    {"OR", Level::disjunction, node<OrKind>},
    {"AND", Level::conjunction, node<AndKind>},
    {"=", Level::comparison, node<EqualToKind>},
    {"==", Level::comparison, node<EqualToKind>},
    {"<=>", Level::comparison, node<EqualNullSafeKind>},
    {"<>", Level::comparison, not_equal},
    {"!=", Level::comparison, not_equal},
    {"<", Level::comparison, node<LessThanKind>},
    {"<=", Level::comparison, node<LessThanOrEqualKind>},
    {"!>", Level::comparison, node<LessThanOrEqualKind>},
    {">", Level::comparison, node<GreaterThanKind>},
    {">=", Level::comparison, node<GreaterThanOrEqualKind>},
    {"!<", Level::comparison, node<GreaterThanOrEqualKind>},
    {"|", Level::bit_or, nullptr, "|"},
    {"^", Level::bit_xor, nullptr, "^"},
    {"&", Level::bit_and, nullptr, "&"},
    {"<<", Level::shift, nullptr, "shiftleft"},
    {">>", Level::shift, nullptr, "shiftright"},
    {">>>", Level::shift, nullptr, "shiftrightunsigned"},
    {"+", Level::sum, node<AddKind>},
    {"-", Level::sum, node<SubtractKind>},
    {"||", Level::sum, nullptr, "concat"},
    {"*", Level::product, node<MultiplyKind>},
    {"/", Level::product, node<DivideKind>},
    {"%", Level::product, node<RemainderKind>},
    {"DIV", Level::product, node<IntegralDivideKind>},
}};

// Takes the next operator, if it binds at least as tightly as `level`.
const Operator* take_operator(Tokens& in, Level level) {
  // The lexer gives each `>` of a shift on its own.
  size_t tokens = 1;
  const char* first = in.peek().text.data();
  while (in.at(">") && in.at(">", tokens) && in.peek(tokens).text.data() == first + tokens) {
    ++tokens;
  }
  const auto* found = std::ranges::find_if(operators, [&](const Operator& candidate) {
    return tokens == 1 ? in.at(candidate.symbol)
                       : candidate.symbol == std::string_view(first, tokens);
  });
  if (found == operators.end() || found->level < level) return nullptr;
  while (tokens-- > 0) in.take();
  return found;
}

Exprs expression_list(Tokens& in) { return in.list(expression); }

Expr in_predicate(Tokens& in, const Expr& value) {
  if (!in.at("(") || !at_query(in, 1)) return In(value, in.parenthesized(expression_list));
  const auto* row = value.as(UnresolvedFunction);
  return InSubquery(row && row->name == "struct" ? row->arguments : Exprs{value},
                    in.parenthesized(query));
}

Expr escape_character(Tokens& in) {
  if (!in.accept("ESCAPE")) return Literal("\\");
  const size_t start = in.position();
  std::string escape = in.string();
  if (std::ranges::count_if(escape, [](char c) { return (c & 0xC0) != 0x80; }) != 1) {
    throw Error("INVALID_ESCAPE_CHAR", "ESCAPE takes exactly one character.", in.since(start));
  }
  return Literal(std::move(escape));
}

Expr like_predicate(Tokens& in, Expr text, bool negated) {
  const bool ignores_case = in.at("ILIKE");
  in.take();
  const auto folded = [&](const Expr& e) {
    return ignores_case ? unresolved_call("lower", {e}) : e;
  };
  if (in.at_any({"ANY", "SOME", "ALL"}) && in.at("(", 1)) {
    // NOT applies to each pattern, so NOT LIKE ALL is the opposite of LIKE ANY.
    const bool all = in.at("ALL") != negated;
    in.take();
    Exprs arguments{folded(text)};
    for (const Expr& pattern : in.parenthesized(expression_list)) {
      arguments.push_back(folded(pattern));
    }
    return unresolved_call(all ? "likeall" : "likeany", std::move(arguments));
  }
  Expr pattern = value_expression(in);
  if (ignores_case && !in.at("ESCAPE")) return unresolved_call("ilike", {text, pattern});
  Expr escape = escape_character(in);
  if (ignores_case) return unresolved_call("ilike", {text, pattern, escape});
  return Like(std::move(text), std::move(pattern), std::move(escape));
}

Expr is_predicate(Tokens& in, const Expr& value) {
  const bool negated = in.accept("NOT");
  if (in.accept("NULL") || in.accept("UNKNOWN")) return negated ? IsNotNull(value) : IsNull(value);
  if (in.accept("DISTINCT", "FROM")) {
    const Expr same = EqualNullSafe(value, value_expression(in));
    return negated ? same : Not(same);
  }
  const bool truth = in.at("TRUE");
  if (!in.accept_any({"TRUE", "FALSE"})) in.fail("NULL, TRUE, FALSE or DISTINCT FROM");
  const Expr test = EqualNullSafe(value, Literal(truth));
  return negated ? Not(test) : test;
}

bool at_predicate(const Tokens& in) {
  return in.at_any({"IS", "IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP"},
                   in.at("NOT") ? 1 : 0);
}

// Not inlined, like the other rare branches, so that each level of nesting takes little stack.
[[gnu::noinline]] Expr predicate(Tokens& in, const Expr& value) {
  if (in.accept("IS")) return is_predicate(in, value);
  const bool negated = in.accept("NOT");
  Expr test;
  if (in.accept("IN")) {
    test = in_predicate(in, value);
  } else if (in.accept("BETWEEN")) {
    const Expr low = value_expression(in);
    in.expect("AND");
    test = unresolved_call("between", {value, low, value_expression(in)});
  } else if (in.accept_any({"RLIKE", "REGEXP"})) {
    test = unresolved_call("rlike", {value, value_expression(in)});
  } else {
    if (in.at("IS")) in.fail("IN, BETWEEN or LIKE");
    test = like_predicate(in, value, negated);
  }
  return negated ? Not(std::move(test)) : std::move(test);
}

Expr operand(Tokens& in, Level level);

[[gnu::noinline]] Expr prefixed(Tokens& in) {
  if (in.accept_any({"NOT", "!"})) return Not(operand(in, Level::predicate));
  if (in.accept("-")) return Negate(operand(in, Level::unary));
  const char* function = in.take().text == "+" ? "positive" : "~";
  return unresolved_call(function, {operand(in, Level::unary)});
}

bool at_prefix(const Tokens& in) {
  return in.at_any({"NOT", "!", "+", "~"}) || (in.at("-") && !in.at(TokenKind::number, 1));
}

// The longest expression whose operators all bind at least as tightly as `level`.
Expr operand(Tokens& in, Level level) {
  const size_t start = in.position();
  Expr left = at_prefix(in) ? in.finish(start, in.nested(prefixed)) : primary(in);
  while (!in.at_any({",", ")"})) {
    if (const Operator* op = take_operator(in, level)) {
      Expr right = operand(in, static_cast<Level>(static_cast<int>(op->level) + 1));
      left = op->build ? op->build(std::move(left), std::move(right))
                       : unresolved_call(op->function, {left, right});
    } else if (level <= Level::predicate && at_predicate(in)) {
      left = predicate(in, left);
    } else {
      break;
    }
    left.adopt_origin(in.since(start));
  }
  return left;
}

}  // namespace

Expr expression(Tokens& in) {
  return in.nested([](Tokens& in) { return operand(in, Level::disjunction); });
}

Expr value_expression(Tokens& in) {
  return in.nested([](Tokens& in) { return operand(in, Level::comparison); });
}

Expr named_expression(Tokens& in) {
  const size_t start = in.position();
  Expr value = expression(in);
  // A word that could start a clause is an alias where no clause could follow: `count(*) limit, b`.
  const bool implicit =
      in.at_name() && (!at_clause(in) || (!in.at("FROM") && in.at_any({",", "FROM"}, 1) &&
                                          !in.at_any({"UNION", "INTERSECT", "EXCEPT", "MINUS"})));
  if (!in.accept("AS") && !implicit && !(in.at("(") && in.at_name(1))) return value;
  if (in.at("(")) return in.finish(start, MultiAlias(std::move(value), in.name_list()));
  return in.finish(start, UnresolvedAlias(std::move(value), in.name()));
}

}  // namespace graft::parser
