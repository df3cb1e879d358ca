// Conditions on one column: as ranges of its stored numbers, or of its dictionary's codes.

#include <algorithm>
#include <optional>
#include <utility>

#include "graft/algebra/expressions/attribute.h"
#include "graft/runtime/interpreter/filter/accepted_values.h"
#include "graft/runtime/interpreter/filter/dictionary_cache.h"
#include "graft/runtime/interpreter/filter/mask_filter.h"
#include "graft/runtime/interpreter/filter/stored_integers.h"
#include "graft/trees/walk.h"

namespace graft::interpreter {
namespace {

// Narrows from the bounds alone or with vector loops. False if a test of each row is quicker.
bool narrow_at_once(const StoredIntegers& stored, std::span<const Bounds> ranges, RowMask& rows) {
  if (ranges.empty()) {
    rows.clear();
    return true;
  }
  if (ranges[0].min <= stored.bounds.min && stored.bounds.max <= ranges[0].max) return true;
  if (!rows.favours_vectors(ranges.size() * stored.width)) return false;

  RowMask inside(rows.batch_size());
  for (const Bounds& range : ranges) {
    const int64_t low = std::max(range.min, stored.bounds.min);
    const int64_t high = std::min(range.max, stored.bounds.max);
    simd::mark_range(stored.data, stored.width, rows.batch_size(), distance(stored.base, low),
                     distance(low, high), inside.words());
  }
  rows &= inside;
  return true;
}

void narrow_numbers(const ColumnData& column, const IntegerSet& accepted, RowMask& rows) {
  if (accepted.is_everything()) return;
  if (accepted.empty()) return rows.clear();
  StoredIntegers stored(column);
  if (column.encoding == Encoding::constant) stored.bounds = {stored.at(0), stored.at(0)};
  const auto ranges = accepted.overlapping(stored.bounds);
  if (narrow_at_once(stored, ranges, rows)) return;
  stored.with_reader(
      [&](auto read) { rows.keep_if([=](size_t row) { return lies_in(ranges, read(row)); }); });
}

void narrow_codes(const ColumnData& column, const AcceptedCodes& accepted, RowMask& rows) {
  const StoredIntegers stored(column);
  if (narrow_at_once(stored, accepted.codes.overlapping(stored.bounds), rows)) return;
  with_codes(column, [&, by_code = accepted.by_code.data()](const auto* codes) {
    rows.keep_if([=](size_t row) { return by_code[codes[row]]; });
  });
}

// `narrow_values` need not be right for the rows that are NULL.
void narrow_with_nulls(const ColumnData& column, bool null_passes, RowMask& rows,
                       const auto& narrow_values) {
  if (!column.nulls) return narrow_values();
  RowMask nulls = RowMask::nulls_of(column);
  nulls &= rows;
  rows -= nulls;
  narrow_values();
  if (null_passes) rows |= nulls;
}

class OneColumnFilter final : public MaskFilter {
 public:
  OneColumnFilter(Expr condition, uint32_t column)
      : condition_(std::move(condition)), column_(column), accepted_(accepted_values(condition_)) {}

  void bind(Context& context) override { program_.emplace(Exprs{condition_}, context); }

  bool suits(const Batch& batch, size_t rows) const override {
    const ColumnData& column = *batch.columns[column_];
    return needs_dictionary(column) ? dictionaries_.pays(column.dictionary, rows)
                                    : accepted_.has_value();
  }

  bool usually_suits() const override {
    return accepted_ || collect(condition_, InputColumn)[0]->type.storage() == Storage::string;
  }

  void narrow(const Batch& batch, RowMask& rows) const override {
    const ColumnData& column = *batch.columns[column_];
    if (needs_dictionary(column)) {
      const auto codes = dictionaries_.codes(column.dictionary, *program_, column_);
      narrow_with_nulls(column, codes->null, rows, [&] { narrow_codes(column, *codes, rows); });
    } else {
      narrow_with_nulls(column, accepted_->null, rows,
                        [&] { narrow_numbers(column, accepted_->stored, rows); });
    }
  }

 private:
  bool needs_dictionary(const ColumnData& column) const {
    const bool only_nulls_matter =
        accepted_ && (accepted_->stored.empty() || accepted_->stored.is_everything());
    return column.encoding == Encoding::dictionary && !only_nulls_matter;
  }

  Expr condition_;
  uint32_t column_;
  std::optional<AcceptedValues> accepted_;
  std::optional<Program> program_;
  mutable DictionaryCache dictionaries_;
};

}  // namespace

std::unique_ptr<MaskFilter> one_column_filter(const Expr& condition, uint32_t column) {
  return std::make_unique<OneColumnFilter>(condition, column);
}

}  // namespace graft::interpreter
