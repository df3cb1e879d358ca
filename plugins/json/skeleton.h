#pragma once

// Records that a program wrote differ in their scalars, and little in the text between them, such
// as `},"tags":[`. A Skeleton learns that text from records that were parsed in full, and then
// reads others by comparing it, with no tokens and no grammar.
//
// It is an automaton. A state is the place of a scalar, that is, its path. An edge is some text
// that has led from one place to another in valid JSON. A place tells which brackets are open, so
// any walk from the start to an end is valid JSON too, even one that no single record has taken.

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graft/plugins/json/tokens.h"

namespace graft::json {

// For one thread. The leniency and the indexer outlive it.
class Skeleton {
 public:
  Skeleton(const Leniency& leniency, Indexer& indexer) : leniency_(&leniency), indexer_(&indexer) {}

  // Reads the value that starts the padded text into `items`. False if it has not learnt the way,
  // if the items are too few, or if the value is malformed.
  bool read(std::string_view text, std::span<Item> items);

  // From a standard object or array that read() has just failed at. A member at the top whose key
  // is not wanted gets no items, and its scalars are not checked.
  void learn(std::string_view value, absl::FunctionRef<bool(std::string_view key)> is_wanted);

 private:
  // Some bytes of an edge's text.
  struct Key {
    uint16_t offset = 0;  // 0 if there is none
    uint16_t size = 0;

    std::string_view in(const char* text) const {
      return {offset == 0 ? nullptr : text + offset, size};
    }
  };
  struct Bracket {
    char mark;
    uint16_t offset;
    Key key;
  };
  struct Place;
  struct Edge {
    bool starts(const char* at, const char* end) const;

    std::array<char, 32> head{};  // of `text`
    uint32_t head_bits = 0;       // one for each byte that it has
    Key key{};                    // of the scalar
    bool is_wanted = true;
    Place* to = nullptr;    // null at the end of the value
    Edge* other = nullptr;  // from the same place
    std::string text{};
    std::vector<Bracket> brackets{};
  };
  struct Place {
    Edge* edges = nullptr;  // each before those whose text starts its own
    size_t edge_count = 0;
  };

  bool walk(std::string_view text, std::span<Item> items);
  bool add(Place& from, Edge edge, std::string_view text);
  Place& place_in(const Place& parent, std::string_view step);

  const Leniency* leniency_;
  Indexer* indexer_;
  std::deque<Place> places_{1};  // the first is the start
  std::deque<Edge> edges_;
  absl::flat_hash_map<std::pair<const Place*, std::string>, Place*> inner_places_;
  size_t learnt_bytes_ = 0;
  int doubt_ = 0;    // grows with failures, and shrinks with successes
  int resting_ = 0;  // for so many more values, since it was of little use
};

}  // namespace graft::json
