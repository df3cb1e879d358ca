#include "graft/runtime/rows/key_encoding.h"

#include <algorithm>
#include <array>
#include <type_traits>

#include "graft/runtime/rows/slots.h"

namespace graft {
namespace {

// Each value starts with one of these. A shorter list sorts first, because `end` is the least.
enum Marker : char { end, null_first, present, null_last };

// In a string, a zero byte is followed by this. Two zeros end the string.
constexpr char escaped_zero = 1;

template <class T>
using Bits = std::conditional_t<std::same_as<T, float>, int32_t, int64_t>;

// Turns the bits of a floating-point number into an integer of the same order, and back.
template <std::signed_integral T>
T reorder_negatives(T bits) {
  return bits < 0 ? bits ^ std::numeric_limits<T>::max() : bits;
}

template <class T>
using Bytes = std::array<char, sizeof(T)>;
constexpr char sign_bit = static_cast<char>(0x80);

template <class T>
void encode_scalar(T value, bool normalize, std::string& out) {
  if constexpr (std::same_as<T, StringRef>) {
    std::string_view rest = value.view();
    for (size_t zero = 0; (zero = rest.find('\0')) != std::string_view::npos;) {
      out.append(rest.substr(0, zero + 1)).push_back(escaped_zero);
      rest.remove_prefix(zero + 1);
    }
    out.append(rest).append(2, '\0');
  } else if constexpr (std::floating_point<T>) {
    const auto bits = std::bit_cast<Bits<T>>(normalize ? normalized(value) : value);
    encode_scalar(reorder_negatives(bits), normalize, out);
  } else {
    static_assert(std::endian::native == std::endian::little);
    auto bytes = std::bit_cast<Bytes<T>>(value);
    std::ranges::reverse(bytes);
    bytes[0] ^= sign_bit;
    out.append(bytes.data(), bytes.size());
  }
}

template <class T>
T decode_number(std::string_view& in) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<T>(reorder_negatives(decode_number<Bits<T>>(in)));
  } else {
    Bytes<T> bytes{};
    in.remove_prefix(in.copy(bytes.data(), bytes.size()));
    bytes[0] ^= sign_bit;
    std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
  }
}

std::string decode_string(std::string_view& in) {
  std::string text;
  while (true) {
    const size_t zero = in.find('\0');
    const bool more = in[zero + 1] == escaped_zero;
    text.append(in.substr(0, zero + more));
    in.remove_prefix(zero + 2);
    if (!more) return text;
  }
}

// As a key, a map is the same in whatever order its entries come.
void encode_entries(const ColumnData& entries, ListRange range, std::string& out) {
  std::vector<std::string> encoded(range.size);
  for (size_t i = 0; i < range.size; ++i) encode_key(entries, range.offset + i, {}, encoded[i]);
  std::ranges::sort(encoded);
  for (const std::string& entry : encoded) out += entry;
  out.push_back(end);
}

// Recursion here follows the type, not the data.
void encode_value(const ColumnData& column, size_t row, bool normalize, std::string& out) {
  const KeyOptions inner{.normalize = normalize};
  if (column.type.storage() == Storage::record) {
    for (const Column& field : column.children) encode_key(*field, row, inner, out);
  } else if (normalize && column.type.is(TypeId::map)) {
    encode_entries(*column.children[0], column.slots<ListRange>()[row], out);
  } else if (column.type.storage() == Storage::list) {
    const ListRange range = column.slots<ListRange>()[row];
    for (size_t i = 0; i < range.size; ++i) {
      encode_key(*column.children[0], range.offset + i, inner, out);
    }
    out.push_back(end);
  } else {
    with_slot_type(column.type.storage(), [&]<class T>(T) {
      encode_scalar(with_slot_reader<T>(column, [row](auto slot_at) { return slot_at(row); }),
                    normalize, out);
    });
  }
}

}  // namespace

void encode_key(const ColumnData& column, size_t row, KeyOptions options, std::string& out) {
  if (column.is_null(row)) return out.push_back(options.nulls_first ? null_first : null_last);
  out.push_back(present);
  const size_t start = out.size();
  encode_value(column, row, options.normalize, out);
  if (options.ascending) return;
  for (char& byte : std::span(out).subspan(start)) byte = static_cast<char>(~byte);
}

void decode_key(std::string_view& bytes, ColumnBuilder& out) {
  const char marker = bytes.front();
  bytes.remove_prefix(1);
  if (marker != present) return out.append_null();
  const DataType type = out.type();
  if (type.storage() == Storage::record) {
    for (size_t i = 0; i < type.fields().size(); ++i) decode_key(bytes, out.child(i));
    out.close_row();
  } else if (type.storage() == Storage::list) {
    while (bytes.front() != end) decode_key(bytes, out.child(0));
    bytes.remove_prefix(1);
    out.close_row();
  } else {
    with_slot_type(type.storage(), [&]<class T>(T) {
      if constexpr (std::same_as<T, StringRef>) {
        out.append_string(decode_string(bytes));
      } else {
        const T value = decode_number<T>(bytes);
        out.append_slot(&value);
      }
    });
  }
}

}  // namespace graft
