#pragma once

#include <re2/re2.h>

#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace graft::regex {

// A pattern in RE2, with two cheap tests that spare its automaton most of a text. Working them out
// pays only for a pattern that is used often.
class LinearSearch {
 public:
  explicit LinearSearch(const std::string& pattern);

  // False only if nothing in this ASCII text matches.
  bool may_match(std::string_view text) const;
  // As an unanchored RE2::Match().
  bool find(std::string_view text, size_t from, std::span<std::string_view> groups) const;

 private:
  static constexpr size_t max_atoms = 6;

  void find_atoms(const std::string& pattern);
  void find_first_bytes(const std::string& pattern);

  RE2 automaton_;
  // Literal parts of the pattern in lower case, and the sets of them that a match could have.
  std::vector<std::string> atoms_;
  std::bitset<1 << max_atoms> enough_;
  // Every match starts with a byte between these.
  bool has_first_bytes_ = false;
  uint8_t least_ = 0;
  uint8_t most_ = 0;
};

}  // namespace graft::regex
