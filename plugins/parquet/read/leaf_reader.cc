#include "graft/plugins/parquet/read/leaf_reader.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace graft::parquet_source {
namespace {

[[noreturn]] void wrong_rows() {
  throw std::range_error("a column has more or fewer rows than the footer says");
}

// Passes the levels at the start of `bytes`. Null if all of them are `usual`.
std::shared_ptr<int16_t[]> read_levels(std::string_view& bytes, size_t size, size_t count,
                                       int16_t max, int16_t usual) {
  if (size > bytes.size()) throw std::range_error("a page's levels are longer than it");
  const std::string_view runs = std::exchange(bytes, bytes.substr(size)).substr(0, size);
  if (max == 0) return nullptr;
  RunReader reader(runs, std::bit_width(static_cast<uint16_t>(max)));
  if (reader.repeats(usual, count)) return nullptr;
  auto levels = allocate<int16_t>(count);
  uint32_t wide[batch_capacity + 8];
  for (size_t done = 0; done < count; done += batch_capacity) {
    const size_t step = std::min(batch_capacity, count - done);
    reader.read(wide, step);
    std::copy_n(wide, step, &levels[done]);
  }
  return levels;
}

// In a page of the first version they begin with their size, unless they are bit-packed, as the
// first writers did.
std::shared_ptr<int16_t[]> read_levels(std::string_view& bytes, parquet::Encoding::type encoding,
                                       int count, int16_t max, int16_t usual) {
  if (max == 0) return nullptr;
  if (encoding == parquet::Encoding::RLE && bytes.size() >= sizeof(uint32_t)) {
    const auto size = load<uint32_t>(bytes.data());
    bytes.remove_prefix(sizeof size);
    return read_levels(bytes, size_t{size}, count, max, usual);
  }
  parquet::LevelDecoder decoder;
  bytes = bytes.substr(decoder.SetData(encoding, max, count,
                                       reinterpret_cast<const uint8_t*>(bytes.data()),
                                       static_cast<int32_t>(bytes.size())));
  auto levels = allocate<int16_t>(count);
  if (decoder.Decode(count, levels.get()) != count) wrong_rows();
  return levels;
}

}  // namespace

LeafReader::LeafReader(const Binding& leaf, const RowGroup& group)
    : leaf_(leaf),
      rows_(group.metadata->num_rows()),
      max_definition_(leaf.stored->descriptor->max_definition_level()),
      max_repetition_(leaf.stored->descriptor->max_repetition_level()),
      pages_(group, leaf.stored->leaf),
      values_(leaf, pages_) {
  const size_t entries = group.metadata->ColumnChunk(leaf.stored->leaf)->num_values();
  if (max_repetition_ == 0 && entries != rows_) wrong_rows();
}

bool LeafReader::next_page() {
  page_ = pages_.next();
  is_open_ = false;
  entry_ = 0;
  return page_ != nullptr;
}

void LeafReader::open_page() {
  if (std::exchange(is_open_, true)) return;
  PageBytes body = pages_.body();
  const int count = page_->num_values();
  if (page_->type() == parquet::PageType::DATA_PAGE) {
    const auto& page = static_cast<const parquet::DataPageV1&>(*page_);
    repetitions_ =
        read_levels(body.bytes, page.repetition_level_encoding(), count, max_repetition_, 0);
    definitions_ = read_levels(body.bytes, page.definition_level_encoding(), count, max_definition_,
                               max_definition_);
  } else {
    const size_t size =
        static_cast<const parquet::DataPageV2&>(*page_).repetition_levels_byte_length();
    std::string_view levels = pages_.open_levels();
    repetitions_ = read_levels(levels, size, count, max_repetition_, 0);
    definitions_ = read_levels(levels, levels.size(), count, max_definition_, max_definition_);
  }
  if (leaf_.type) values_.start_page(std::move(body), values_among(count), page_->encoding());
}

size_t LeafReader::values_among(size_t count) const {
  if (!definitions_) return count;
  return std::count(&definitions_[entry_], &definitions_[entry_] + count, max_definition_);
}

// Without repetition a header tells how many rows its page has.
void LeafReader::seek_page(size_t row) {
  while (row_ + entries_left() <= row) {
    row_ += entries_left();
    if (!next_page()) wrong_rows();
  }
}

size_t LeafReader::rows_in_page(size_t row) {
  seek_page(row);
  return row_ + entries_left() - row;
}

Column LeafReader::read(size_t row, size_t count, Selection chosen) {
  seek_page(row);
  open_page();
  values_.skip(values_among(row - row_));
  entry_ += row - row_;
  const size_t values = values_among(count);
  const size_t first = std::exchange(entry_, entry_ + count);
  row_ = row + count;
  if (values == count) return values_.read(count, chosen);

  const int16_t* levels = &definitions_[first];
  uint32_t places[batch_capacity];
  for (uint32_t i = 0, place = 0; i < count; place += levels[i++] == max_definition_) {
    places[i] = place;
  }
  uint8_t nulls[batch_capacity];
  size_t wanted = 0;
  for (size_t i = 0; i < chosen.size; ++i) {
    nulls[i] = levels[chosen[i]] != max_definition_;
    places[wanted] = places[chosen[i]];
    wanted += !nulls[i];
  }
  if (wanted == 0) {
    values_.skip(values);
    return repeat(Value::null(leaf_.type), chosen.size);
  }
  return spread(values_.read(values, {wanted == values ? nullptr : places, wanted}), leaf_.type,
                {nulls, chosen.size});
}

Entries LeafReader::read_entries(size_t row, size_t count, Selection chosen) {
  Entries entries;
  if (max_repetition_ == 0) seek_page(row);
  pass_rows(row - row_, {}, entries);
  pass_rows(count, chosen, entries);
  if (row_ == rows_ && entries_left() > 0) wrong_rows();
  return entries;
}

void LeafReader::pass_rows(size_t count, Selection chosen, Entries& out) {
  const size_t first = row_;
  const size_t end = row_ + count;
  size_t next_chosen = 0;
  bool is_chosen = false;
  std::vector<uint32_t> places;
  // A row with repetitions may go on in the next page.
  while (row_ < end || (count > 0 && max_repetition_ > 0 && entries_left() == 0)) {
    if (entries_left() == 0 && !next_page()) break;
    open_page();
    uint32_t values = 0;
    places.clear();
    for (const size_t size = page_->num_values(); entry_ < size; ++entry_) {
      const int16_t repetition = repetitions_ ? repetitions_[entry_] : int16_t{0};
      if (repetition == 0) {
        if (row_ == end) break;
        is_chosen = next_chosen < chosen.size && first + chosen[next_chosen] == row_;
        next_chosen += is_chosen;
        ++row_;
      }
      const int16_t definition = definitions_ ? definitions_[entry_] : max_definition_;
      if (is_chosen) {
        out.definitions.push_back(definition);
        out.repetitions.push_back(repetition);
        if (definition == max_definition_) places.push_back(values);
      }
      values += definition == max_definition_;
    }
    if (!leaf_.type) continue;
    if (places.empty()) {
      values_.skip(values);
    } else {
      const uint32_t* some = places.size() == values ? nullptr : places.data();
      out.values.push_back(values_.read(values, {some, places.size()}));
    }
  }
  if (row_ != end) wrong_rows();
}

Column spread(const Column& values, DataType type, std::span<const uint8_t> nulls) {
  const size_t size = nulls.size();
  const size_t expected = size - std::ranges::count(nulls, 1);
  if ((values ? values->size : 0) != expected) throw std::range_error("a column's levels disagree");
  if (expected == 0) return flatten(repeat(Value::null(type), size));
  if (expected == size) return values;
  const auto memory = allocate<uint32_t>(size);
  uint32_t* __restrict rows = memory.get();
  for (uint32_t i = 0, next = 0; i < size; next += !nulls[i++]) rows[i] = nulls[i] ? 0 : next;
  auto column = new_column(type, size);
  *column = *take(values, {rows, size});
  std::ranges::copy(nulls, column->allocate_nulls());
  return column;
}

}  // namespace graft::parquet_source
