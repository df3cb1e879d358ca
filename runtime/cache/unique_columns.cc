#include "graft/runtime/cache/unique_columns.h"

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <algorithm>
#include <optional>

#include "graft/runtime/cache/statistics.h"
#include "graft/runtime/rows/hash.h"

namespace graft::cache {
namespace {

// Hashing costs about as much as loading did, so a larger table gets it for one column or none.
constexpr size_t freely_hashed_values = size_t{1} << 16;
constexpr size_t most_hashed_rows = size_t{1} << 20;
constexpr size_t most_bits_per_row = 8;

// One column of a table, with no NULLs.
class Candidate {
 public:
  Candidate(const Segments& segments, uint32_t column) : segments_(segments), column_(column) {}

  bool increases() const {
    std::optional<int64_t> last;
    return all_integers([&](auto values) {
      bool rises = !last || *last < values[0];
      for (size_t i = 1; i < values.size(); ++i) rises &= values[i - 1] < values[i];
      last = values.back();
      return rises;
    });
  }

  bool sets_each_bit_once(int64_t least, size_t bits) const {
    std::vector<bool> seen(bits);
    return all_integers([&](auto values) {
      return std::ranges::all_of(values, [&](int64_t value) {
        const bool is_new = !seen[value - least];
        seen[value - least] = true;
        return is_new;
      });
    });
  }

  // Values with different hashes differ. A collision only costs the proof.
  bool hashes_differ(size_t rows, bool is_text) const {
    absl::flat_hash_set<uint64_t> seen(rows);
    const auto is_new = [&](uint64_t word) { return seen.insert(word).second; };
    if (!is_text)
      return all_integers([&](auto values) { return std::ranges::all_of(values, is_new); });
    return all_batches([&](const ColumnData& batch) {
      return std::ranges::all_of(std::span(batch.slots<StringRef>(), batch.size), is_new,
                                 [](const StringRef& text) { return hash_string(text, 0); });
    });
  }

 private:
  bool all_batches(absl::FunctionRef<bool(const ColumnData&)> test) const {
    for (const auto& segment : segments_) {
      const StoredColumn& stored = segment->columns[column_];
      for (size_t i = 0; i < segment->shape.batches(); ++i) {
        if (!test(*flatten(stored.batch(i, stored.type)))) return false;
      }
    }
    return true;
  }

  bool all_integers(const auto& test) const {
    return all_batches([&](const ColumnData& batch) {
      return with_slot_type(batch.type.storage(), [&]<class T>(T) {
        if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(int64_t)) {
          return test(std::span(batch.slots<T>(), batch.size));
        } else {
          return false;
        }
      });
    });
  }

  const Segments& segments_;
  uint32_t column_;
};

}  // namespace

std::vector<Ordinals> unique_columns(const Segments& segments) {
  const size_t rows = count_rows(segments);
  if (rows < 2) return {};
  size_t hashes_left = rows <= most_hashed_rows ? std::max(rows, freely_hashed_values) : 0;
  const auto is_unique = [&](uint32_t column) {
    const DataType type = segments[0]->columns[column].type;
    const bool is_text = type.storage() == Storage::string;
    if ((!is_text && type.storage() > Storage::i64) || !type.user_name().empty()) return false;
    // The sketch only spares the look at columns that have no chance.
    const ColumnStatistics figures = column_statistics(segments, column);
    if (figures.nulls != 0 || figures.distinct < 0.9 * static_cast<double>(rows)) return false;

    const Candidate candidate(segments, column);
    if (!is_text && candidate.increases()) return true;
    if (!is_text && figures.min && figures.max) {
      const Int128 span = figures.max->wide() - figures.min->wide() + 1;
      if (span <= Int128{rows} * most_bits_per_row) {
        return candidate.sets_each_bit_once(figures.min->integer(), static_cast<size_t>(span));
      }
    }
    if (hashes_left < rows) return false;
    hashes_left -= rows;
    return candidate.hashes_differ(rows, is_text);
  };

  std::vector<Ordinals> keys;
  for (uint32_t column = 0; column < segments[0]->columns.size(); ++column) {
    if (is_unique(column)) keys.push_back({column});
  }
  return keys;
}

}  // namespace graft::cache
