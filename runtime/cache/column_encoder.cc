#include "graft/runtime/cache/column_encoder.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "graft/runtime/cache/dictionary.h"
#include "graft/runtime/cache/packing.h"
#include "graft/runtime/per_worker.h"

namespace graft::cache {
namespace {

const ColumnRange only_nulls{.may_have_values = false};

size_t count_nulls(const ColumnData& column) {
  return column.nulls ? std::count(column.nulls, column.nulls + column.size, 1) : 0;
}

// Of the pieces that have any.
std::optional<Bounds> bounds_of(std::span<const Column> pieces) {
  std::optional<Bounds> all;
  for (const Column& piece : pieces) {
    if (!piece->bounds) continue;
    const Bounds so_far = all.value_or(*piece->bounds);
    all = {std::min(so_far.min, piece->bounds->min), std::max(so_far.max, piece->bounds->max)};
  }
  return all;
}

class ColumnEncoder {
 public:
  ColumnEncoder(std::span<const Column> pieces, const Shape& shape, Execution& execution)
      : pieces_(pieces), shape_(shape), execution_(execution), model_{.type = pieces[0]->type} {
    for (size_t row = 0; const Column& piece : pieces) {
      ends_.push_back(row += piece->size);
      stored_.nulls += count_nulls(*piece);
    }
  }

  StoredColumn encode() && {
    const Storage storage = model_.type.storage();
    if (storage <= Storage::i128) plan_integers();
    if (storage == Storage::string) plan_strings();
    if (!model_.type.is_nested()) {
      width_ = model_.code_size != 0 ? model_.code_size : slot_size(storage);
      data_ = allocate<std::byte>(shape_.rows() * width_);
      if (stored_.nulls > 0) nulls_ = allocate<uint8_t>(shape_.rows());
    }

    stored_.batches.resize(shape_.batches());
    stored_.batch_ranges.resize(shape_.batches());
    stored_.partition_zones.resize(shape_.partitions());
    PerWorker<DistinctSketch> sketches(execution_);
    execution_.for_each_morsel(shape_.partitions(), [&](Task& task, size_t partition) {
      const auto batches = shape_.batches_in(partition);
      for (const size_t batch : batches)
        stored_.batch_ranges[batch] = write(batch, sketches.of(task));
      stored_.partition_zones[partition] =
          Zone::of(std::span(stored_.batch_ranges).subspan(batches.front(), batches.size()));
    });
    stored_.zone = Zone::of(stored_.batch_ranges);
    for (const DistinctSketch* sketch : sketches.all()) stored_.distinct.merge(*sketch);
    return std::move(stored_);
  }

 private:
  size_t piece_at(size_t row) const { return std::ranges::upper_bound(ends_, row) - ends_.begin(); }

  std::span<const Column> pieces_around(size_t batch) const {
    const size_t start = batch * batch_capacity;
    const size_t first = piece_at(start);
    return pieces_.subspan(first, piece_at(start + shape_.rows_in(batch) - 1) - first + 1);
  }

  // The same, cut to the batch's rows.
  std::vector<Column> pieces_of(size_t batch) const {
    std::vector<Column> parts;
    const size_t end = batch * batch_capacity + shape_.rows_in(batch);
    for (size_t row = batch * batch_capacity, i = piece_at(row); row < end; row = ends_[i++]) {
      const size_t start = ends_[i] - pieces_[i]->size;
      parts.push_back(slice(pieces_[i], row - start, std::min(end, ends_[i]) - row));
    }
    return parts;
  }

  // A batch has a base of its own only where that makes the codes narrower, as for sorted keys.
  void plan_integers() {
    const Storage storage = model_.type.storage();
    const Bounds all = bounds_of(pieces_).value_or(Bounds{});
    if (storage != Storage::i128 || (all.min > INT64_MIN && all.max < INT64_MAX))
      model_.bounds = all;
    uint64_t widest = 0;
    for (size_t batch = 0; batch < shape_.batches(); ++batch) {
      widest = std::max(widest, span_of(bounds_of(pieces_around(batch)).value_or(Bounds{})));
    }
    model_.code_size = code_size_for(widest, storage);
    if (model_.code_size == 0) return;
    model_.encoding = Encoding::packed;
    model_.base = all.min;
    has_one_base_ = code_size_for(span_of(all), storage) == model_.code_size;
  }

  void plan_strings() {
    dictionary_ = MergedDictionary::of(pieces_, shape_.rows());
    if (dictionary_) {
      model_.encoding = Encoding::dictionary;
      model_.dictionary = dictionary_->values();
      model_.code_size = model_.dictionary->size <= 256 ? 1 : 2;
      for_each_value<StringRef>(*model_.dictionary,
                                [&](const StringRef& text) { stored_.distinct.add(text); });
      return;
    }
    byte_offsets_.resize(shape_.batches() + 1);
    execution_.for_each_morsel(shape_.partitions(), [&](Task&, size_t partition) {
      for (const size_t batch : shape_.batches_in(partition)) {
        for (const Column& part : pieces_of(batch)) {
          byte_offsets_[batch + 1] += bytes_outside(*flatten(part));
        }
      }
    });
    std::partial_sum(byte_offsets_.begin(), byte_offsets_.end(), byte_offsets_.begin());
    bytes_ = allocate<char>(byte_offsets_.back());
    model_.owners.push_back(bytes_);
  }

  ColumnRange write(size_t batch, DistinctSketch& sketch) {
    const std::vector<Column> parts = pieces_of(batch);
    if (model_.type.is_nested()) {
      stored_.batches[batch] = concatenate(parts);
      return {.may_have_nulls = count_nulls(*stored_.batches[batch]) > 0};
    }

    const auto column = new_column(model_.type, 0);
    stored_.batches[batch] = column;
    *column = model_;
    column->size = shape_.rows_in(batch);
    std::byte* out = data_.get() + batch * batch_capacity * width_;
    column->data = out;
    column->owners.emplace_back(data_, out);
    if (nulls_) write_nulls(parts, nulls_.get() + batch * batch_capacity, *column);

    if (dictionary_) {
      return with_codes(*column, [&]<class Code>(const Code*) {
        return write_codes(parts, *column, reinterpret_cast<Code*>(out));
      });
    }
    return with_slot_type(model_.type.storage(), [&]<class T>(T) {
      const Column plain = concatenate(parts);
      for_each_value<T>(*plain, [&](const T& slot) { sketch.add(slot); });
      return write_slots<T>(batch, *plain, *column, out);
    });
  }

  void write_nulls(std::span<const Column> parts, uint8_t* out, ColumnData& column) const {
    column.nulls = out;
    column.owners.emplace_back(nulls_, out);
    for (const Column& part : parts) {
      out =
          part->nulls ? std::copy_n(part->nulls, part->size, out) : std::fill_n(out, part->size, 0);
    }
  }

  template <class Code>
  ColumnRange write_codes(std::span<const Column> parts, const ColumnData& column,
                          Code* out) const {
    for (const Column& part : parts) {
      const uint16_t* translation = dictionary_->translation(*part);
      out = std::transform(part->slots<uint16_t>(), part->slots<uint16_t>() + part->size, out,
                           [=](uint16_t code) { return static_cast<Code>(translation[code]); });
    }
    // The dictionary is sorted, so the codes are in the strings' order.
    const auto range = extremes<Code>(column);
    if (!range) return only_nulls;
    return range_between(value_at(column.dictionary, range->first),
                         value_at(column.dictionary, range->second), count_nulls(column) > 0);
  }

  template <class T>
  ColumnRange write_slots(size_t batch, const ColumnData& plain, ColumnData& column,
                          void* out) const {
    const auto range = extremes<T>(plain);
    if constexpr (std::same_as<T, StringRef>) {
      copy_strings(plain, static_cast<T*>(out), bytes_.get() + byte_offsets_[batch]);
    } else if (column.encoding == Encoding::plain) {
      std::memcpy(out, plain.data, plain.size * sizeof(T));
    } else if constexpr (PackableSlot<T>) {
      if (range && !has_one_base_) column.base = int64_t{range->first};
      pack<T>(plain, column, out);
    }
    if (!range) return only_nulls;
    return range_between(slot_value(column.type, range->first),
                         slot_value(column.type, range->second), count_nulls(column) > 0);
  }

  std::span<const Column> pieces_;
  std::vector<size_t> ends_;  // the row after each piece
  const Shape& shape_;
  Execution& execution_;

  ColumnData model_;  // what all the batches have in common
  bool has_one_base_ = false;
  std::unique_ptr<MergedDictionary> dictionary_;
  size_t width_ = 0;
  std::shared_ptr<std::byte[]> data_;
  std::shared_ptr<uint8_t[]> nulls_;
  std::shared_ptr<char[]> bytes_;
  std::vector<size_t> byte_offsets_;  // of each batch's strings
  StoredColumn stored_;
};

}  // namespace

StoredColumn encode_column(std::span<const Column> pieces, const Shape& shape,
                           Execution& execution) {
  return ColumnEncoder(pieces, shape, execution).encode();
}

}  // namespace graft::cache
