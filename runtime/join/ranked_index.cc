// Integer keys that lie close together are not hashed. A bitmap says which of them there are, and a
// key's rank among those is where its chain starts. At two bits for each possible key, that stays
// in the processor's caches where a hash table would not, and neighbouring keys share cache lines.

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>

#include "graft/runtime/interpreter/interpreter.h"
#include "graft/runtime/join/join_index.h"
#include "graft/runtime/rows/slots.h"

namespace graft {
namespace {

// The bitmap may always span this many keys, and beyond that some for each row.
constexpr uint64_t free_span = uint64_t{1} << 19;
constexpr uint64_t span_per_row = 128;

constexpr auto relaxed = std::memory_order_relaxed;

// Calls visit(the row's number, its key) for each row whose key is not NULL.
void for_each_key(const BuildRows::Piece& piece, auto&& visit) {
  const ColumnData& keys = *piece.batch.columns[0];
  RowBuffer present;
  const Selection rows = without_nulls(keys, Selection::all(keys.size), present.rows);
  with_integer_reader(keys, [&](auto key_at) {
    for_each_row(rows, [&, first = piece.first_row](size_t, size_t row) {
      visit(static_cast<uint32_t>(first + row), int64_t{key_at(row)});
    });
  });
}

// What one pass finds out about the keys that are not NULL.
struct Survey {
  Survey() = default;
  explicit Survey(const BuildRows::Piece& piece) {
    Survey found;  // a local, which can stay in registers
    for_each_key(piece, [&](uint32_t, int64_t key) {
      found.ascends &= key > found.bounds.max;
      found.bounds = {std::min(found.bounds.min, key), std::max(found.bounds.max, key)};
      ++found.keys;
    });
    *this = found;
  }

  void append(const Survey& next) {
    ascends &= next.ascends && next.bounds.min > bounds.max;
    bounds = {std::min(bounds.min, next.bounds.min), std::max(bounds.max, next.bounds.max)};
    keys += next.keys;
  }
  uint64_t span() const {
    return static_cast<uint64_t>(bounds.max) - static_cast<uint64_t>(bounds.min);
  }

  Bounds bounds{INT64_MAX, INT64_MIN};
  size_t keys = 0;
  bool ascends = true;  // strictly
};

class RankedIndex final : public JoinIndex {
 public:
  RankedIndex(const BuildRows& rows, const Survey& survey, bool first_only, Execution& execution)
      : min_(static_cast<uint64_t>(survey.bounds.min)), size_(survey.span() + 1) {
    const bool ranks_are_rows = survey.ascends && survey.keys == rows.size();
    if (ranks_are_rows && size_ == rows.size()) return;
    const size_t distinct = count_keys(rows, execution);
    if (ranks_are_rows) return;
    if (distinct == survey.keys || first_only) {
      place_rows(rows, distinct, execution);
    } else {
      chain_rows(rows, distinct, execution);
    }
  }

  void start(std::span<const Column> keys, Selection rows, RowBatch& /*scratch*/,
             JoinPairs& candidates) const override {
    const Block* blocks = blocks_.get();
    with_integer_reader(*keys[0], [&](auto key_at) {
      const auto keep_if = [&, min = min_, size = size_](auto is_present) {
        size_t found = 0;
        for_each_row(rows, [&](size_t i, size_t row) {
          const uint64_t place = std::min(static_cast<uint64_t>(int64_t{key_at(row)}) - min, size);
          candidates.probe[found] = static_cast<uint32_t>(i);
          candidates.build[found] = static_cast<uint32_t>(place);
          found += is_present(place);
        });
        candidates.size = found;
      };
      if (!blocks) return keep_if([size = size_](uint64_t place) { return place != size; });
      keep_if([=](uint64_t place) { return blocks[place / 32].present >> (place % 32) & 1; });
    });

    const std::span found(candidates.build, candidates.size);
    if (blocks) std::ranges::transform(found, found.data(), std::bind_front(rank_of, blocks));
    if (const uint32_t* heads = heads_.get()) {
      for (uint32_t& row : found) row = heads[row];
    }
  }

  void step(const RowBatch& /*scratch*/, JoinPairs& candidates, JoinPairs& matches) const override {
    std::copy_n(candidates.probe, candidates.size, matches.probe + matches.size);
    std::copy_n(candidates.build, candidates.size, matches.build + matches.size);
    matches.size += candidates.size;
    const uint32_t* next = next_.get();
    if (!next) candidates.size = 0;
    for (uint32_t& row : std::span(candidates.build, candidates.size)) row = next[row];
    candidates.keep_if([](uint32_t, uint32_t row) { return row != end_of_chain; });
  }

  bool has_pure_chains() const override { return true; }
  bool has_equal_keys(const RowBatch& /*scratch*/, uint32_t /*probe*/,
                      uint32_t /*build*/) const override {
    return true;
  }

 private:
  // 32 possible keys.
  struct Block {
    uint32_t present;
    uint32_t keys_before;
  };

  static uint32_t rank_of(const Block* blocks, uint32_t place) {
    const Block block = blocks[place / 32];
    return block.keys_before + std::popcount(block.present & ((1U << (place % 32)) - 1));
  }
  uint32_t place_of(int64_t key) const {
    return static_cast<uint32_t>(static_cast<uint64_t>(key) - min_);
  }

  // Fills in the blocks. A clear bit past the end stands for all the keys that are out of range.
  size_t count_keys(const BuildRows& rows, Execution& execution) {
    const size_t count = size_ / 32 + 1;
    blocks_ = filled_array(count, Block{}, execution);
    rows.for_each_piece(execution, [&](Task&, const BuildRows::Piece& piece) {
      uint32_t block = 0;
      uint32_t bits = 0;
      const auto flush = [&] {
        const std::atomic_ref<uint32_t> present(blocks_[block].present);
        if ((present.load(relaxed) & bits) != bits) present.fetch_or(bits, relaxed);
        bits = 0;
      };
      for_each_key(piece, [&](uint32_t, int64_t key) {
        const uint32_t place = place_of(key);
        if (place / 32 != block) flush();
        block = place / 32;
        bits |= 1U << (place % 32);
      });
      flush();
    });
    uint32_t keys = 0;
    for (Block& block : std::span(blocks_.get(), count)) {
      block.keys_before = keys;
      keys += std::popcount(block.present);
    }
    return keys;
  }

  // Where each key needs only one row.
  void place_rows(const BuildRows& rows, size_t distinct, Execution& execution) {
    heads_ = allocate<uint32_t>(distinct);
    rows.for_each_piece(execution, [&](Task&, const BuildRows::Piece& piece) {
      for_each_key(piece, [&, blocks = blocks_.get()](uint32_t row, int64_t key) {
        std::atomic_ref(heads_[rank_of(blocks, place_of(key))]).store(row, relaxed);
      });
    });
  }

  // A run of rows with one key enters its chain at once.
  void chain_rows(const BuildRows& rows, size_t distinct, Execution& execution) {
    heads_ = filled_array(distinct, end_of_chain, execution);
    next_ = allocate<uint32_t>(rows.size());
    rows.for_each_piece(execution, [&](Task&, const BuildRows::Piece& piece) {
      JoinPairs ranked;  // ranks, and rows
      size_t count = 0;
      for_each_key(piece, [&, blocks = blocks_.get()](uint32_t row, int64_t key) {
        ranked.probe[count] = rank_of(blocks, place_of(key));
        ranked.build[count++] = row;
      });
      for (size_t i = 0, run = 0; i < count; ++i) {
        if (i + prefetch_distance < count) {
          __builtin_prefetch(&heads_[ranked.probe[i + prefetch_distance]], 1);
        }
        uint32_t& next = next_[ranked.build[i]];
        if (i + 1 < count && ranked.probe[i + 1] == ranked.probe[i]) {
          next = ranked.build[i + 1];
        } else {
          next = std::atomic_ref(heads_[ranked.probe[i]]).exchange(ranked.build[run], relaxed);
          run = i + 1;
        }
      }
    });
  }

  uint64_t min_;
  uint64_t size_;
  std::shared_ptr<Block[]> blocks_;    // null if every key in the range has the row of its place
  std::shared_ptr<uint32_t[]> heads_;  // by rank; null if that is the row's number
  std::shared_ptr<uint32_t[]> next_;   // by row; null if no chain has two
};

}  // namespace

std::unique_ptr<JoinIndex> ranked_index(const BuildRows& rows, bool first_only,
                                        Execution& execution) {
  const auto& pieces = rows.pieces();
  if (pieces.empty() || !is_stored_as_int64_or_less(pieces[0].batch.columns[0]->type)) {
    return nullptr;
  }
  std::vector<Survey> surveys(pieces.size());
  rows.for_each_piece(execution, [&](Task&, const BuildRows::Piece& piece) {
    surveys[&piece - pieces.data()] = Survey(piece);
  });
  Survey all;
  for (const Survey& survey : surveys) all.append(survey);
  const uint64_t widest = std::min<uint64_t>(free_span + span_per_row * all.keys, UINT32_MAX);
  if (all.keys == 0 || all.span() >= widest) return nullptr;
  return std::make_unique<RankedIndex>(rows, all, first_only, execution);
}

}  // namespace graft
