#pragma once

// How a plugin adds to SQL. It claims a keyword, and reads what follows it:
//
//   Statement peek(SqlCursor& in) { return Query(UnresolvedLimit(Literal(3), Expr(), in.query()));
//   } GRAFT_PLUGIN(module) { claim_keyword(module, "PEEK", {.statement = peek}); }
//
// What it gives may mix its own nodes with those of the parser, and is analyzed like any other SQL.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graft/algebra/plans/statement.h"
#include "graft/algebra/plans/unresolved.h"
#include "graft/rules/module.h"

namespace graft {

enum class TokenKind : uint8_t {
  word,  // a name or a keyword: the grammar decides which
  quoted_name,
  string,
  number,
  symbol,  // an operator, or any other single character
  unclosed_quote,
  unclosed_comment,
  end,
};

struct Token {
  TokenKind kind;
  std::string_view text;  // as written, inside the source
};

// The parser's place in a statement. Keywords match in any letter case, and never when quoted.
// What reads something throws a syntax error, with its position, if that does not come next.
class SqlCursor {
 public:
  virtual Token peek(size_t ahead) const = 0;
  Token peek() const { return peek(0); }
  virtual Token take() = 0;

  // Whether a keyword or a symbol comes next. `accept` also takes it, and `expect` insists.
  bool at(std::string_view text, size_t ahead = 0) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);

  virtual std::string name() = 0;
  virtual std::vector<std::string> dotted_name() = 0;
  virtual std::string string() = 0;
  virtual DataType type() = 0;
  virtual Expr expression() = 0;
  // Stops before AND, OR, IN, IS and the like.
  virtual Expr value_expression() = 0;
  virtual Plan query() = 0;
  virtual Statement statement() = 0;

  // One or more, separated by commas: `in.list(&SqlCursor::expression)`.
  template <class Read>
  auto list(Read read) {
    std::vector<std::invoke_result_t<Read, SqlCursor&>> elements;
    do {
      elements.push_back(std::invoke(read, *this));
    } while (accept(","));
    return elements;
  }

  // Of the next token, for an Error of the plugin's own.
  virtual Origin origin() const = 0;
  // "Expected `expected`, but found ...", pointing at the next token.
  [[noreturn]] virtual void fail(std::string_view expected) const = 0;

 protected:
  ~SqlCursor() = default;
};

// Where a keyword may stand. Each reader starts just past it. One that returns an absent tree
// declines, and the text is read as if nobody had claimed the word.
struct Syntax {
  std::function<Statement(SqlCursor&)> statement{};
  // Where a column or a function call could stand.
  std::function<Expr(SqlCursor&)> expression{};
  // After a table or a subquery in FROM, before or after its alias.
  std::function<Plan(SqlCursor&, const Plan& relation)> after_relation{};
  // After a query, before its ORDER BY or after its LIMIT. The word is then no alias without AS.
  std::function<Plan(SqlCursor&, const Plan& query)> after_query{};
};

struct Keyword : Extension {
  static constexpr auto category = "keyword";

  explicit Keyword(Syntax syntax) : syntax(std::move(syntax)) {}
  Syntax syntax;
};

// `keyword` is one word or several, such as "CREATE MATERIALIZED VIEW"; the longest claim is tried
// first, and all before the built-in grammar. A session refuses a second module that claims it.
void claim_keyword(Module& module, std::string_view keyword, Syntax syntax);

}  // namespace graft
