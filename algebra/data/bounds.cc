#include "graft/algebra/data/bounds.h"

namespace graft {
namespace {

template <class T>
[[gnu::always_inline]] inline Bounds bounds_of(const T* values, size_t size) {
  T min = values[0];
  T max = values[0];
  for (size_t i = 0; i < size; ++i) {
    min = values[i] < min ? values[i] : min;
    max = values[i] > max ? values[i] : max;
  }
  return {min, max};
}

[[gnu::target_clones("avx512f", "avx2", "default")]] Bounds find_bounds(const void* slots,
                                                                        size_t size, bool is_wide) {
  return is_wide ? bounds_of(static_cast<const int64_t*>(slots), size)
                 : bounds_of(static_cast<const int32_t*>(slots), size);
}

}  // namespace

void set_bounds(ColumnData& column) {
  const Storage storage = column.type.storage();
  if (column.size == 0 || (storage != Storage::i32 && storage != Storage::i64)) return;
  column.bounds = find_bounds(column.data, column.size, storage == Storage::i64);
}

}  // namespace graft
