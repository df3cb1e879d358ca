#include "graft/plugins/parquet/read/page_values.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "graft/plugins/parquet/read/transcoding.h"

namespace graft::parquet_source {
namespace {

[[gnu::target_clones("avx2", "default")]] uint32_t greatest(const uint32_t* codes, size_t count) {
  uint32_t max = 0;
  for (size_t i = 0; i < count; ++i) max = std::max(max, codes[i]);
  return max;
}

template <class T, class Read>
void fill(ColumnData& column, const uint32_t* codes, Selection chosen, Read read) {
  T* __restrict out = column.allocate_data<T>(chosen.size);
  if (chosen.rows) {
#pragma GCC unroll 4
    for (size_t i = 0; i < chosen.size; ++i) out[i] = read(codes[chosen.rows[i]]);
  } else {
    for (size_t i = 0; i < chosen.size; ++i) out[i] = read(codes[i]);
  }
}

}  // namespace

void PageValues::start_page(PageBytes values, size_t count, parquet::Encoding::type encoding) {
  is_coded_ = encoding == parquet::Encoding::RLE_DICTIONARY ||
              encoding == parquet::Encoding::PLAIN_DICTIONARY;
  if (is_coded_) {
    page_ = std::move(values);
    const std::string_view bytes = page_.bytes;
    codes_ = bytes.empty() ? RunReader() : RunReader(bytes.substr(1), uint8_t(bytes[0]));
  } else {
    page_ = as_plain(std::move(values), count, encoding, *leaf_.stored->descriptor);
    plain_ = {leaf_, page_.bytes, page_.owner};
  }
}

OpenColumn PageValues::read(size_t count, Selection chosen) {
  if (!is_coded_) return plain_.read(count, chosen);
  if (!dictionary_) {
    const size_t size = pages_.dictionary_size();
    const auto [bytes, owner] = as_plain(pages_.dictionary_body(), size, parquet::Encoding::PLAIN,
                                         *leaf_.stored->descriptor);
    if (size > bytes.size()) throw std::range_error("a dictionary has too few values");
    dictionary_ = PlainValues(leaf_, bytes, owner).read(size, Selection::all(size));
  }
  uint32_t few[batch_capacity + 8];
  const auto many = count > batch_capacity ? allocate<uint32_t>(count) : nullptr;
  uint32_t* codes = many ? many.get() : few;
  if (chosen.rows && chosen.size < count / 4) {
    codes_.pick({chosen.rows, chosen.size}, codes, count);
    count = chosen.size;
    chosen = Selection::all(count);
  } else {
    codes_.read(codes, count);
  }
  if (greatest(codes, count) >= dictionary_->size) {
    throw std::range_error("a dictionary code is out of range");
  }

  auto column = new_column(leaf_.type, chosen.size);
  column->bounds = dictionary_->bounds;
  with_slot_type(leaf_.type.storage(), [&]<class T>(T) {
    if constexpr (std::same_as<T, StringRef>) {
      column->encoding = Encoding::dictionary;
      column->dictionary = dictionary_;
      column->code_size = dictionary_->size <= 1 << 8 ? 1 : dictionary_->size <= 1 << 16 ? 2 : 4;
      with_codes(*column, [&]<class Code>(const Code*) {
        fill<Code>(*column, codes, chosen, std::identity());
      });
    } else {
      fill<T>(*column, codes, chosen,
              [values = dictionary_->slots<T>()](uint32_t code) { return values[code]; });
    }
  });
  return column;
}

}  // namespace graft::parquet_source
