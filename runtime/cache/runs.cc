#include "graft/runtime/cache/runs.h"

#include <algorithm>
#include <cstring>

#include "graft/runtime/cache/packing.h"

namespace graft::cache {
namespace {

template <class T>
bool are_identical(const T& a, const T& b) {
  if constexpr (RealSlot<T>) {
    using Bytes = std::array<std::byte, sizeof(T)>;
    return std::bit_cast<Bytes>(a) == std::bit_cast<Bytes>(b);
  } else {
    return a == b;
  }
}

// One row of each run, sharing nothing but a dictionary with the batch.
Column values_of(const Column& batch, Selection starts) {
  Column values = take(batch, starts);
  if (batch->encoding != Encoding::plain || batch->type.storage() != Storage::string) return values;
  auto copy = copy_strings(*values);
  if (values->nulls) std::copy_n(values->nulls, values->size, copy->allocate_nulls());
  return copy;
}

class Runs final : public CompressedBatch {
 public:
  Runs(const Column& batch, const std::vector<uint32_t>& starts)
      : values_(values_of(batch, {starts.data(), starts.size()})),
        ends_(allocate<uint16_t>(starts.size())),
        has_null_flags_(batch->nulls != nullptr) {
    static_assert(batch_capacity <= UINT16_MAX);
    *std::copy(starts.begin() + 1, starts.end(), ends_.get()) = batch->size;
  }

  Column expand() const override {
    auto column = new_column(values_->type, 0);
    *column = *values_;
    column->size = ends_[values_->size - 1];
    const auto fill = [&]<class T>(const T* values) {
      repeat_each(values, column->allocate_data<T>(column->size));
    };
    if (values_->encoding == Encoding::plain) {
      with_slot_type(column->type.storage(), [&]<class T>(T) { fill(values_->slots<T>()); });
    } else {
      with_codes(*values_, fill);
    }
    if (values_->nulls) {
      repeat_each(values_->nulls, column->allocate_nulls());
    } else if (has_null_flags_) {
      std::memset(column->allocate_nulls(), 0, column->size);
    }
    return column;
  }

  Column expand_rows(Selection rows) const override {
    uint32_t runs[batch_capacity];
    for (uint32_t i = 0, run = 0; i < rows.size; ++i) {
      while (ends_[run] <= rows[i]) ++run;
      runs[i] = run;
    }
    return take(values_, {runs, rows.size});
  }

  size_t bytes() const override { return bytes_of(*values_) + values_->size * sizeof(uint16_t); }

 private:
  // In whole vectors, which may overshoot into the next run or the allocation's padding.
  template <class T>
  void repeat_each(const T* values, T* out) const {
    constexpr size_t step = allocation_padding / sizeof(T);
    for (size_t run = 0, start = 0; run < values_->size; start = ends_[run++]) {
      const T value = values[run];
      for (size_t row = start, end = ends_[run]; row < end; row += step) {
        std::fill_n(out + row, step, value);
      }
    }
  }

  Column values_;
  std::shared_ptr<uint16_t[]> ends_;
  bool has_null_flags_;
};

}  // namespace

std::vector<uint32_t> run_starts(const ColumnData& plain) {
  std::vector<uint32_t> starts{0};
  with_slot_type(plain.type.storage(), [&]<class T>(T) {
    const T* slots = plain.slots<T>();
    for (uint32_t row = 1; row < plain.size; ++row) {
      const bool is_null = plain.is_null(row);
      if (is_null != plain.is_null(row - 1) ||
          (!is_null && !are_identical(slots[row], slots[row - 1]))) {
        starts.push_back(row);
      }
    }
  });
  return starts;
}

std::unique_ptr<CompressedBatch> as_runs(const Column& batch) {
  return std::make_unique<Runs>(batch, run_starts(*flatten(batch)));
}

}  // namespace graft::cache
