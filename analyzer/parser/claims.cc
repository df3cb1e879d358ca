#include "graft/analyzer/parser/claims.h"

#include <absl/strings/str_split.h>

#include <functional>

#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {
namespace {

class Cursor final : public SqlCursor {
 public:
  explicit Cursor(Tokens& in) : in_(in) {}

  Token peek(size_t ahead) const override { return in_.peek(ahead); }
  Token take() override { return in_.take(); }
  std::string name() override { return in_.name(); }
  std::vector<std::string> dotted_name() override { return in_.dotted_name(); }
  std::string string() override { return in_.string(); }
  DataType type() override { return data_type(in_); }
  Expr expression() override { return parser::expression(in_); }
  Expr value_expression() override { return parser::value_expression(in_); }
  Plan query() override { return parser::query(in_); }
  Statement statement() override {
    const size_t start = in_.position();
    return in_.finish(start, parser::statement(in_));
  }
  Origin origin() const override { return in_.since(in_.position()); }
  [[noreturn]] void fail(std::string_view expected) const override { in_.fail(expected); }

 private:
  Tokens& in_;
};

// Before a dot, the last word is part of a name.
bool at_claim(const Tokens& in, const Claim& claim, size_t ahead) {
  for (const std::string& word : claim.words) {
    if (!in.at(word, ahead++)) return false;
  }
  return !in.at(".", ahead);
}

template <class Result, class... Inputs>
Result read_claimed(Tokens& in, std::function<Result(SqlCursor&, const Inputs&...)> Syntax::* place,
                    const Inputs&... inputs) {
  const size_t start = in.position();
  for (const Claim& claim : in.claims()) {
    const auto& read = claim.keyword->syntax.*place;
    if (!read || !at_claim(in, claim, 0)) continue;
    in.move_to(start + claim.words.size());
    try {
      Cursor cursor(in);
      Result result = in.nested([&](Tokens& /*in*/) { return read(cursor, inputs...); });
      if (result) return in.finish(start, std::move(result));
    } catch (Error& error) {
      error.locate(in.since(start));
      throw;
    }
    in.move_to(start);
  }
  return {};
}

}  // namespace

std::vector<Claim> claims_in(const Registry& registry) {
  std::vector<Claim> claims;
  for (const std::string& name : registry.names<Keyword>()) {
    if (auto keyword = registry.find<Keyword>(name)) {
      claims.push_back({absl::StrSplit(absl::AsciiStrToUpper(name), ' '), std::move(keyword)});
    }
  }
  std::ranges::sort(claims, std::greater(), [](const Claim& claim) { return claim.words.size(); });
  return claims;
}

Statement claimed_statement(Tokens& in) { return read_claimed(in, &Syntax::statement); }
Expr claimed_expression(Tokens& in) { return read_claimed(in, &Syntax::expression); }

Plan with_relation_clauses(Tokens& in, Plan relation) {
  while (Plan next = read_claimed(in, &Syntax::after_relation, relation)) relation = next;
  return relation;
}

Plan with_query_clauses(Tokens& in, Plan query) {
  while (Plan next = read_claimed(in, &Syntax::after_query, query)) query = next;
  return query;
}

bool at_query_clause(const Tokens& in, size_t ahead) {
  return std::ranges::any_of(in.claims(), [&](const Claim& claim) {
    return claim.keyword->syntax.after_query && at_claim(in, claim, ahead);
  });
}

}  // namespace graft::parser
