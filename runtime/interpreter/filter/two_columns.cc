// Comparisons of two columns that are stored as integers.

#include <algorithm>
#include <array>
#include <utility>

#include "graft/algebra/expressions/operators.h"
#include "graft/runtime/interpreter/filter/accepted_values.h"
#include "graft/runtime/interpreter/filter/mask_filter.h"
#include "graft/runtime/interpreter/filter/stored_integers.h"

namespace graft::interpreter {
namespace {

constexpr size_t chunk_rows = 512;

// Calls `visit(read)`, where `read(row)` is the column's value in any encoding but constant.
void with_values(const ColumnData& column, const auto& visit) {
  if (column.encoding != Encoding::dictionary) return StoredIntegers(column).with_reader(visit);
  const StoredIntegers entries(*column.dictionary);
  with_codes(column, [&](const auto* codes) {
    if (entries.width == 4) {
      visit([codes, read = IntegerReader<int32_t>{entries.data, 0}](size_t row) {
        return read(codes[row]);
      });
    } else {
      visit([&entries, codes](size_t row) { return entries.at(codes[row]); });
    }
  });
}

Bounds bounds_of(const ColumnData& column) {
  return StoredIntegers(column.encoding == Encoding::dictionary ? *column.dictionary : column)
      .bounds;
}

int64_t value_of(const ColumnData& column, const StoredIntegers& stored, size_t row) {
  return stored.at(column.encoding == Encoding::dictionary ? column.code(row) : row);
}

class TwoColumnFilter final : public MaskFilter {
 public:
  // `left < right` or `left = right`, which is to be true or false.
  TwoColumnFilter(uint32_t left, uint32_t right, bool equality, bool wanted)
      : left_(left), right_(right), equality_(equality), wanted_(wanted) {}

  bool suits(const Batch& batch, size_t /*rows*/) const override {
    return batch.columns[left_]->encoding != Encoding::constant &&
           batch.columns[right_]->encoding != Encoding::constant;
  }

  void narrow(const Batch& batch, RowMask& rows) const override {
    const ColumnData& left = *batch.columns[left_];
    const ColumnData& right = *batch.columns[right_];
    if (left.nulls) rows -= RowMask::nulls_of(left);
    if (right.nulls) rows -= RowMask::nulls_of(right);

    // The sides may differ in width and base, so both are first made offsets from one origin.
    const Bounds a = bounds_of(left);
    const Bounds b = bounds_of(right);
    const int64_t origin = std::min(a.min, b.min);
    const uint64_t span = distance(origin, std::max(a.max, b.max));
    if (span <= UINT16_MAX) return narrow_as<uint16_t>(left, right, origin, rows);
    if (span <= UINT32_MAX) return narrow_as<uint32_t>(left, right, origin, rows);
    narrow_as<uint64_t>(left, right, origin, rows);
  }

 private:
  template <class Offset>
  void narrow_as(const ColumnData& left, const ColumnData& right, int64_t origin,
                 RowMask& rows) const {
    const bool looks_up = left.dictionary || right.dictionary;
    if (!rows.favours_vectors(looks_up ? 32 : 2 * sizeof(Offset))) {
      return narrow_by_row(left, right, rows);
    }
    RowMask holds(rows.batch_size());
    std::array<Offset, chunk_rows> a;
    std::array<Offset, chunk_rows> b;
    for (size_t start = 0; start < rows.batch_size(); start += chunk_rows) {
      const size_t size = std::min(chunk_rows, rows.batch_size() - start);
      offsets(left, start, size, origin, a.data());
      offsets(right, start, size, origin, b.data());
      const auto mark = equality_ ? simd::mark_equal : simd::mark_less;
      mark(a.data(), b.data(), sizeof(Offset), size, holds.words() + start / 64);
    }
    if (wanted_) {
      rows &= holds;
    } else {
      rows -= holds;
    }
  }

  template <class Offset>
  static void offsets(const ColumnData& column, size_t start, size_t size, int64_t origin,
                      Offset* __restrict out) {
    with_values(column, [&](auto read) {
      for (size_t i = 0; i < size; ++i) {
        out[i] = static_cast<Offset>(distance(origin, read(start + i)));
      }
    });
  }

  void narrow_by_row(const ColumnData& left, const ColumnData& right, RowMask& rows) const {
    const StoredIntegers a(left.dictionary ? *left.dictionary : left);
    const StoredIntegers b(right.dictionary ? *right.dictionary : right);
    rows.keep_if([&](size_t row) {
      const int64_t x = value_of(left, a, row);
      const int64_t y = value_of(right, b, row);
      return (equality_ ? x == y : x < y) == wanted_;
    });
  }

  uint32_t left_;
  uint32_t right_;
  bool equality_;
  bool wanted_;
};

}  // namespace

std::unique_ptr<MaskFilter> two_column_filter(const Expr& comparison, bool wanted) {
  const auto* sides = comparison.as(Comparison);
  const auto left = stored_column(sides->left);
  const auto right = stored_column(sides->right);
  if (!left || !right || !is_stored_as_integer(type_of(sides->left))) return nullptr;
  const auto test = [](uint32_t a, uint32_t b, bool equality, bool holds) {
    return std::make_unique<TwoColumnFilter>(a, b, equality, holds);
  };
  if (comparison.is(EqualTo)) return test(*left, *right, true, wanted);
  if (comparison.is(LessThan)) return test(*left, *right, false, wanted);
  if (comparison.is(GreaterThan)) return test(*right, *left, false, wanted);
  if (comparison.is(LessThanOrEqual)) return test(*right, *left, false, !wanted);
  if (comparison.is(GreaterThanOrEqual)) return test(*left, *right, false, !wanted);
  return nullptr;
}

}  // namespace graft::interpreter
