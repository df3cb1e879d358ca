#include "graft/runtime/sort/cutoff.h"

#include <algorithm>
#include <cmath>

#include "graft/algebra/algebra.h"
#include "graft/runtime/rows/hash.h"

namespace graft {
namespace {

// Negative for a row that sorts before its cutoff, 0 for a tie, and 1 for one that sorts after it.
using Verdict = int8_t;

template <class T>
[[gnu::always_inline]] inline int three_way(const T& a, const T& b) {
  if constexpr (std::same_as<T, StringRef>) {
    const uint32_t first = __builtin_bswap32(a.head() >> 32);
    const uint32_t second = __builtin_bswap32(b.head() >> 32);
    return first != second ? three_way(first, second) : three_way(a.view().compare(b.view()), 0);
  } else if constexpr (std::floating_point<T>) {
    return (a > b) - (a < b) + std::isnan(a) - std::isnan(b);
  } else {
    return (a > b) - (a < b);
  }
}

void judge_values(const ColumnData& values, Selection rows, const ColumnData& cutoffs,
                  const uint32_t* cutoff_of, int sign, Verdict* __restrict verdicts) {
  const size_t size = rows.size;
  if (values.type.is_nested()) {
    for (size_t i = 0; i < size; ++i) {
      const auto order = compare_rows(values, i, cutoffs, cutoff_of ? cutoff_of[rows[i]] : 0);
      verdicts[i] = static_cast<Verdict>(sign * (std::is_gt(order) - std::is_lt(order)));
    }
    return;
  }
  with_slot_type(values.type.storage(), [&]<class T>(T) {
    const T* slots = values.slots<T>();
    const T* lasts = cutoffs.slots<T>();
    if (cutoff_of) {
      for (size_t i = 0; i < size; ++i)
        verdicts[i] = three_way(slots[i], lasts[cutoff_of[rows[i]]]);
    } else {
      const T last = *lasts;
      for (size_t i = 0; i < size; ++i) verdicts[i] = three_way(slots[i], last);
    }
  });
  if (sign < 0) std::transform(verdicts, verdicts + size, verdicts, std::negate());
}

void judge(const Column& column, KeyOptions options, Selection rows, const ColumnData& cutoffs,
           const uint32_t* cutoff_of, Verdict* __restrict verdicts) {
  const Column values = flatten(column, rows);
  judge_values(*values, rows, cutoffs, cutoff_of, options.ascending ? 1 : -1, verdicts);
  if (!values->nulls && !cutoffs.nulls) return;
  const int sign = options.nulls_first ? -1 : 1;
  for (size_t i = 0; i < rows.size; ++i) {
    const int own = values->nulls && values->nulls[i];
    const int other = cutoffs.nulls && cutoffs.nulls[cutoff_of ? cutoff_of[rows[i]] : 0];
    verdicts[i] = (own | other) != 0 ? static_cast<Verdict>(sign * (own - other)) : verdicts[i];
  }
}

}  // namespace

Selection rows_before(std::span<const Column> columns, std::span<const SortKey> keys,
                      Selection rows, const Cutoffs& cutoffs, uint32_t* out) {
  constexpr uint64_t all_after = 0x0101010101010101;
  Verdict verdicts[batch_capacity + sizeof all_after];
  judge(columns[keys[0].column], keys[0].options, rows, *cutoffs.values[0], cutoffs.of_row,
        verdicts);

  for (size_t key = 1; key < keys.size(); ++key) {
    const Verdict* first_tie = std::find(verdicts, verdicts + rows.size, 0);
    uint32_t tied[batch_capacity];
    uint16_t places[batch_capacity];
    size_t count = 0;
    for (size_t i = first_tie - verdicts; i < rows.size; ++i) {
      tied[count] = rows[i];
      places[count] = i;
      count += verdicts[i] == 0;
    }
    if (count == 0) break;
    Verdict next[batch_capacity];
    judge(columns[keys[key].column], keys[key].options, {tied, count}, *cutoffs.values[key],
          cutoffs.of_row, next);
    for (size_t i = 0; i < count; ++i) verdicts[places[i]] = next[i];
  }

  std::fill_n(verdicts + rows.size, sizeof all_after, 1);
  const int first_dropped = cutoffs.keep_ties ? 1 : 0;
  size_t kept = 0;
  for (size_t begin = 0; begin < rows.size; begin += sizeof all_after) {
    if (load<uint64_t>(verdicts + begin) == all_after) continue;
    for (size_t i = begin; i < std::min(begin + sizeof all_after, rows.size); ++i) {
      out[kept] = rows[i];
      kept += verdicts[i] < first_dropped;
    }
  }
  return {out, kept};
}

void Threshold::tighten(const Column& value) {
  const std::scoped_lock lock(mutex_);
  Verdict verdict = -1;
  if (value_) judge(value, options_, Selection::all(1), *value_, nullptr, &verdict);
  if (verdict >= 0) return;
  value_ = value;
  condition_ = {};
  if (value->is_null(0)) return;
  const Expr column = InputColumn(0, value->type);
  const Expr last = Literal(value_at(value, 0));
  condition_ =
      options_.ascending ? Expr(LessThanOrEqual(column, last)) : GreaterThanOrEqual(column, last);
}

bool Threshold::may_match(const ColumnRange& range) const {
  const std::scoped_lock lock(mutex_);
  if (!value_ || (options_.nulls_first && range.may_have_nulls)) return true;
  if (!condition_) return !options_.nulls_first;
  return graft::may_match(condition_, [&](uint32_t) { return range; });
}

Selection Threshold::select(const Column& values, Selection rows, uint32_t* out) const {
  std::unique_lock lock(mutex_);
  const Column last = value_;
  lock.unlock();
  if (!last) return rows;
  const SortKey key{0, options_};
  return rows_before({&values, 1}, {&key, 1}, rows, {.values = {&last, 1}, .keep_ties = true}, out);
}

}  // namespace graft
