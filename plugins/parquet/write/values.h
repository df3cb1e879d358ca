#pragma once

#include <parquet/statistics.h>

#include <memory>

#include "graft/algebra/data/column.h"
#include "graft/plugins/parquet/byte_buffer.h"

namespace graft::parquet_source {

inline bool is_int32_decimal(DataType type) {
  return type.is(TypeId::decimal) && type.precision() <= 9;
}

// Encodes the values of one leaf column, page after page: as dictionary codes while they repeat
// enough, and then plainly.
class ValueEncoder {
 public:
  static std::unique_ptr<ValueEncoder> of(DataType type);
  virtual ~ValueEncoder() = default;

  // The values hold no NULL. Returns false, having added none, if the dictionary has no room for
  // them: end the page, call stop_coding(), and add them again.
  virtual bool add(const Column& values) = 0;
  virtual void stop_coding() = 0;
  // Of the page.
  virtual size_t buffered_bytes() const = 0;

  struct Page {
    bool is_coded;
    parquet::EncodedStatistics extremes;
  };
  virtual Page end_page(ByteBuffer& out) = 0;

  struct Chunk {
    ByteBuffer dictionary;
    size_t dictionary_size;
    parquet::EncodedStatistics extremes;
  };
  virtual Chunk end_chunk() = 0;
};

}  // namespace graft::parquet_source
