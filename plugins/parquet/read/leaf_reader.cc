#include "graft/plugins/parquet/read/leaf_reader.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace graft::parquet_source {
namespace {

[[noreturn]] void wrong_rows() {
  throw std::range_error("a column has more or fewer rows than the footer says");
}

// Twice as many to a vector as std::count, whose sum is wider.
template <class T>
uint32_t count_of(const T* items, size_t size, T wanted) {
  uint32_t count = 0;
  for (size_t i = 0; i < size; ++i) count += items[i] == wanted;
  return count;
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

void append_levels(const int16_t* levels, size_t first, size_t count, int16_t usual,
                   std::vector<int16_t>& out) {
  if (!levels) return out.resize(out.size() + count, usual);
  out.insert(out.end(), levels + first, levels + first + count);
}

// Follows a selection of rows through their entries, page after page.
class RowChoice {
 public:
  explicit RowChoice(Selection chosen) : chosen_(chosen) {}

  // Drops the other rows' entries from `first` on. Gives the places of the values that stay, among
  // all those of these entries.
  void narrow(Entries& entries, size_t first, int16_t max_definition,
              std::vector<uint32_t>& places) {
    auto& [definitions, repetitions, pieces] = entries;
    size_t kept = first;
    places.clear();
    for (size_t i = first, place = 0; i < definitions.size(); ++i) {
      if (repetitions[i] == 0) {
        is_chosen_ = next_ < chosen_.size && chosen_[next_] == row_;
        next_ += is_chosen_;
        ++row_;
      }
      const bool has_value = definitions[i] == max_definition;
      if (is_chosen_ && has_value) places.push_back(place);
      place += has_value;
      definitions[kept] = definitions[i];
      repetitions[kept] = repetitions[i];
      kept += is_chosen_;
    }
    definitions.resize(kept);
    repetitions.resize(kept);
  }

 private:
  Selection chosen_;
  size_t next_ = 0;
  uint32_t row_ = 0;
  bool is_chosen_ = false;
};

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
  return count_of(definitions_.get() + entry_, count, max_definition_);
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
  const int16_t defined = max_definition_;
  uint8_t nulls[batch_capacity];
  uint32_t places[batch_capacity];
  size_t wanted = values;
  for (size_t i = 0; i < count; ++i) nulls[i] = levels[i] != defined;
  if (chosen.rows) {
    for (uint32_t i = 0, place = 0; i < count; place += !nulls[i++]) places[i] = place;
    wanted = 0;
    for (size_t i = 0; i < chosen.size; ++i) {
      nulls[i] = nulls[chosen.rows[i]];
      places[wanted] = places[chosen.rows[i]];
      wanted += !nulls[i];
    }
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

// How many of the page's next entries come before the row `end`, to which it moves `row_` if it
// can.
size_t LeafReader::entries_until(size_t end) {
  const size_t left = entries_left();
  size_t rows = end - row_;
  size_t count = 0;
  if (!repetitions_) {
    rows -= count = std::min(rows, left);
  } else {
    const int16_t* levels = &repetitions_[entry_];
    // No more rows begin in a stretch than it has entries.
    while (const size_t step = std::min(rows, left - count)) {
      rows -= count_of(levels + count, step, int16_t{0});
      count += step;
    }
    while (count < left && levels[count] != 0) ++count;
  }
  row_ = end - rows;
  return count;
}

void LeafReader::pass_rows(size_t count, Selection chosen, Entries& out) {
  const size_t end = row_ + count;
  RowChoice choice(chosen);
  std::vector<uint32_t> places;
  // A row with repetitions may go on in the next page.
  while (row_ < end || (count > 0 && max_repetition_ > 0 && entries_left() == 0)) {
    if (entries_left() == 0 && !next_page()) break;
    open_page();
    const size_t entries = entries_until(end);
    const size_t values = values_among(entries);
    Selection wanted;
    if (chosen.size > 0) {
      const size_t first = out.definitions.size();
      append_levels(definitions_.get(), entry_, entries, max_definition_, out.definitions);
      append_levels(repetitions_.get(), entry_, entries, 0, out.repetitions);
      if (chosen.size < count) choice.narrow(out, first, max_definition_, places);
      wanted =
          chosen.size < count ? Selection{places.data(), places.size()} : Selection::all(values);
    }
    entry_ += entries;
    if (!leaf_.type) continue;
    wanted.size == 0 ? values_.skip(values) : out.values.push_back(values_.read(values, wanted));
  }
  if (row_ != end) wrong_rows();
}

Column spread(const Column& values, DataType type, std::span<const uint8_t> nulls) {
  const size_t size = nulls.size();
  const size_t expected = size - count_of(nulls.data(), size, uint8_t{1});
  if ((values ? values->size : 0) != expected) throw std::range_error("a column's levels disagree");
  if (expected == 0) return flatten(repeat(Value::null(type), size));
  if (expected == size) return values;
  const auto memory = allocate<uint32_t>(size);
  uint32_t* __restrict rows = memory.get();
  const auto last = static_cast<uint32_t>(expected - 1);
  for (uint32_t i = 0, next = 0; i < size; next += nulls[i++] ^ 1) rows[i] = std::min(next, last);
  auto column = new_column(type, size);
  *column = *take(values, {rows, size});
  std::ranges::copy(nulls, column->allocate_nulls());
  return column;
}

}  // namespace graft::parquet_source
