#pragma once

// Seeded random Arrow arrays of every layout, and what their values are in SQL.

#include <arrow/type_fwd.h>

#include <memory>
#include <random>
#include <vector>

#include "graft/algebra/data/value.h"

namespace graft::test {

// An Arrow type, and the SQL type that it should be read as.
struct TypePair {
  std::shared_ptr<arrow::DataType> arrow;
  DataType sql;
};

class RandomArrays {
 public:
  explicit RandomArrays(uint64_t seed) : bits_(seed) {}

  int64_t below(int64_t limit) { return static_cast<int64_t>(bits_() % limit); }
  TypePair type(int depth);
  // A slice of a longer array, as are its children.
  std::shared_ptr<arrow::Array> array(const std::shared_ptr<arrow::DataType>& type, int64_t size,
                                      bool nullable = true);

 private:
  TypePair scalar_type();
  std::shared_ptr<arrow::ArrayData> data(const std::shared_ptr<arrow::DataType>& type,
                                         int64_t size);
  std::string values(const arrow::DataType& type, int64_t size);
  std::vector<int64_t> offsets(int64_t count, int64_t longest);

  std::mt19937_64 bits_;
};

// By way of Arrow's own scalars.
Value sql_value(const arrow::Scalar& scalar, DataType type);

}  // namespace graft::test
