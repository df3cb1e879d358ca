#include "graft/plugins/parquet/read/plain_values.h"

#include <parquet/schema.h>

#include <stdexcept>
#include <utility>

#include "graft/plugins/parquet/byte_buffer.h"

namespace graft::parquet_source {
namespace {

using Physical = parquet::Type;

[[noreturn]] void too_few() { throw std::range_error("a page has too few values"); }

template <class T>
OpenColumn numbers(DataType type, const char* bytes, Selection chosen, const Owner& owner) {
  auto column = new_column(type, chosen.size);
  if (!chosen.rows && reinterpret_cast<uintptr_t>(bytes) % alignof(T) == 0) {
    column->data = bytes;
    column->owners.push_back(owner);
    return column;
  }
  T* __restrict out = column->allocate_data<T>(chosen.size);
  if (!chosen.rows) {
    std::memcpy(out, bytes, chosen.size * sizeof(T));
  } else {
    for (size_t i = 0; i < chosen.size; ++i) out[i] = load<T>(bytes + chosen.rows[i] * sizeof(T));
  }
  return column;
}

[[gnu::always_inline]] inline std::string_view pass_string(std::string_view& rest) {
  const size_t end = sizeof(uint32_t) + load<uint32_t>(rest.data());
  if (end > rest.size()) too_few();
  const std::string_view text(rest.data() + sizeof(uint32_t), end - sizeof(uint32_t));
  rest.remove_prefix(end);
  return text;
}

}  // namespace

PlainValues::PlainValues(const Binding& leaf, std::string_view bytes, Owner owner)
    : leaf_(&leaf), rest_(bytes), owner_(std::move(owner)) {
  const parquet::ColumnDescriptor& descriptor = *leaf.stored->descriptor;
  if (descriptor.physical_type() == Physical::FIXED_LEN_BYTE_ARRAY) {
    width_ = descriptor.type_length();
  } else if (descriptor.physical_type() != Physical::BYTE_ARRAY) {
    width_ = parquet::GetTypeByteSize(descriptor.physical_type());
  }
}

std::string_view PlainValues::pass_fixed(size_t count) {
  if (count * width_ > rest_.size()) too_few();
  return std::exchange(rest_, rest_.substr(count * width_));
}

void PlainValues::skip(size_t count) {
  if (width_ != 0) return void(pass_fixed(count));
  for (size_t i = 0; i < count; ++i) pass_string(rest_);
}

OpenColumn PlainValues::read(size_t count, Selection chosen) {
  return convert(read_stored(count, chosen), *leaf_);
}

OpenColumn PlainValues::read_stored(size_t count, Selection chosen) {
  switch (leaf_->stored->descriptor->physical_type()) {
    case Physical::BOOLEAN:
      return numbers<int8_t>(TypeId::boolean, pass_fixed(count).data(), chosen, owner_);
    case Physical::INT32:
      return numbers<int32_t>(TypeId::integer, pass_fixed(count).data(), chosen, owner_);
    case Physical::INT64:
      return numbers<int64_t>(TypeId::bigint, pass_fixed(count).data(), chosen, owner_);
    case Physical::FLOAT:
      return numbers<float>(TypeId::float32, pass_fixed(count).data(), chosen, owner_);
    case Physical::DOUBLE:
      return numbers<double>(TypeId::float64, pass_fixed(count).data(), chosen, owner_);
    default:
      return read_strings(count, chosen);
  }
}

OpenColumn PlainValues::read_strings(size_t count, Selection chosen) {
  auto column = new_column(TypeId::binary, chosen.size);
  auto* __restrict out = column->allocate_data<StringRef>(chosen.size);
  if (width_ != 0) {
    const char* bytes = pass_fixed(count).data();
    for (size_t i = 0; i < chosen.size; ++i) {
      out[i] = StringRef({bytes + chosen[i] * width_, width_});
    }
  } else {
    std::string_view rest = rest_;
    size_t next = 0;
    for (size_t i = 0; i < chosen.size; ++i, ++next) {
      for (; next < chosen[i]; ++next) pass_string(rest);
      out[i] = StringRef(pass_string(rest));
    }
    rest_ = rest;
    skip(count - next);
  }
  // A few strings are not worth keeping a page for.
  if (chosen.size * 8 > count) {
    column->owners.push_back(owner_);
    return column;
  }
  Arena arena;
  for (size_t i = 0; i < chosen.size; ++i) out[i] = arena.copy(out[i].view());
  column->share_strings(arena);
  return column;
}

}  // namespace graft::parquet_source
