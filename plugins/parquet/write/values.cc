#include "graft/plugins/parquet/write/values.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "graft/plugins/parquet/runs.h"
#include "graft/plugins/parquet/write/extremes.h"

namespace graft::parquet_source {
namespace {

constexpr size_t max_dictionary_size = 1 << 14;
constexpr size_t max_dictionary_bytes = 1 << 20;
// A column that outgrew its dictionary is tried again after this many row groups.
constexpr int chunks_until_retry = 8;
constexpr uint16_t no_code = UINT16_MAX;

template <class Stored, class Slot>
void append_plain(std::span<const Slot> slots, ByteBuffer& out) {
  if constexpr (std::same_as<Slot, StringRef>) {
    size_t bytes = 0;
    for (const StringRef& text : slots) bytes += sizeof(uint32_t) + text.size();
    char* next = out.extend(bytes);
    for (const StringRef& text : slots) {
      // An inline string is laid out as Parquet's are: its length, then its bytes.
      std::memcpy(next, &text, sizeof text);
      if (!text.is_inline()) std::memcpy(next + sizeof(uint32_t), text.data(), text.size());
      next += sizeof(uint32_t) + text.size();
    }
  } else {
    char* __restrict next = out.extend(slots.size() * sizeof(Stored));
    for (size_t i = 0; i < slots.size(); ++i) {
      const auto stored = stored_as<Stored>(slots[i]);
      std::memcpy(next + i * sizeof stored, &stored, sizeof stored);
    }
  }
}

// Numbers the different values of a chunk.
template <class Slot>
class Dictionary {
 public:
  std::span<const Slot> values() const { return values_; }
  bool is_full() const {
    return values_.size() > max_dictionary_size || bytes_ > max_dictionary_bytes;
  }
  // Leaves only the first values, and no way to add more.
  void close(size_t size) {
    values_.resize(size);
    codes_ = {};
  }

  // Stops once it is full.
  void encode(const ColumnData& column, uint16_t* __restrict out) {
    const size_t size = column.size;
    if (column.encoding == Encoding::constant) {
      std::fill_n(out, size, code_of(slot_at<Slot>(column, 0)));
    } else if (prepare_translation(column)) {
      with_codes(column, [&, known = translation_.data()](const auto* codes) {
        for (size_t row = 0; row < size; ++row) {
          if (known[codes[row]] == no_code) [[unlikely]] {
            known[codes[row]] = code_of(slot_at<Slot>(column, row));
            if (is_full()) return;
          }
          out[row] = known[codes[row]];
        }
      });
    } else {
      if (codes_.empty()) codes_.reserve(std::min(size, batch_capacity));
      for (size_t row = 0; row < size && !is_full(); ++row) {
        out[row] = code_of(slot_at<Slot>(column, row));
      }
    }
  }

 private:
  // By their bits, so that -0.0 is not 0.0.
  static auto key_of(const Slot& slot) {
    if constexpr (std::same_as<Slot, StringRef>) {
      return slot;
    } else if constexpr (std::same_as<Slot, Int128>) {
      return std::bit_cast<std::array<uint64_t, 2>>(slot);
    } else if constexpr (RealSlot<Slot>) {
      return std::bit_cast<std::conditional_t<sizeof slot == 4, uint32_t, uint64_t>>(slot);
    } else {
      return slot;
    }
  }
  struct Hash {
    size_t operator()(const StringRef& text) const { return absl::HashOf(text.view()); }
    size_t operator()(const auto& key) const { return absl::HashOf(key); }
  };

  uint16_t code_of(Slot slot) {
    if (const auto found = codes_.find(key_of(slot)); found != codes_.end()) return found->second;
    bytes_ += sizeof slot;
    if constexpr (std::same_as<Slot, StringRef>) {
      slot = strings_.copy(slot.view());
      bytes_ += slot.size();
    }
    values_.push_back(slot);
    return codes_[key_of(slot)] = values_.size() - 1;
  }

  // Whether the column has codes few enough to be looked up once each.
  bool prepare_translation(const ColumnData& column) {
    if (column.encoding == Encoding::plain) return false;
    const size_t count = column.dictionary ? column.dictionary->size : 1ULL << 8 * column.code_size;
    if (count > 1 << 16) return false;
    if (source_ == column.dictionary && base_ == column.base && translation_.size() == count) {
      return true;
    }
    // Clearing the table must cost less than hashing would.
    if (count > 16 * column.size) return false;
    source_ = column.dictionary;
    base_ = column.base;
    translation_.assign(count, no_code);
    return true;
  }

  std::vector<Slot> values_;
  absl::flat_hash_map<decltype(key_of(Slot{})), uint16_t, Hash, std::equal_to<>> codes_;
  Arena strings_;
  size_t bytes_ = 0;

  // From the codes of columns with this dictionary or base.
  std::vector<uint16_t> translation_;
  Column source_;
  int64_t base_ = 0;
};

template <class Slot, class Stored>
class TypedEncoder final : public ValueEncoder {
  static constexpr bool is_boolean = std::same_as<Stored, bool>;

 public:
  bool add(const Column& values) override {
    if (is_coding_) return add_codes(*values);
    const Column plain = flatten(values);
    const std::span slots(plain->slots<Slot>(), plain->size);
    append_plain<Stored>(slots, page_);
    in_page_.add(slots);
    return true;
  }
  void stop_coding() override {
    is_coding_ = false;
    plain_chunks_ = chunks_until_retry;
  }
  size_t buffered_bytes() const override { return page_.size(); }

  Page end_page(ByteBuffer& out) override {
    const bool is_coded = is_coding_ && page_.size() > 0;
    if (is_coded) {
      end_coded_page(out);
    } else if constexpr (is_boolean) {
      const std::string_view flags = page_.view();
      char* bits = out.extend((flags.size() + 7) / 8);
      std::fill_n(bits, (flags.size() + 7) / 8, 0);
      for (size_t i = 0; i < flags.size(); ++i) bits[i / 8] |= flags[i] << i % 8;
    } else {
      out.append(page_.view());
    }
    page_.truncate(0);
    in_chunk_.add(in_page_);
    return {is_coded, std::exchange(in_page_, {}).encode()};
  }

  Chunk end_chunk() override {
    Chunk chunk{{}, dictionary_.values().size(), std::exchange(in_chunk_, {}).encode()};
    append_plain<Stored>(dictionary_.values(), chunk.dictionary);
    dictionary_ = {};
    is_coding_ = !is_boolean && (plain_chunks_ == 0 || --plain_chunks_ == 0);
    return chunk;
  }

 private:
  bool add_codes(const ColumnData& values) {
    const size_t known = dictionary_.values().size();
    const size_t bytes = values.size * sizeof(uint16_t);
    dictionary_.encode(values, reinterpret_cast<uint16_t*>(page_.extend(bytes)));
    const size_t added = dictionary_.values().size() - known;
    const bool hardly_repeats = added > 1000 && added > values.size * 9 / 10;
    if (!dictionary_.is_full() && !hardly_repeats) return true;
    dictionary_.close(known);
    page_.truncate(page_.size() - bytes);
    return false;
  }

  void end_coded_page(ByteBuffer& out) {
    const std::span codes(reinterpret_cast<const uint16_t*>(page_.view().data()),
                          page_.size() / sizeof(uint16_t));
    const std::span<const Slot> values = dictionary_.values();
    const int width = std::max<int>(std::bit_width(values.size() - 1), 1);
    out.append_raw(static_cast<uint8_t>(width));
    append_runs(codes, width, out);

    std::vector<uint8_t> flags(values.size());
    for (uint8_t* is_used = flags.data(); const uint16_t code : codes) is_used[code] = 1;
    std::vector<Slot> used(values.size());
    size_t count = 0;
    for (size_t code = 0; code < values.size(); count += flags[code++]) used[count] = values[code];
    in_page_.add(std::span(used).first(count));
  }

  bool is_coding_ = !is_boolean;
  int plain_chunks_ = 0;
  Dictionary<Slot> dictionary_;
  ByteBuffer page_;  // codes, or else plain values
  Extremes<Slot, Stored> in_page_;
  Extremes<Slot, Stored> in_chunk_;
};

}  // namespace

std::unique_ptr<ValueEncoder> ValueEncoder::of(DataType type) {
  if (type.is(TypeId::boolean)) return std::make_unique<TypedEncoder<int8_t, bool>>();
  if (is_int32_decimal(type)) return std::make_unique<TypedEncoder<int64_t, int32_t>>();
  return with_slot_type(type.storage(), []<class Slot>(Slot) -> std::unique_ptr<ValueEncoder> {
    using Stored = std::conditional_t<sizeof(Slot) < sizeof(int32_t), int32_t, Slot>;
    return std::make_unique<TypedEncoder<Slot, Stored>>();
  });
}

}  // namespace graft::parquet_source
