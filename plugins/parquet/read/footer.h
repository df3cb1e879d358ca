#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/type.h"
#include "graft/files/data_file.h"

namespace parquet {
class ColumnDescriptor;
class FileMetaData;
}  // namespace parquet

namespace graft::parquet_source {

// A column of a file, or a part of one. A map's one part is the struct of its entries.
struct StoredField {
  std::string name;
  DataType type;    // false if SQL has none for it, or for a part of it
  TypeId kind;      // known for a nested field even so
  int16_t defined;  // the least definition level at which it is not NULL
  std::vector<StoredField> parts{};

  // The rest is of leaves.
  int leaf = -1;
  const parquet::ColumnDescriptor* descriptor = nullptr;
  int64_t nanos_per_tick = 1000;  // of a time
  bool is_legacy = false;         // a time in Spark 2's calendar, which is Julian before 1582
};

struct Footer {
  explicit Footer(const DataFile& file);

  std::shared_ptr<const parquet::FileMetaData> metadata;
  std::vector<StoredField> columns;
  Schema schema;  // their types, with the file's notes on them
};

std::string read_bytes(const InputFile& file, int64_t offset, int64_t size);
// Turns any standard exception into an error that names the file.
void reading(std::string_view path, absl::FunctionRef<void()> work);

}  // namespace graft::parquet_source
