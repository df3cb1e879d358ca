#include "graft/plugins/functions/strings/like_pattern.h"

#include "graft/algebra/data/search.h"
#include "graft/plugins/functions/strings/utf8.h"

namespace graft::functions {

std::optional<LikePattern> LikePattern::parse(std::string_view pattern, std::string_view escape) {
  const auto take = [&] {
    const std::string_view character = first_characters(pattern, 1);
    pattern.remove_prefix(character.size());
    return character;
  };
  LikePattern result;
  result.segments_.emplace_back();
  while (!pattern.empty()) {
    std::string_view character = take();
    const bool escaped = character == escape;
    if (escaped) {
      character = take();
      if (character != "%" && character != "_" && character != escape) return std::nullopt;
    }
    Segment& segment = result.segments_.back();
    if (!escaped && character == "%") {
      if (segment.characters > 0 || result.segments_.size() == 1) result.segments_.emplace_back();
      continue;
    }
    const bool wildcard = !escaped && character == "_";
    if (segment.pieces.empty() || (wildcard && !segment.pieces.back().literal.empty())) {
      segment.pieces.emplace_back();
    }
    if (wildcard) {
      ++segment.pieces.back().wildcards;
    } else {
      segment.pieces.back().literal += character;
    }
    ++segment.characters;
  }
  return result;
}

bool LikePattern::Segment::take_prefix(std::string_view& text) const {
  for (const Piece& piece : pieces) {
    for (size_t i = 0; i < piece.wildcards; ++i) {
      if (text.empty()) return false;
      text = skip_characters(text, 1);
    }
    if (!text.starts_with(piece.literal)) return false;
    text.remove_prefix(piece.literal.size());
  }
  return true;
}

inline bool LikePattern::Segment::take_first(std::string_view& text) const {
  const Piece& first = pieces.front();
  for (; !text.empty(); text = skip_characters(text, 1)) {
    if (first.wildcards == 0) {
      const size_t at = find_bytes(text, first.literal);
      if (at == std::string_view::npos) return false;
      text.remove_prefix(at);
    }
    if (std::string_view rest = text; take_prefix(rest)) {
      text = rest;
      return true;
    }
  }
  return false;
}

bool LikePattern::matches(std::string_view text) const noexcept {
  const Segment& first = segments_.front();
  const Segment& last = segments_.back();
  if (first.characters > 0 && !first.take_prefix(text)) return false;
  if (&first == &last) return text.empty();
  if (last.characters > 0) {
    std::string_view end = last_characters(text, last.characters);
    text.remove_suffix(end.size());
    if (!last.take_prefix(end)) return false;
  }
  for (const Segment* segment = &first + 1; segment != &last; ++segment) {
    if (!segment->take_first(text)) return false;
  }
  return true;
}

}  // namespace graft::functions
