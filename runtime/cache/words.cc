#include "graft/runtime/cache/words.h"

#include <absl/container/flat_hash_map.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "graft/runtime/cache/packing.h"
#include "graft/runtime/rows/slots.h"

namespace graft::cache {
namespace {

constexpr size_t max_words = 8192;
constexpr size_t slots = 4 * max_words;
constexpr size_t min_text_bytes = size_t{1} << 20;
// A batch is expanded whole, which should stay within a few MiB.
constexpr size_t max_average_bytes = 1024;
constexpr size_t sample_bytes = size_t{1} << 20;

template <class T>
std::shared_ptr<T[]> copy_of(std::span<const T> values) {
  auto copy = allocate<T>(values.size());
  std::ranges::copy(values, copy.get());
  return copy;
}

// Numbers that are mostly small, as series of bytes to add up.
struct Counts {
  static constexpr uint8_t continued = UINT8_MAX;  // all of a number's bytes but the last

  static void append(size_t count, std::vector<uint8_t>& out) {
    out.insert(out.end(), count / continued, continued);
    out.push_back(count % continued);
  }
  size_t take() {
    size_t count = *next;
    while (*next++ == continued) count += *next;
    return count;
  }

  const uint8_t* next;
};

// The strings lie end to end in one series of codes, so that expanding has no branch for each row.
struct Words final : CompressedBatch {
  Column expand() const override {
    auto text = allocate<char>(text_bytes);
    spell({codes.get(), code_count}, text.get());

    auto column = new_column(type, rows);
    const char* start = text.get();
    Counts size_of_row{sizes.get()};
    for (StringRef& slot : std::span(column->allocate_data<StringRef>(rows), rows)) {
      const size_t size = size_of_row.take();
      new (&slot) StringRef({start, size});
      start += size;
    }
    column->owners.push_back(std::move(text));
    column->nulls = nulls.get();
    if (nulls) column->owners.push_back(nulls);
    return column;
  }

  Column expand_rows(Selection chosen) const override {
    if (chosen.size > rows / 2) return take(expand(), chosen);
    const Starts starts = code_starts();
    const auto codes_of = [&](size_t i) {
      return std::span(codes.get() + starts[chosen[i]], codes.get() + starts[chosen[i] + 1]);
    };
    size_t count = 0;
    for (size_t i = 0; i < chosen.size; ++i) count += codes_of(i).size();

    auto column = new_column(type, chosen.size);
    auto text = allocate<char>(std::min(text_bytes, count * Word::max_size));
    auto* slots = column->allocate_data<StringRef>(chosen.size);
    char* end = text.get();
    for (size_t i = 0; i < chosen.size; ++i) {
      const char* start = std::exchange(end, spell(codes_of(i), end));
      new (&slots[i]) StringRef({start, end});
    }
    column->owners.push_back(std::move(text));
    if (nulls) {
      uint8_t* flags = column->allocate_nulls();
      for (size_t i = 0; i < chosen.size; ++i) flags[i] = nulls[chosen[i]];
    }
    return column;
  }

  // By the first eight bytes of each row's first word.
  Selection may_start_with(std::string_view prefix, Selection chosen,
                           uint32_t* out) const override {
    uint64_t wanted = 0;
    const size_t size = prefix.copy(reinterpret_cast<char*>(&wanted), sizeof wanted);
    const Starts starts = code_starts();
    size_t kept = 0;
    for_each_row(chosen, [&](size_t, size_t row) {
      const bool is_empty = starts[row] == starts[row + 1];
      const Word& word = words[is_empty ? 0 : codes[starts[row]]];
      const size_t same = std::countr_zero(load<uint64_t>(&word) ^ wanted) / 8;
      out[kept] = static_cast<uint32_t>(row);
      kept += same >= std::min<size_t>(size, word.size);
    });
    return {out, kept};
  }

  size_t bytes() const override {
    return code_count * sizeof(uint16_t) + count_bytes + (nulls ? rows : 0);
  }

  // Where each row's codes start, and where the last one's end.
  using Starts = std::array<size_t, batch_capacity + 1>;
  Starts code_starts() const {
    Starts starts;
    Counts codes_of_row{lengths.get()};
    for (size_t row = 0, start = starts[0] = 0; row < rows; ++row) {
      starts[row + 1] = start += codes_of_row.take();
    }
    return starts;
  }

  // Writes up to a word past the end that it returns.
  char* spell(std::span<const uint16_t> some, char* out) const {
    const Word* table = words.get();
#pragma GCC unroll 4
    for (const uint16_t code : some) {
      const Word& word = table[code];
      const size_t size = word.size;
      std::memcpy(out, &word, sizeof word);
      out += size;
    }
    return out;
  }

  DataType type;
  size_t rows = 0;
  size_t text_bytes = 0;
  size_t code_count = 0;
  size_t count_bytes = 0;
  std::shared_ptr<Word[]> words;
  std::shared_ptr<uint16_t[]> codes;
  std::shared_ptr<uint8_t[]> sizes;    // Counts of each row's bytes
  std::shared_ptr<uint8_t[]> lengths;  // and of its codes
  std::shared_ptr<uint8_t[]> nulls;
};

// Calls visit(text) for one row in every `step`, unless it is NULL.
void for_every(size_t step, std::span<const Column> pieces, const auto& visit) {
  size_t row = 0;
  for (const Column& piece : pieces) {
    const ColumnData& strings = piece->dictionary ? *piece->dictionary : *piece;
    for (; row < piece->size; row += step) {
      if (piece->is_null(row)) continue;
      visit(strings.slots<StringRef>()[piece->dictionary ? piece->code(row) : row].view());
    }
    row -= piece->size;
  }
}

}  // namespace

// Without a branch: the lengths of words cannot be predicted.
[[gnu::always_inline]] inline Word Word::first_of(std::string_view text) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Full128<uint8_t> d;
  const auto bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(text.data()));
  const auto lie_in = [&](auto values, uint8_t first, uint8_t count) {
    return hn::BitsFromMask(d, hn::Lt(hn::Sub(values, hn::Set(d, first)), hn::Set(d, count)));
  };
  const uint64_t digits = lie_in(bytes, '0', 10);
  const uint64_t letters =
      lie_in(hn::Or(bytes, hn::Set(d, 0x20)), 'a', 26) | lie_in(bytes, 0x80, 0x80);
  size_t size = std::countr_one((digits & 1) != 0 ? digits & 0b111 : letters);
  size += ~(letters | digits) >> size & 1;
  size = std::min({size, text.size(), max_size});

  Word word;
  const auto padded = hn::IfThenElseZero(hn::FirstN(d, size), bytes);
  hn::Store(hn::InsertLane(padded, max_size, static_cast<uint8_t>(size)), d,
            reinterpret_cast<uint8_t*>(&word));
  return word;
}

std::unique_ptr<WordTable> WordTable::of(std::span<const Column> pieces) {
  constexpr size_t first_step = 61;
  size_t strings = 0;
  size_t bytes = 0;
  for_every(first_step, pieces, [&](std::string_view text) {
    strings += first_step;
    bytes += first_step * text.size();
  });
  if (bytes < min_text_bytes || bytes > strings * max_average_bytes) return nullptr;

  std::vector<std::string_view> sample;
  for_every(std::max<size_t>(bytes / sample_bytes, 4) | 1, pieces,
            [&](std::string_view text) { sample.push_back(text.substr(0, max_average_bytes)); });
  auto table = std::make_unique<WordTable>();
  table->learn(sample);

  std::array<uint16_t, max_average_bytes> room{};
  size_t codes = 0;
  size_t sampled = 0;
  for (const std::string_view text : sample) {
    codes += table->encode(text, room.data()) - room.data();
    sampled += text.size();
  }
  return 2 * codes * sizeof(uint16_t) <= sampled ? std::move(table) : nullptr;
}

void WordTable::learn(std::span<const std::string_view> sample) {
  absl::flat_hash_map<Word, size_t, Hash> counts;
  for (std::string_view text : sample) {
    while (!text.empty()) {
      const Word word = Word::first_of(text);
      if (word.size > 1) ++counts[word];
      text.remove_prefix(word.size);
    }
  }
  // The most common come first, and so share cache lines.
  std::vector<std::pair<Word, size_t>> common(counts.begin(), counts.end());
  std::erase_if(common, [](const auto& entry) { return entry.second == 1; });
  std::ranges::sort(common, std::greater(),
                    [](const auto& entry) { return std::tie(entry.second, entry.first.text); });
  common.resize(std::min(common.size(), max_words));

  word_count_ = first_word + common.size();
  words_ = allocate<Word>(word_count_);
  codes_.resize(slots);
  for (size_t byte = 0; byte < first_word; ++byte) words_[byte] = {{static_cast<char>(byte)}, 1};
  for (uint16_t code = first_word; const auto& [word, count] : common) {
    words_[code] = word;
    codes_[slot_of(word)] = code++;
  }
}

[[gnu::always_inline]] inline size_t WordTable::slot_of(const Word& word) const {
  size_t slot = Hash()(word) % slots;
  while (codes_[slot] != 0 && words_[codes_[slot]] != word) slot = (slot + 1) % slots;
  return slot;
}

uint16_t* WordTable::encode(std::string_view text, uint16_t* out) const {
  while (!text.empty()) {
    const Word word = Word::first_of(text);
    if (const uint16_t code = codes_[slot_of(word)]) {
      *out++ = code;
    } else {
      for (const char byte : text.substr(0, word.size)) *out++ = static_cast<uint8_t>(byte);
    }
    text.remove_prefix(word.size);
  }
  return out;
}

std::unique_ptr<CompressedBatch> WordTable::compress(const ColumnData& plain) const {
  auto batch = std::make_unique<Words>();
  for_each_value<StringRef>(plain,
                            [&](const StringRef& text) { batch->text_bytes += text.size(); });
  const auto room = allocate<uint16_t>(batch->text_bytes);
  uint16_t* end = room.get();
  std::vector<uint8_t> sizes;
  std::vector<uint8_t> lengths;
  for (size_t row = 0; row < plain.size; ++row) {
    const std::string_view text = plain.is_null(row) ? "" : plain.slots<StringRef>()[row].view();
    const uint16_t* start = std::exchange(end, encode(text, end));
    Counts::append(text.size(), sizes);
    Counts::append(end - start, lengths);
  }
  const std::span<const uint16_t> codes(room.get(), end);
  batch->type = plain.type;
  batch->rows = plain.size;
  batch->code_count = codes.size();
  batch->count_bytes = sizes.size() + lengths.size();
  batch->words = words_;
  batch->codes = copy_of<uint16_t>(codes);
  batch->sizes = copy_of<uint8_t>(sizes);
  batch->lengths = copy_of<uint8_t>(lengths);
  if (plain.nulls) batch->nulls = copy_of<uint8_t>({plain.nulls, plain.size});
  return batch;
}

}  // namespace graft::cache
