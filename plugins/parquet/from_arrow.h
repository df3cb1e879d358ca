#pragma once

#include <arrow/type_fwd.h>

#include "graft/algebra/data/column.h"

namespace graft::parquet_source {

// Spark's type for an Arrow type that holds no other; false if there is none.
DataType scalar_type(const arrow::DataType& type);

// Converts Arrow arrays, one after another, that hold a column of one type. Numbers are copied and
// get bounds; strings point into Arrow's buffers.
class ColumnConverter {
 public:
  explicit ColumnConverter(DataType type) : type_(type) {}
  Column operator()(const arrow::Array& array);

 private:
  Column from_dictionary(const arrow::DictionaryArray& array);

  DataType type_;
  // Arrays that share a dictionary become columns that share one.
  std::shared_ptr<arrow::ArrayData> arrow_dictionary_;
  Column dictionary_;
};

}  // namespace graft::parquet_source
