#include "graft/analyzer/parser/tokens.h"

#include <fmt/format.h>

#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {

Tokens::Tokens(std::string_view source, absl::TimeZone zone, std::vector<Claim> claims,
               Context* context)
    : source_(source),
      source_id_(source_id(source)),
      zone_(zone),
      claims_(std::move(claims)),
      context_(context) {
  constexpr size_t usual_token_length = 4;
  tokens_.reserve(source.size() / usual_token_length);
  Lexer lexer(source);
  do {
    tokens_.push_back(lexer.next());
  } while (tokens_.back().kind != TokenKind::end);

  closers_.resize(tokens_.size(), tokens_.size() - 1);
  std::vector<size_t> open;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (tokens_[i].kind != TokenKind::symbol) continue;
    if (at("?", i)) markers_.push_back(i);
    if (at("(", i)) open.push_back(i);
    if (std::ssize(open) > max_nesting) {
      position_ = i;
      refuse_nesting();
    }
    if (!at(")", i) || open.empty()) continue;
    closers_[open.back()] = i;
    open.pop_back();
  }
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) fail(fmt::format("`{}`", text));
}

std::string Tokens::name() {
  if (!at_name()) fail("a name");
  if (!at_identifier_clause()) return unquote(take());
  const size_t start = position_;
  const NameParts parts = identifier_clause(*this);
  if (parts.size() == 1) return parts[0];
  throw Error("IDENTIFIER_TOO_MANY_NAME_PARTS",
              fmt::format("A name here has one part, unlike {}.", analyzer::quoted(parts)),
              since(start));
}

std::vector<std::string> Tokens::dotted_name() {
  std::vector<std::string> parts;
  do {
    if (at_identifier_clause()) {
      std::ranges::move(identifier_clause(*this), std::back_inserter(parts));
    } else {
      parts.push_back(name());
    }
  } while (at_name(1) && accept("."));
  return parts;
}

void Tokens::refuse_hyphen() const {
  if (!at("-") || !at_name(1)) return;
  throw Error("INVALID_IDENTIFIER", "A name with `-` in it needs backquotes.", since(position_));
}

std::string Tokens::new_name() {
  std::string given = name();
  refuse_hyphen();
  return given;
}

std::vector<std::string> Tokens::name_list() {
  return parenthesized([](Tokens& in) { return in.list(std::mem_fn(&Tokens::name)); });
}

std::string Tokens::string() {
  if (const size_t start = position_; at_parameter(*this)) {
    const Value value = parameter(*this);
    if (value.type().is(TypeId::string) && !value.is_null()) return value.bytes();
    position_ = start;
  }
  if (!at(TokenKind::string)) fail("a string");
  std::string text;
  while (at(TokenKind::string)) text += unquote(take());
  return text;
}

std::string_view Tokens::rest() {
  const size_t start = position_;
  while (!at(TokenKind::end) && !at(";")) take();
  return text_since(start);
}

std::string_view Tokens::gap() const {
  const std::string_view last = tokens_[position_ - 1].text;
  return {last.data() + last.size(), peek().text.data()};
}

std::string_view Tokens::text_since(size_t start) const {
  if (position_ == start) return {};
  const Origin origin = since(start);
  return source_.substr(origin.begin, origin.end - origin.begin);
}

Origin Tokens::span(const Token& first, const Token& last) const {
  return {source_id_, static_cast<uint32_t>(first.text.data() - source_.data()),
          static_cast<uint32_t>(last.text.data() + last.text.size() - source_.data())};
}

Origin Tokens::since(size_t start) const {
  return span(tokens_[start], tokens_[std::max(position_, start + 1) - 1]);
}

void Tokens::fail(std::string_view expected) const {
  const Origin origin = since(position_);
  if (at(TokenKind::unclosed_comment)) {
    throw Error("UNCLOSED_BRACKETED_COMMENT", "This comment is never closed with `*/`.", origin);
  }
  if (at(TokenKind::unclosed_quote)) {
    throw Error("PARSE_SYNTAX_ERROR", "This quote is never closed.", origin);
  }
  const std::string found = at(TokenKind::end) || at(";")
                                ? "the end of the statement"
                                : fmt::format("`{}`", shortened(peek().text));
  throw Error("PARSE_SYNTAX_ERROR", fmt::format("Expected {}, but found {}.", expected, found),
              origin);
}

void Tokens::unsupported(std::string_view feature) const {
  throw analyzer::unsupported(feature, since(position_));
}

void Tokens::refuse_nesting() const {
  throw Error("FAILED_TO_PARSE_TOO_COMPLEX",
              fmt::format("The statement is nested more than {} levels deep.", max_nesting),
              since(position_));
}

}  // namespace graft::parser
