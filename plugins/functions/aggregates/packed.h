#pragma once

// Aggregates whose state is values of any type, packed into bytes.

#include <cstring>
#include <string>
#include <string_view>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/plugins/functions/aggregates/state_bytes.h"

namespace graft::functions {

// Appends a row of a column in any encoding to `out`.
void pack_row(const ColumnData& column, size_t row, std::string& out);
// Takes one such row off the front of `bytes`.
void unpack_row(std::string_view& bytes, ColumnBuilder& out);

// The slot of such a row, which is a scalar and not NULL.
template <class T>
T packed_slot(std::string_view bytes) {
  if constexpr (std::is_same_v<T, StringRef>) {
    return StringRef(bytes.substr(1 + sizeof(uint32_t), packed_slot<uint32_t>(bytes)));
  } else {
    T slot;
    std::memcpy(&slot, bytes.data() + 1, sizeof slot);
    return slot;
  }
}

// As pack_row, but in place of what `buffer` holds, and with the same bytes for equal values.
std::string_view pack_key(const ColumnData& column, size_t row, std::string& buffer);

// These are the same in every process.
inline uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}
inline uint64_t hash_key(std::string_view key) { return std::hash<std::string_view>()(key); }

// A state is one StateBytes. Unless a subclass says otherwise, it holds the result, if any.
class PackedAccumulator : public Accumulator {
 public:
  explicit PackedAccumulator(DataType result) : result_(result) {}

  size_t state_size() const override { return sizeof(StateBytes); }
  void update_one(std::span<const Column> arguments, size_t rows, std::byte* state,
                  Arena& arena) const override;
  Column finish(States states) const override;
  void save(const std::byte* state, std::string& out) const override;
  void load(std::string_view saved, std::byte* state, Arena& arena) const override;

 protected:
  static StateBytes& bytes_at(std::byte* state) { return *reinterpret_cast<StateBytes*>(state); }
  DataType result() const { return result_; }

 private:
  DataType result_;
};

// A state holds something for each row, in order.
class ListAccumulator : public PackedAccumulator {
 public:
  using PackedAccumulator::PackedAccumulator;
  void merge(States into, States from, Arena& arena) const override;
};

}  // namespace graft::functions
