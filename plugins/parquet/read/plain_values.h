#pragma once

#include <string_view>

#include "graft/algebra/data/column.h"
#include "graft/plugins/parquet/read/conversion.h"

namespace graft::parquet_source {

// The values of a page in the plain encoding, but with a byte for each boolean.
class PlainValues {
 public:
  PlainValues() = default;
  // `bytes` are padded.
  PlainValues(const Binding& leaf, std::string_view bytes, Owner owner);

  // Passes `count` values, and gives the chosen ones in the table's type, with bounds.
  OpenColumn read(size_t count, Selection chosen);
  void skip(size_t count);

 private:
  std::string_view pass_fixed(size_t count);
  OpenColumn read_stored(size_t count, Selection chosen);
  OpenColumn read_strings(size_t count, Selection chosen);

  const Binding* leaf_ = nullptr;
  size_t width_ = 0;  // or 0, for values that begin with their length
  std::string_view rest_;
  Owner owner_;
};

}  // namespace graft::parquet_source
