#include "graft/plugins/regex/linear_search.h"

#include <absl/container/fixed_array.h>
#include <absl/strings/match.h>
#include <re2/filtered_re2.h>

#include "graft/algebra/data/search.h"
#include "graft/plugins/functions/strings/ascii_case.h"

namespace graft::regex {

LinearSearch::LinearSearch(const std::string& pattern) : automaton_(pattern, RE2::Quiet) {
  find_atoms(pattern);
  find_first_bytes(pattern);
}

void LinearSearch::find_atoms(const std::string& pattern) {
  constexpr int shortest_atom = 3;
  // Its automaton gives up on most texts after a few bytes.
  if (pattern.starts_with('^') || pattern.starts_with("\\A")) return;
  re2::FilteredRE2 filter(shortest_atom);
  if (int id = 0; filter.Add(pattern, RE2::Quiet, &id) != RE2::NoError) return;
  filter.Compile(&atoms_);
  if (atoms_.size() > max_atoms) atoms_.clear();
  for (size_t set = 0; !atoms_.empty() && set < size_t{1} << atoms_.size(); ++set) {
    std::vector<int> present;
    for (int atom = 0; atom < std::ssize(atoms_); ++atom) {
      if ((set >> atom & 1) != 0) present.push_back(atom);
    }
    std::vector<int> possible;
    filter.AllPotentials(present, &possible);
    enough_[set] = !possible.empty();
  }
}

void LinearSearch::find_first_bytes(const std::string& pattern) {
  // RE2 works the range out for the start of a text, and a word boundary sees what is before it.
  if (absl::StrContainsIgnoreCase(pattern, "\\b")) return;
  std::string least;
  std::string most;
  has_first_bytes_ =
      automaton_.PossibleMatchRange(&least, &most, 2) && !least.empty() && !most.empty();
  least_ = least[0];
  most_ = most[0];
}

bool LinearSearch::may_match(std::string_view text) const {
  if (atoms_.empty()) return true;
  absl::FixedArray<char, 512> lowered(text.size());
  functions::copy_in_ascii_case<false>(text, lowered.data());
  size_t set = 0;
  for (size_t atom = 0; atom < atoms_.size() && !enough_[set]; ++atom) {
    if (find_bytes({lowered.data(), text.size()}, atoms_[atom]) != text.npos) {
      set |= size_t{1} << atom;
    }
  }
  return enough_[set];
}

bool LinearSearch::find(std::string_view text, size_t from,
                        std::span<std::string_view> groups) const {
  const auto match = [&](RE2::Anchor anchor) {
    return automaton_.Match(text, from, text.size(), anchor, groups.data(),
                            static_cast<int>(groups.size()));
  };
  if (!has_first_bytes_) return match(RE2::UNANCHORED);
  const auto width = static_cast<uint8_t>(most_ - least_);
  while (from < text.size() && static_cast<uint8_t>(text[from] - least_) > width) ++from;
  if (from == text.size()) return false;
  // If few bytes can start a match, one is likely to start here. Then RE2 need not run backwards.
  const bool is_likely = width < 16 && !groups.empty();
  return (is_likely && match(RE2::ANCHOR_START)) || match(RE2::UNANCHORED);
}

}  // namespace graft::regex
