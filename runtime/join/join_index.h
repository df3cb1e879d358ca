#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/runtime/join/build_rows.h"
#include "graft/runtime/rows/row_format.h"

namespace graft {

struct JoinKeys {
  RowFormat format;
  std::vector<uint32_t> strict;  // those in which a NULL matches nothing
};

// Pairs of a probe row, by its position among the probed, and a build row, by its number.
struct JoinPairs {
  template <class Keep>
  void keep_if(Keep keep) {
    size_t kept = 0;
    for (size_t i = 0, count = size; i < count; ++i) {
      const uint32_t position = probe[kept] = probe[i];
      const uint32_t row = build[kept] = build[i];
      kept += keep(position, row);
    }
    size = kept;
  }

  size_t size = 0;
  uint32_t probe[batch_capacity];
  uint32_t build[batch_capacity];
};

// Finds the build rows that have a key. Rows that may share one form a chain. Probes go a batch at
// a time, one link of every chain in each step, so that their cache misses overlap.
class JoinIndex {
 public:
  // With `first_only`, a probe row is paired with no more than one of its matches.
  static std::unique_ptr<JoinIndex> of(const BuildRows& rows, const JoinKeys& keys, bool first_only,
                                       Execution& execution);
  virtual ~JoinIndex() = default;

  // Pairs each of `rows` that may have a match with the first row of its chain, in ascending order.
  // A NULL in a strict key is taken for some value: the caller leaves such rows out. `scratch` has
  // the keys' format, and is left for the calls below.
  virtual void start(std::span<const Column> keys, Selection rows, RowBatch& scratch,
                     JoinPairs& candidates) const = 0;
  // Appends the candidates whose keys are equal to `matches`, which has room for all, and moves
  // each candidate along its chain.
  virtual void step(const RowBatch& scratch, JoinPairs& candidates, JoinPairs& matches) const = 0;
  // Whether all the rows of a chain have the key of whoever starts on it. If not, one can ask.
  virtual bool has_pure_chains() const = 0;
  virtual bool has_equal_keys(const RowBatch& scratch, uint32_t probe, uint32_t build) const = 0;

 protected:
  static constexpr uint32_t end_of_chain = UINT32_MAX;
  static constexpr size_t prefetch_distance = 16;
};

// For one strict integer key. Null if its values lie too far apart.
std::unique_ptr<JoinIndex> ranked_index(const BuildRows& rows, bool first_only,
                                        Execution& execution);
std::unique_ptr<JoinIndex> hashed_index(const BuildRows& rows, const JoinKeys& keys,
                                        bool first_only, Execution& execution);

inline std::unique_ptr<JoinIndex> JoinIndex::of(const BuildRows& rows, const JoinKeys& keys,
                                                bool first_only, Execution& execution) {
  const bool is_one_strict_key = keys.format.field_count() == 1 && keys.strict.size() == 1;
  auto index = is_one_strict_key ? ranked_index(rows, first_only, execution) : nullptr;
  return index ? std::move(index) : hashed_index(rows, keys, first_only, execution);
}

// An array whose elements are all `value`, filled in parallel.
template <class T>
std::shared_ptr<T[]> filled_array(size_t size, T value, Execution& execution) {
  constexpr size_t bytes_per_morsel = size_t{1} << 20;
  auto array = allocate<T>(size);
  const size_t morsels = size * sizeof(T) / bytes_per_morsel + 1;
  execution.for_each_morsel(morsels, [&](Task&, size_t i) {
    std::fill(array.get() + size * i / morsels, array.get() + size * (i + 1) / morsels, value);
  });
  return array;
}

}  // namespace graft
