#include "graft/algebra/interfaces/row_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "graft/trees/error.h"

namespace graft {
namespace {

Error bad_row(std::string_view what) {
  return {"INVALID_SOURCE_DATA", fmt::format("The source gave {}.", what)};
}

bool holds_integer(DataType type, Int128 number) {
  if (!type.is_integral() && !type.is_datetime() && !type.is_interval()) return false;
  const Int128 limit = Int128{1} << (8 * slot_size(type.storage()) - 1);
  return number >= -limit && number < limit;
}

}  // namespace

RowWriter::RowWriter(Schema cells, Ordinals kept, Scanner::Emit emit)
    : cells_(std::move(cells)), kept_(std::move(kept)), emit_(emit), builders_(cells_.size()) {
  for (const uint32_t cell : kept_) builders_[cell].emplace(cells_[cell].type);
}

DataType RowWriter::next_type() const {
  if (next_cell_ < cells_.size()) return cells_[next_cell_].type;
  throw bad_row(fmt::format("a row with more than its {} cells", cells_.size()));
}

ColumnBuilder* RowWriter::take_cell(bool suits, std::string_view what) {
  if (!suits)
    throw bad_row(fmt::format("{} for the column `{}`", what, to_string(cells_[next_cell_])));
  auto& builder = builders_[next_cell_++];
  return builder && wanted_ ? &*builder : nullptr;
}

void RowWriter::put_integer(Int128 number) {
  const DataType type = next_type();
  if (type.is_floating()) return put_real(static_cast<double>(number));
  const bool suits = holds_integer(type, number);
  // The narrower slots are the first bytes of this one.
  if (auto* column = take_cell(suits, suits ? "" : fmt::format("the integer {}", number))) {
    column->append_slot(&number);
  }
}

void RowWriter::put_real(double number) {
  const DataType type = next_type();
  if (auto* column = take_cell(type.is_floating(), "a floating-point number")) {
    column->append(Value::of_real(type, number));
  }
}

void RowWriter::put_text(std::string_view text) {
  if (auto* column = take_cell(next_type().storage() == Storage::string, "text")) {
    column->append_string(text);
  }
}

void RowWriter::put_value(const Value& value) {
  const bool suits = value.type() == next_type() || value.is_null();
  if (auto* column = take_cell(suits, suits ? "" : "a value of type " + to_string(value.type()))) {
    column->append(value);
  }
}

bool RowWriter::end_row() {
  if (next_cell_ != cells_.size()) {
    throw bad_row(fmt::format("a row with {} of its {} cells", next_cell_, cells_.size()));
  }
  next_cell_ = 0;
  if (wanted_ && ++rows_ == batch_size_) flush();
  return wanted_;
}

void RowWriter::finish() {
  if (next_cell_ != 0) throw bad_row("cells after its last row, with no call of end_row()");
  if (rows_ != 0) flush();
}

void RowWriter::flush() {
  std::vector<Column> columns;
  for (auto& builder : builders_) columns.push_back(builder ? builder->finish() : nullptr);
  Batch batch{.size = std::exchange(rows_, 0)};
  for (const uint32_t cell : kept_) batch.columns.push_back(columns[cell]);
  batch_size_ = std::min(4 * batch_size_, batch_capacity);
  wanted_ = emit_(batch);
}

}  // namespace graft
