#include "graft/runtime/loops/input_form.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace graft {
namespace {

// The slot of a NULL row may hold anything.
std::optional<Bounds> bounds_of_reads(const ColumnData& column) {
  if (column.encoding == Encoding::packed) return Bounds{column.base, column.base};
  return column.nulls ? std::nullopt : column.bounds;
}

int magnitude_bits(int64_t value) {
  return std::bit_width(static_cast<uint64_t>(value < 0 ? ~value : value));
}

}  // namespace

InputForm InputForm::of(const ColumnData& column) {
  const bool has_codes =
      column.encoding == Encoding::dictionary || column.encoding == Encoding::packed;
  InputForm form{column.encoding, has_codes ? column.code_size : uint8_t{0},
                 column.nulls != nullptr};
  const Storage storage = column.type.storage();
  const auto bounds = bounds_of_reads(column);
  if (!bounds || storage > Storage::i64) return form;

  // In whole bytes, so that similar columns share their code.
  const int needed = std::max({magnitude_bits(bounds->min), magnitude_bits(bounds->max), 1});
  const auto bytes = static_cast<size_t>(needed + 7) / 8;
  if (bytes < slot_size(storage)) {
    form.bits = static_cast<uint8_t>(bytes * 8);
    form.negative = bounds->min < 0;
  }
  return form;
}

InputForm InputForm::widened(const InputForm& other) const {
  InputForm both{.nullable = nullable || other.nullable};
  if (encoding != other.encoding || code_size != other.code_size) return both;
  both.encoding = encoding;
  both.code_size = code_size;
  if (bits != 0 && other.bits != 0) {
    both.bits = std::max(bits, other.bits);
    both.negative = negative || other.negative;
  }
  return both;
}

}  // namespace graft
