#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/runtime/rows/hash.h"

namespace graft {

// How some columns lie side by side in part of a row: the numbers and the null flags, padded with
// zeros to whole words, and then a StringRef for each string and each nested value.
class RowFormat {
 public:
  // Keys that SQL calls equal are written alike; a payload comes back exactly as it went in.
  enum class Use : uint8_t { group_key, join_key, payload };

  // A field that is not nullable has no flag, and a NULL there is an internal error. Only in a join
  // key is it written, as zero: the join leaves such rows out.
  RowFormat(const Schema& fields, Use use);

  // A multiple of 8.
  size_t size() const { return size_; }
  size_t field_count() const { return fields_.size(); }
  bool has_strings() const { return size_ != strings_offset_; }
  bool is_one_word() const { return size_ == 8; }

  // Writes rows[i] at `out + i * size()`. Strings still point into the columns, or into `scratch`.
  void write(std::span<const Column> columns, Selection rows, std::byte* out, Arena& scratch) const;
  // Copies a written row, whose long strings stay where they are.
  void copy(const std::byte* row, std::byte* destination) const {
    copy_words(row, destination, size_);
  }
  // Copies a written row to where it will stay, and its long strings into `arena`.
  void keep(const std::byte* row, std::byte* destination, Arena& arena) const {
    copy_words(row, destination, strings_offset_);
    for (size_t at = strings_offset_; at < size_; at += sizeof(StringRef)) {
      const auto text = load<StringRef>(row + at);
      store(destination + at, text.is_inline() ? text : arena.copy(text.view()));
    }
  }
  // One field of some rows. `strings` keeps their arenas alive.
  Column read(size_t field, States rows, const Owner& strings) const;

  // Of `count` rows as write() left them.
  void hash(const std::byte* rows, size_t count, uint64_t* hashes) const;
  bool equal(const std::byte* a, const std::byte* b) const {
    for (size_t at = 0; at < strings_offset_; at += 8) {
      if (load<uint64_t>(a + at) != load<uint64_t>(b + at)) return false;
    }
    for (size_t at = strings_offset_; at < size_; at += sizeof(StringRef)) {
      if (load<StringRef>(a + at) != load<StringRef>(b + at)) return false;
    }
    return true;
  }
  // Calls `use(equal)`, with a comparison that has no loop or branch if the rows are short.
  template <class User>
  decltype(auto) with_equality(User&& use) const {
    if (is_one_word()) return use(equal_as<uint64_t>);
    if (size_ == 16 && !has_strings()) return use(equal_as<UInt128>);
    return use([this](const std::byte* a, const std::byte* b) { return equal(a, b); });
  }

 private:
  struct Place {
    DataType type;
    bool nullable;
    size_t size = 0;
    size_t offset = 0;
    size_t flag_offset = 0;
  };

  template <class T>
  static constexpr auto equal_as =
      [](const std::byte* a, const std::byte* b) { return load<T>(a) == load<T>(b); };

  static void copy_words(const std::byte* from, std::byte* to, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 8) {
      store(to + at, load<uint64_t>(from + at));
      // Keeps the compiler from turning these few words into a call of memcpy.
      asm("");
    }
  }

  void write_scalars(const Place& place, const ColumnData& column, Selection rows,
                     std::byte* out) const;
  void write_nested(const Place& place, const ColumnData& column, Selection rows, std::byte* out,
                    Arena& scratch) const;
  void write_nulls(const Place& place, const ColumnData& column, Selection rows,
                   std::byte* out) const;

  Use use_;
  std::vector<Place> fields_;
  size_t strings_offset_ = 0;
  size_t size_ = 0;
};

// One batch of rows in a RowFormat, in a buffer that is used again for the next.
class RowBatch {
 public:
  explicit RowBatch(const RowFormat& format) : format_(format) {}

  // The columns must stay alive for as long as the rows are read.
  void write(std::span<const Column> columns, Selection rows);
  void hash();

  size_t size() const { return size_; }
  const std::byte* data() const { return bytes_.get(); }
  const std::byte* operator[](size_t i) const { return data() + i * format_.size(); }
  const uint64_t* hashes() const { return hashes_.get(); }

 private:
  const RowFormat& format_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  std::shared_ptr<std::byte[]> bytes_;
  std::shared_ptr<uint64_t[]> hashes_;
  Arena nested_;
};

}  // namespace graft
