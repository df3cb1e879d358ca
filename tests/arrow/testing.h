#pragma once

#include <arrow/array.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>

#include "graft/tests/algebra/random_data.h"
#include "graft/tests/arrow/random_arrays.h"
#include "graft/tests/frames/testing.h"

namespace graft::test {

using ArrowBatches = arrow::RecordBatchVector;
using Rows = std::vector<Values>;

inline std::shared_ptr<arrow::Array> json_array(const std::shared_ptr<arrow::DataType>& type,
                                                const std::string& text) {
  return *arrow::json::ArrayFromJSONString(type, text);
}

// With the one column `c`.
inline std::shared_ptr<arrow::RecordBatch> batch_of(const std::shared_ptr<arrow::Array>& column) {
  return arrow::RecordBatch::Make(arrow::schema({arrow::field("c", column->type())}),
                                  column->length(), {column});
}

inline ArrowArrayStream stream_of(const ArrowBatches& batches) {
  ArrowArrayStream stream{};
  EXPECT_TRUE(
      arrow::ExportRecordBatchReader(*arrow::RecordBatchReader::Make(batches), &stream).ok());
  return stream;
}

inline DataFrame frame_of(Session& session, const ArrowBatches& batches) {
  ArrowArrayStream stream = stream_of(batches);
  return from_arrow(session, &stream);
}

inline std::shared_ptr<arrow::RecordBatchReader> reader_of(const auto& rows,
                                                           const ArrowOptions& options = {}) {
  ArrowArrayStream stream;
  to_arrow(rows, &stream, options);
  return *arrow::ImportRecordBatchReader(&stream);
}

inline ArrowBatches exported(const auto& rows, const ArrowOptions& options = {}) {
  ArrowBatches batches = *reader_of(rows, options)->ToRecordBatches();
  for (const auto& batch : batches) EXPECT_EQ(batch->ValidateFull().ToString(), "OK");
  return batches;
}

inline Rows rows_of(const ArrowBatches& batches, const Schema& schema) {
  Rows rows;
  for (const auto& batch : batches) {
    for (int64_t row = 0; row < batch->num_rows(); ++row) {
      Values& values = rows.emplace_back();
      for (int i = 0; i < batch->num_columns(); ++i) {
        values.push_back(sql_value(**batch->column(i)->GetScalar(row), schema[i].type));
      }
    }
  }
  return rows;
}

// "[CLASS] message" of the Error that `work` throws.
inline std::string error_of(absl::FunctionRef<void()> work) {
  try {
    work();
  } catch (const Error& error) {
    return "[" + error.error_class() + "] " + error.what();
  }
  return "no error";
}

}  // namespace graft::test
