// Arrow decodes the rarer encodings.

#include "graft/plugins/parquet/read/transcoding.h"

#include <parquet/encoding.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "graft/plugins/parquet/byte_buffer.h"

namespace graft::parquet_source {
namespace {

template <class Physical>
void decode(parquet::Decoder& decoder, size_t count, size_t length, ByteBuffer& out) {
  using T = Physical::c_type;
  auto& typed = dynamic_cast<parquet::TypedDecoder<Physical>&>(decoder);
  std::array<T, 1024> values;
  while (count > 0) {
    const auto step = static_cast<int>(std::min(count, values.size()));
    if (typed.Decode(values.data(), step) != step) {
      throw std::range_error("a page has too few values");
    }
    count -= step;
    if constexpr (std::is_class_v<T>) {
      for (const T& value : std::span(values).first(step)) {
        if constexpr (std::same_as<T, parquet::ByteArray>) {
          out.append_raw(value.len);
          length = value.len;
        }
        out.append({reinterpret_cast<const char*>(value.ptr), length});
      }
    } else {
      out.append({reinterpret_cast<const char*>(values.data()), step * sizeof(T)});
    }
  }
}

}  // namespace

PageBytes as_plain(PageBytes values, size_t count, parquet::Encoding::type encoding,
                   const parquet::ColumnDescriptor& leaf) {
  using Physical = parquet::Type;
  const Physical::type physical = leaf.physical_type();
  if (count == 0 || (encoding == parquet::Encoding::PLAIN && physical != Physical::BOOLEAN)) {
    return values;
  }
  const auto decoder = parquet::MakeDecoder(physical, encoding, &leaf);
  decoder->SetData(static_cast<int>(count), reinterpret_cast<const uint8_t*>(values.bytes.data()),
                   static_cast<int>(values.bytes.size()));
  const auto decode_all = physical == Physical::BOOLEAN      ? decode<parquet::BooleanType>
                          : physical == Physical::INT32      ? decode<parquet::Int32Type>
                          : physical == Physical::INT64      ? decode<parquet::Int64Type>
                          : physical == Physical::FLOAT      ? decode<parquet::FloatType>
                          : physical == Physical::DOUBLE     ? decode<parquet::DoubleType>
                          : physical == Physical::BYTE_ARRAY ? decode<parquet::ByteArrayType>
                                                             : decode<parquet::FLBAType>;
  ByteBuffer plain;
  decode_all(*decoder, count, leaf.type_length(), plain);
  return {plain.view(), plain.owner()};
}

}  // namespace graft::parquet_source
