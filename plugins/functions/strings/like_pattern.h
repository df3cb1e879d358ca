#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft::functions {

// A pattern of LIKE, as the segments between its `%` signs. Matching never backtracks: each segment
// is taken at the first place where it fits.
class LikePattern {
 public:
  // Nothing if the escape comes last, or before anything but a wildcard or itself.
  static std::optional<LikePattern> parse(std::string_view pattern, std::string_view escape);

  [[gnu::pure]] bool matches(std::string_view text) const noexcept;

 private:
  // Some `_` signs, then some text.
  struct Piece {
    size_t wildcards = 0;
    std::string literal;
  };
  struct Segment {
    // Each takes off the text what it has matched, and all before that.
    bool take_prefix(std::string_view& text) const;
    bool take_first(std::string_view& text) const;

    std::vector<Piece> pieces;
    size_t characters = 0;
  };

  std::vector<Segment> segments_;  // the first and the last are anchored, and may be empty
};

}  // namespace graft::functions
