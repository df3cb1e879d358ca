#pragma once

// Aggregates whose state is values of any type, packed into bytes.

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

}  // namespace graft::functions
