#include "graft/plugins/json/skeleton.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "graft/plugins/json/words.h"

namespace graft::json {
namespace {

constexpr size_t max_learnt_bytes = 512 << 10;
constexpr size_t max_edge_size = 4 << 10;
constexpr size_t max_edges_of_place = 32;

// Where more than one value in five fails, it is tried on one in fifty.
constexpr int doubt_of_failure = 4;
constexpr int max_doubt = 256;
constexpr int rest = 4096;

// The first byte that passes the test, or else `end` or a place after it.
template <class Test>
[[gnu::always_inline]] inline const char* find(const char* at, const char* end, Test test) {
  do {
    if (const uint64_t found = bits_where(at, test)) return at + std::countr_zero(found);
    at += 32;
  } while (at < end);
  return at;
}

// At a space, a comma or a bracket.
[[gnu::always_inline]] inline const char* end_of_word(const char* at, const char* end) {
  const auto is_outside = [](Bytes bytes) {
    return hn::Or(hn::Or(hn::Le(bytes, all(' ')), hn::Eq(bytes, all(','))),
                  hn::Gt(hn::Or(bytes, all(' ')), all('z')));
  };
  const uint64_t found = hn::BitsFromMask(lanes, is_outside(bytes_at(at)));
  return found != 0 ? at + std::countr_zero(found) : find(at, end, is_outside);
}

// At the closing quote or a control character, or else at `end` or after it.
[[gnu::always_inline]] inline const char* end_of_string(const char* at, const char* end,
                                                        bool& has_escapes) {
  const auto is_special = [](Bytes bytes) {
    // This moves the quote next to the control characters.
    return hn::Or(hn::Le(hn::Xor(bytes, all('"' ^ ' ')), all(' ')), hn::Eq(bytes, all('\\')));
  };
  for (;;) {
    at = find(at, end, is_special);
    if (at >= end || *at != '\\') [[likely]]
      return at;
    has_escapes = true;
    at += 2;
  }
}

bool opens(char mark) { return mark == '{' || mark == '['; }
bool closes(char mark) { return mark == '}' || mark == ']'; }

}  // namespace

[[gnu::always_inline]] inline bool Skeleton::Edge::starts(const char* at, const char* end) const {
  const auto differences = [&](size_t offset) {
    return hn::BitsFromMask(lanes, hn::Ne(bytes_at(at + offset), bytes_at(&head[offset])));
  };
  if ((differences(0) & head_bits) != 0 || std::ssize(text) > end - at) return false;
  if (text.size() <= 16) return true;
  return (differences(16) & head_bits >> 16) == 0 &&
         (text.size() <= head.size() || std::string_view(at, text.size()) == text);
}

bool Skeleton::read(std::string_view text, std::span<Item> items) {
  if (resting_ > 0) {
    --resting_;
    return false;
  }
  const bool is_read = walk(text, items);
  doubt_ = std::max(doubt_ + (is_read ? -1 : doubt_of_failure), 0);
  if (doubt_ > max_doubt) {
    doubt_ = 0;
    resting_ = rest;
  }
  return is_read;
}

bool Skeleton::walk(std::string_view text, std::span<Item> items) {
  const char* at = text.data();
  const char* const end = at + text.size();
  Item* next = items.data();
  const Item* const limit = next + items.size();
  Item* parent = next;  // while it is open, its `span` is how far back its own parent is
  indexer_->forget_strings();
  for (const Edge* edge = places_.front().edges;; edge = edge->to->edges) {
    while (edge && !edge->starts(at, end)) edge = edge->other;
    if (!edge) return false;
    const char* const edge_text = at;
    at += edge->text.size();
    for (const auto [mark, offset, key] : edge->brackets) {
      if (closes(mark)) {
        parent->text = {parent->text.data(), edge_text + offset + 1};
        parent -= std::exchange(parent->span, next - parent);
        continue;
      }
      if (next == limit) return false;
      *next = {.kind = mark == '{' ? Kind::object : Kind::array,
               .span = static_cast<uint32_t>(next - parent),
               .text = {edge_text + offset, 1},
               .key = key.in(edge_text)};
      parent = next++;
    }
    if (!edge->to) return true;
    if (next == limit) return false;

    const char* const start = at;
    if (*start == '"') {
      bool has_escapes = false;
      at = end_of_string(start + 1, end, has_escapes);
      if (at >= end || *at++ != '"') return false;
      if (!edge->is_wanted) continue;
      next->kind = Kind::string;
      next->span = 1;
      next->text = {start + 1, at - 1};
      if (has_escapes && !indexer_->unescape(next->text)) return false;
    } else {
      at = end_of_word(start, end);
      if (at >= end || at == start) return false;
      if (!edge->is_wanted) continue;
      if (!classify_word({start, at}, *leniency_, *next)) return false;
    }
    next++->key = edge->key.in(edge_text);
  }
}

void Skeleton::learn(std::string_view value, absl::FunctionRef<bool(std::string_view)> is_wanted) {
  if (resting_ > 0) return;
  struct Open {
    const Place* place;
    bool is_object;
    bool is_wanted;
  };
  std::vector<Open> open{{&places_.front(), false, true}};
  Place* from = &places_.front();
  const char* edge_text = value.data();
  Edge edge;
  const char* const end = value.data() + value.size();
  for (const char* at = edge_text; at < end && learnt_bytes_ < max_learnt_bytes;) {
    const char* const start = at++;
    const char first = *start;
    if (is_space(first) || first == ',' || first == ':') continue;
    bool has_escapes = false;
    if (first == '"') {
      at = end_of_string(at, end, has_escapes) + 1;
    } else if (!opens(first) && !closes(first)) {
      at = end_of_word(at, end);
    }
    if (open.empty() || at > end || std::cmp_greater(start - edge_text, max_edge_size)) return;
    const auto offset = static_cast<uint16_t>(start - edge_text);
    const Open parent = open.back();
    if (closes(first)) {
      if (parent.is_wanted) edge.brackets.push_back({first, offset, {}});
      open.pop_back();
    } else if (parent.is_object && edge.key.offset == 0) {
      if (first != '"' || has_escapes) return;
      edge.key = {static_cast<uint16_t>(offset + 1), static_cast<uint16_t>(at - start - 2)};
    } else {
      const std::string_view key = edge.key.in(edge_text);
      Place& place = place_in(*parent.place, absl::StrCat(parent.is_object ? "." : "", key));
      const bool is_at_top = parent.is_object && open.size() == 2;
      const bool is_kept = is_at_top ? is_wanted(key) : parent.is_wanted;
      if (opens(first)) {
        if (is_kept) edge.brackets.push_back({first, offset, edge.key});
        open.push_back({&place, first == '{', is_kept});
        edge.key = {};
        continue;
      }
      edge.to = &place;
      edge.is_wanted = is_kept;
      if (!add(*from, std::exchange(edge, {}), {edge_text, start})) return;
      from = &place;
      edge_text = at;
    }
  }
  if (open.size() == 1 && !edge.brackets.empty()) add(*from, std::move(edge), {edge_text, end});
}

bool Skeleton::add(Place& from, Edge edge, std::string_view text) {
  Edge** link = &from.edges;
  while (*link && !text.starts_with((*link)->text)) link = &(*link)->other;
  if (*link && (*link)->text == text) return true;
  if (from.edge_count == max_edges_of_place) return false;
  ++from.edge_count;
  learnt_bytes_ += sizeof edge + text.size() + edge.brackets.size() * sizeof(Bracket);
  edge.text = text;
  edge.head_bits = (uint64_t{1} << text.copy(edge.head.data(), edge.head.size())) - 1;
  edge.other = *link;
  *link = &edges_.emplace_back(std::move(edge));
  return true;
}

Skeleton::Place& Skeleton::place_in(const Place& parent, std::string_view step) {
  const auto [entry, is_new] = inner_places_.try_emplace({&parent, std::string(step)});
  if (is_new) {
    entry->second = &places_.emplace_back();
    learnt_bytes_ += sizeof *entry + sizeof(Place) + step.size();
  }
  return *entry->second;
}

}  // namespace graft::json
