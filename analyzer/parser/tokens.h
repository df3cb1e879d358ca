#pragma once

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/time/time.h>

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/stack_room.h"
#include "graft/analyzer/parser/lexer.h"
#include "graft/trees/error.h"

namespace graft::parser {

using Words = std::initializer_list<std::string_view>;

// A keyword that a plugin has claimed.
struct Claim {
  std::vector<std::string> words;  // in upper case
  std::shared_ptr<const Keyword> keyword;
};

// The parser's place in a text. Keywords are given in upper case, and match in any.
class Tokens {
 public:
  explicit Tokens(std::string_view source, absl::TimeZone zone = absl::UTCTimeZone(),
                  std::vector<Claim> claims = {}, Context* context = nullptr);

  // What a timestamp literal is read in.
  absl::TimeZone zone() const { return zone_; }
  const std::vector<Claim>& claims() const { return claims_; }
  // Where parameters and IDENTIFIER() get their values. May be null.
  Context* context() const { return context_; }
  // The position of each `?`.
  const std::vector<size_t>& markers() const { return markers_; }

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
  }
  const Token& take() {
    const Token& token = peek();
    if (token.kind != TokenKind::end) ++position_;
    return token;
  }

  bool at(TokenKind kind, size_t ahead = 0) const { return peek(ahead).kind == kind; }
  // A keyword or a symbol.
  bool at(std::string_view text, size_t ahead = 0) const {
    const std::string_view next = peek(ahead).text;
    return next.size() == text.size() && std::ranges::equal(next, text, {}, absl::ascii_toupper);
  }
  bool at_any(Words texts, size_t ahead = 0) const {
    return std::ranges::any_of(texts, [&](std::string_view text) { return at(text, ahead); });
  }
  bool at_name(size_t ahead = 0) const {
    return at(TokenKind::word, ahead) || at(TokenKind::quoted_name, ahead);
  }
  bool at_identifier_clause() const { return at("IDENTIFIER") && at("(", 1) && context_; }
  // How far ahead the `)` is that closes the `(` that is `ahead`; the end, if none does.
  size_t closing(size_t ahead) const { return closers_[position_ + ahead] - position_; }

  // Takes these tokens if they all come next.
  template <class... Texts>
  bool accept(const Texts&... texts) {
    size_t ahead = 0;
    if (!(at(texts, ahead++) && ...)) return false;
    position_ += ahead;
    return true;
  }
  bool accept_any(Words texts) { return at_any(texts) && (++position_, true); }
  void expect(std::string_view text);

  std::string name();
  std::vector<std::string> dotted_name();
  // After a name that is being given, `-` can only be a slip.
  void refuse_hyphen() const;
  std::string new_name();
  // `(a, b, c)`
  std::vector<std::string> name_list();
  // One literal, or several side by side.
  std::string string();
  // The text as written, up to the end of the statement.
  std::string_view rest();
  std::string_view text_since(size_t start) const;
  // The space and comments between the last token and the next.
  std::string_view gap() const;

  // One or more of something, separated by commas.
  template <class Parse>
  auto list(Parse parse) {
    std::vector<decltype(parse(*this))> elements;
    do {
      elements.push_back(parse(*this));
    } while (accept(","));
    return elements;
  }
  template <class Parse>
  auto parenthesized(Parse parse) {
    expect("(");
    auto inside = parse(*this);
    expect(")");
    return inside;
  }

  size_t position() const { return position_; }
  void move_to(size_t position) { position_ = position; }
  // From the token at an earlier position to the last one taken.
  Origin since(size_t start) const;
  // Gives that origin to the nodes just built.
  template <class T>
  T finish(size_t start, T tree) const {
    tree.adopt_origin(since(start));
    return tree;
  }

  // These point at the next token.
  [[noreturn]] void fail(std::string_view expected) const;
  [[noreturn]] void unsupported(std::string_view feature) const;

  // Calls `parse` one level of nesting further in. Every recursion of the grammar comes this way.
  template <class Parse>
  auto nested(Parse parse) {
    if (depth_ == max_nesting) refuse_nesting();
    ++depth_;
    const absl::Cleanup leave = [this] { --depth_; };
    return with_stack_room([&] { return parse(*this); });
  }

  // The last run of `(` that at_query() looked through, and what it found.
  struct OpeningRun {
    size_t first = 0;
    size_t end = 0;
    bool is_query = false;
  };
  OpeningRun& opening_run() const { return opening_run_; }

 private:
  static constexpr int max_nesting = 200'000;

  [[noreturn]] void refuse_nesting() const;
  Origin span(const Token& first, const Token& last) const;

  std::string_view source_;
  uint32_t source_id_;
  absl::TimeZone zone_;
  std::vector<Claim> claims_;
  Context* context_;
  std::vector<Token> tokens_;
  std::vector<size_t> markers_;
  std::vector<size_t> closers_;
  size_t position_ = 0;
  int depth_ = 0;
  mutable OpeningRun opening_run_;
};

}  // namespace graft::parser
