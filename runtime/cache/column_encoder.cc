#include "graft/runtime/cache/column_encoder.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <numeric>

#include "graft/runtime/cache/dictionary.h"
#include "graft/runtime/cache/packing.h"
#include "graft/runtime/cache/runs.h"
#include "graft/runtime/cache/statistics.h"
#include "graft/runtime/cache/words.h"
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
    stored_.type = model_.type;
    for (size_t row = 0; const Column& piece : pieces) {
      ends_.push_back(row += piece->size);
      stored_.nulls += count_nulls(*piece);
    }
  }

  StoredColumn encode() && {
    const Storage storage = model_.type.storage();
    in_runs_.resize(shape_.batches());
    if (!model_.type.is_nested()) plan_runs();
    if (storage <= Storage::i128) plan_integers();
    if (storage == Storage::string) plan_strings();
    if (storage == Storage::record) encode_fields();
    if (!model_.type.is_nested()) allocate_block();

    stored_.compressed.resize(shape_.batches());
    stored_.batches.resize(shape_.batches());
    stored_.batch_ranges.resize(shape_.batches());
    stored_.partition_zones.resize(shape_.partitions());
    std::atomic<size_t> bytes = shape_.batches() * sizeof(ColumnRange);
    PerWorker<DistinctSketch> sketches(execution_);
    execution_.for_each_morsel(shape_.partitions(), [&](Task& task, size_t partition) {
      const auto batches = shape_.batches_in(partition);
      for (const size_t batch : batches) {
        ColumnRange& range = stored_.batch_ranges[batch] = write(batch, sketches.of(task));
        // A user-defined type may have an order of its own.
        if (!model_.type.user_name().empty()) range.min = range.max = std::nullopt;
        bytes += stored_.batches[batch] ? bytes_of(*stored_.batches[batch])
                                        : stored_.compressed[batch]->bytes();
      }
      stored_.partition_zones[partition] =
          Zone::of(std::span(stored_.batch_ranges).subspan(batches.front(), batches.size()));
    });
    stored_.zone = Zone::of(stored_.batch_ranges);
    for (const DistinctSketch* sketch : sketches.all()) stored_.distinct.merge(*sketch);
    stored_.bytes += bytes;
    for (size_t partition = 0; partition < shape_.partitions(); ++partition) {
      stored_.encodings.push_back(encoding_of(shape_.batches_in(partition).front()));
    }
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

  bool is_compressed(size_t batch) const { return words_ || in_runs_[batch] != 0; }

  std::string_view encoding_of(size_t batch) const {
    if (is_compressed(batch)) return in_runs_[batch] != 0 ? "run-length" : "words";
    if (dictionary_) return "dictionary";
    return model_.encoding == Encoding::packed ? "bit-packed" : "plain";
  }

  // Counting stops once the runs are too many, which is mostly in a partition's first batch.
  void plan_runs() {
    execution_.for_each_morsel(shape_.partitions(), [&](Task&, size_t partition) {
      const auto batches = shape_.batches_in(partition);
      size_t rows = 0;
      for (const size_t batch : batches) rows += shape_.rows_in(batch);
      size_t runs = 0;
      for (const size_t batch : batches) {
        runs += run_starts(*concatenate(pieces_of(batch))).size();
        if (runs * min_average_run > rows) return;
      }
      for (const size_t batch : batches) in_runs_[batch] = 1;
    });
  }

  void encode_fields() {
    for (size_t field = 0; field < model_.type.fields().size(); ++field) {
      std::vector<Column> pieces;
      for (const Column& piece : pieces_) pieces.push_back(piece->children[field]);
      stored_.fields.push_back(encode_column(pieces, shape_, execution_));
    }
  }

  // The batches that are not compressed lie end to end.
  void allocate_block() {
    size_t rows = 0;
    for (size_t batch = 0; batch < shape_.batches(); ++batch) {
      row_offsets_.push_back(rows);
      if (!is_compressed(batch)) rows += shape_.rows_in(batch);
    }
    width_ = model_.code_size != 0 ? model_.code_size : slot_size(model_.type.storage());
    data_ = allocate<std::byte>(rows * width_);
    if (stored_.nulls > 0) nulls_ = allocate<uint8_t>(rows);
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
      stored_.dictionary_size = model_.dictionary->size;
      stored_.bytes += bytes_of(*model_.dictionary);
      for_each_value<StringRef>(*model_.dictionary,
                                [&](const StringRef& text) { stored_.distinct.add(text); });
      return;
    }
    words_ = WordTable::of(pieces_);
    if (words_) {
      stored_.bytes += words_->bytes();
      return;
    }
    byte_offsets_.resize(shape_.batches() + 1);
    execution_.for_each_morsel(shape_.partitions(), [&](Task&, size_t partition) {
      for (const size_t batch : shape_.batches_in(partition)) {
        if (is_compressed(batch)) continue;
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
    if (model_.type.storage() == Storage::list) {
      stored_.batches[batch] = concatenate(parts);
      return {.may_have_nulls = count_nulls(*stored_.batches[batch]) > 0};
    }

    const auto column = new_column(model_.type, 0);
    *column = model_;
    column->size = shape_.rows_in(batch);
    if (stored_.nulls > 0) write_nulls(parts, place_nulls(batch, *column));
    const ColumnRange range = model_.type.is_nested()
                                  ? ColumnRange{.may_have_nulls = count_nulls(*column) > 0}
                                  : write_values(batch, parts, *column, sketch);
    if (in_runs_[batch] != 0) {
      stored_.compressed[batch] = as_runs(column);
    } else if (words_) {
      stored_.compressed[batch] = words_->compress(*column);
    } else {
      stored_.batches[batch] = column;
    }
    return range;
  }

  // These give a batch its part of the block, or memory of its own if it has none there.
  uint8_t* place_nulls(size_t batch, ColumnData& column) const {
    if (!nulls_ || is_compressed(batch)) return column.allocate_nulls();
    uint8_t* out = nulls_.get() + row_offsets_[batch];
    column.nulls = out;
    column.owners.emplace_back(nulls_, out);
    return out;
  }
  std::byte* place_data(size_t batch, ColumnData& column) const {
    if (is_compressed(batch)) return column.allocate_data<std::byte>(column.size * width_);
    std::byte* out = data_.get() + row_offsets_[batch] * width_;
    column.data = out;
    column.owners.emplace_back(data_, out);
    return out;
  }

  static void write_nulls(std::span<const Column> parts, uint8_t* out) {
    for (const Column& part : parts) {
      out =
          part->nulls ? std::copy_n(part->nulls, part->size, out) : std::fill_n(out, part->size, 0);
    }
  }

  ColumnRange write_values(size_t batch, std::span<const Column> parts, ColumnData& column,
                           DistinctSketch& sketch) const {
    std::byte* out = place_data(batch, column);
    if (dictionary_) {
      return with_codes(column, [&]<class Code>(const Code*) {
        return write_codes(parts, column, reinterpret_cast<Code*>(out));
      });
    }
    return with_slot_type(model_.type.storage(), [&]<class T>(T) {
      const Column plain = concatenate(parts);
      if (is_compressed(batch)) column.share_strings(plain);
      for_each_value<T>(*plain, [&](const T& slot) { sketch.add(slot); });
      return write_slots<T>(batch, *plain, column, out);
    });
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
    if (std::same_as<T, StringRef> && !is_compressed(batch)) {
      copy_strings(plain, static_cast<StringRef*>(out), bytes_.get() + byte_offsets_[batch]);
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
  std::unique_ptr<WordTable> words_;
  std::vector<uint8_t> in_runs_;     // for each batch
  std::vector<size_t> row_offsets_;  // of each batch in the block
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
  StoredColumn column = ColumnEncoder(pieces, shape, execution).encode();
  const auto is_compressed = [](const auto& batch) { return batch != nullptr; };
  if (std::ranges::count_if(column.compressed, is_compressed) >= 16) {
    column.sample = draw_sample(pieces, shape.rows());
  }
  return column;
}

}  // namespace graft::cache
