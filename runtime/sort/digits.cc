#include "graft/runtime/sort/digits.h"

#include <algorithm>
#include <string>

#include "graft/runtime/rows/hash.h"
#include "graft/runtime/rows/slots.h"
#include "graft/runtime/sort/row_order.h"

namespace graft {
namespace {

constexpr uint64_t sign_bit = uint64_t{1} << 63;
constexpr uint64_t goes_on = Digit::string_bytes + 1;

// Seven bytes, padded with zeros, and then how many of them there are, or `goes_on`.
uint64_t string_word(const StringRef& text, size_t offset) {
  const size_t size = text.size();
  if (size <= offset) return 0;
  uint64_t bytes = 0;
  if (text.is_inline()) {
    bytes = offset == 0 ? text.head() >> 32 | text.tail() << 32 : text.tail() >> 24;
  } else {
    const size_t start = std::min(offset, size - sizeof bytes);
    bytes = load<uint64_t>(text.data() + start) >> 8 * (offset - start);
  }
  return (__builtin_bswap64(bytes) & ~uint64_t{0xFF}) | std::min<uint64_t>(size - offset, goes_on);
}

template <class T>
uint64_t word_of(const T& value, size_t offset) {
  if constexpr (std::same_as<T, StringRef>) {
    return string_word(value, offset);
  } else if constexpr (std::floating_point<T>) {
    const auto bits = std::bit_cast<uint64_t>(static_cast<double>(normalized(value)));
    return bits ^ (static_cast<uint64_t>(static_cast<int64_t>(bits) >> 63) | sign_bit);
  } else if constexpr (std::same_as<T, Int128>) {
    return static_cast<uint64_t>(value);
  } else {
    return static_cast<uint64_t>(int64_t{value}) ^ sign_bit;
  }
}

Column as_bytes(const ColumnData& nested, KeyOptions options) {
  auto result = new_column(TypeId::binary, nested.size);
  auto* slots = result->allocate_data<StringRef>(nested.size);
  Arena arena;
  std::string key;
  for (size_t row = 0; row < nested.size; ++row) {
    key.clear();
    encode_key(nested, row, options, key);
    slots[row] = arena.copy(key);
  }
  result->share_strings(arena);
  return result;
}

// The same codes, for the ranks of their dictionary's entries.
Column as_ranks(const Column& coded) {
  auto ranks = new_column(TypeId::integer, coded->dictionary->size);
  const RowOrder order = order_rows({{coded->dictionary}, ranks->size}, {{0}}, {.breaks = true});
  auto* slots = ranks->allocate_data<int32_t>(ranks->size);
  int32_t rank = 0;
  for (size_t i = 0; i < ranks->size; ++i) {
    slots[order.rows[i]] = rank += order.breaks[i] != Break::none;
  }
  auto result = new_column(TypeId::integer, 0);
  *result = *coded;
  result->type = TypeId::integer;
  result->dictionary = std::move(ranks);
  return result;
}

// What a NULL's slot holds must neither order it nor widen the range of the words.
void hide_nulls(const ColumnData& values, Selection rows, uint64_t* words) {
  size_t present = 0;
  while (present < rows.size && values.nulls[rows[present]]) ++present;
  const uint64_t stand_in = present < rows.size ? words[present] : 0;
  for_each_row(rows, [&, nulls = values.nulls](size_t i, size_t row) {
    words[i] = nulls[row] ? stand_in : words[i];
  });
}

}  // namespace

void Digit::add_all(Column values, KeyOptions options, std::vector<Digit>& digits) {
  if (values->type.is_nested())
    return digits.push_back({as_bytes(*values, options), Part::value, false});
  if (values->encoding == Encoding::constant) return;
  const Storage storage = values->type.storage();
  if (storage == Storage::string && values->dictionary && values->dictionary->size < values->size) {
    values = as_ranks(values);
  }
  if (values->nulls) digits.push_back({values, Part::nulls, options.nulls_first});
  if (storage == Storage::i128) digits.push_back({values, Part::high_half, !options.ascending});
  digits.push_back({std::move(values), Part::value, !options.ascending});
}

bool Digit::load(Selection rows, uint32_t offset, uint64_t* __restrict words) const {
  const ColumnData& values = *values_;
  const auto fill = [&](auto word_at) {
    for_each_row(rows, [&](size_t i, size_t row) { words[i] = word_at(row); });
  };
  if (part_ == Part::nulls) {
    fill([nulls = values.nulls](size_t row) { return nulls[row]; });
  } else if (part_ == Part::high_half) {
    with_slot_reader<Int128>(values, [&](auto slot_at) {
      fill([=](size_t row) { return word_of(static_cast<int64_t>(slot_at(row) >> 64), 0); });
    });
  } else {
    with_slot_type(values.type.storage(), [&]<class T>(T) {
      with_slot_reader<T>(values, [&](auto slot_at) {
        fill([=](size_t row) { return word_of(slot_at(row), offset); });
      });
    });
  }
  if (part_ != Part::nulls && values.nulls) hide_nulls(values, rows, words);

  uint64_t all = 0;
  if (part_ == Part::value && values.type.storage() == Storage::string) {
    for (size_t i = 0; i < rows.size; ++i) all |= words[i];
  }
  if (inverted_) std::transform(words, words + rows.size, words, std::bit_not());
  return (all & goes_on) != 0;
}

}  // namespace graft
