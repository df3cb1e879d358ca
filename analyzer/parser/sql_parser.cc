#include "graft/analyzer/parser/sql_parser.h"

#include "graft/algebra/interfaces/settings.h"
#include "graft/analyzer/parser/claims.h"
#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {
namespace {

Tokens tokens_of(std::string_view text, Context& context) {
  const auto* settings = context.find<const Settings>();
  const auto* registry = context.find<const Registry>();
  return Tokens(text, settings ? settings->time_zone() : absl::UTCTimeZone(),
                registry ? claims_in(*registry) : std::vector<Claim>(),
                registry ? &context : nullptr);
}

void skip_semicolons(Tokens& in) {
  while (in.at(";")) in.take();
}

void expect_end(const Tokens& in, std::string_view what) {
  if (!in.at(TokenKind::end)) in.fail("the end of the " + std::string(what));
}

class SqlParser final : public Parser {
 public:
  Statement statement(std::string_view text, Context& context) const override {
    Tokens in = tokens_of(text, context);
    skip_semicolons(in);
    if (in.at(TokenKind::end)) return {};
    const size_t start = in.position();
    Statement parsed = in.finish(start, parser::statement(in));
    skip_semicolons(in);
    expect_end(in, "statement");
    return parsed;
  }

  Expr expression(std::string_view text, Context& context) const override {
    Tokens in = tokens_of(text, context);
    Expr parsed = named_expression(in);
    expect_end(in, "expression");
    return parsed;
  }

  DataType type(std::string_view text, Context& context) const override {
    Tokens in = tokens_of(text, context);
    const DataType parsed = data_type(in);
    expect_end(in, "type");
    return parsed;
  }

  std::optional<size_t> statement_length(std::string_view text) const override {
    Lexer lexer(text);
    for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
      if (token.text == ";") return token.text.data() + 1 - text.data();
    }
    return std::nullopt;
  }
};

}  // namespace

std::shared_ptr<Parser> sql_parser() { return std::make_shared<SqlParser>(); }

}  // namespace graft::parser
