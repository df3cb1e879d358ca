#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/source.h"

namespace graft {

// Makes batches of rows, for a source that has them one at a time:
//
//   while (cursor.next() && rows.add(cursor.id(), cursor.name())) {}
//
// A cell is a bool, a number, text, a Value, an optional of one of these, or std::nullopt. A date,
// timestamp or interval may be given as the integer that stores it. One that does not suit its
// column is an error.
class RowWriter {
 public:
  // A row has a cell for each of `cells`. The batches get those at the positions `kept`.
  RowWriter(Schema cells, Ordinals kept, Scanner::Emit emit);

  // Adds a row. Returns false once no more are wanted.
  template <class... Cells>
  bool add(const Cells&... cells) {
    (put(cells), ...);
    return end_row();
  }

  // The same, a cell at a time.
  template <class Cell>
  void put(const Cell& cell) {
    if constexpr (std::same_as<Cell, bool>) {
      put_value(cell);
    } else if constexpr (std::integral<Cell>) {
      put_integer(cell);
    } else if constexpr (std::floating_point<Cell>) {
      put_real(cell);
    } else if constexpr (std::convertible_to<Cell, std::string_view>) {
      put_text(cell);
    } else if constexpr (std::same_as<Cell, Value>) {
      put_value(cell);
    } else if constexpr (std::same_as<Cell, std::nullopt_t>) {
      put_value({});
    } else {
      cell ? put(*cell) : put(std::nullopt);
    }
  }
  bool end_row();

  // Sends the rows that are still held. Whoever made the writer calls it at the end.
  void finish();

 private:
  void put_integer(Int128 number);
  void put_real(double number);
  void put_text(std::string_view text);
  void put_value(const Value& value);

  DataType next_type() const;
  // Moves on to the next cell. Null if this one is not kept.
  ColumnBuilder* take_cell(bool suits, std::string_view what);
  void flush();

  Schema cells_;
  Ordinals kept_;
  Scanner::Emit emit_;
  std::vector<std::optional<ColumnBuilder>> builders_;  // for each of `cells_`
  size_t next_cell_ = 0;
  size_t rows_ = 0;
  size_t batch_size_ = 64;  // grows, so that a query that needs few rows gets them soon
  bool wanted_ = true;
};

}  // namespace graft
