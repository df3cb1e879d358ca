// hash and xxhash64. Each value is hashed with the hash so far as its seed, and NULLs are skipped.

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "graft/algebra/data/slots.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/murmur3.h"

namespace graft::functions {
namespace {

uint32_t mix(std::string_view bytes, uint32_t seed) { return murmur3(bytes, seed); }
uint64_t mix(std::string_view bytes, uint64_t seed) {
  return XXH64(bytes.data(), bytes.size(), seed);
}

// The bytes are those of the value as Java holds it.
template <class Hash, class T>
Hash mix_slot(const T& value, Hash seed) {
  if constexpr (std::is_same_v<T, StringRef>) {
    return mix(value.view(), seed);
  } else if constexpr (std::is_same_v<T, Int128>) {
    // A BigInteger: big-endian, in the fewest bytes that keep the sign.
    std::array<char, sizeof value> bytes{};
    size_t first = bytes.size();
    for (Int128 rest = value; true; rest >>= 8) {
      bytes[--first] = static_cast<char>(rest);
      if (rest == static_cast<int8_t>(rest)) break;
    }
    return mix({&bytes[first], bytes.size() - first}, seed);
  } else {
    auto word = value + 0;  // widens to int, and drops the sign of -0.0
    if (std::is_floating_point_v<T> && std::isnan(word)) word = std::numeric_limits<T>::quiet_NaN();
    return mix({reinterpret_cast<const char*>(&word), sizeof word}, seed);
  }
}

template <class Hash>
Hash mix_row(const ColumnData& column, size_t row, Hash hash) {
  if (column.is_null(row)) return hash;
  if (column.type.is(TypeId::structure)) {
    for (const Column& field : column.children) hash = mix_row(*field, row, hash);
    return hash;
  }
  if (column.type.is(TypeId::array)) {
    const auto [offset, size] = column.slots<ListRange>()[row];
    for (size_t i = 0; i < size; ++i) hash = mix_row(*column.children[0], offset + i, hash);
    return hash;
  }
  return with_slot_type(column.type.storage(),
                        [&]<class T>(T) { return mix_slot(slot_at<T>(column, row), hash); });
}

template <class Hash>
void mix_column(const ColumnData& column, std::span<Hash> hashes) {
  if (column.type.is_nested()) {
    for (size_t row = 0; row < hashes.size(); ++row)
      hashes[row] = mix_row(column, row, hashes[row]);
    return;
  }
  with_slot_type(column.type.storage(), [&]<class T>(T) {
    for (size_t row = 0; row < hashes.size(); ++row) {
      if (!column.is_null(row)) hashes[row] = mix_slot(column.slots<T>()[row], hashes[row]);
    }
  });
}

template <class Hash>
void define_hash(Module& module, std::string_view name, DataType type) {
  const auto resolve = [type](const Arguments& arguments) {
    arguments.expect_count(1, Arguments::any_number);
    const std::vector<DataType> types = arguments.types();
    if (!std::ranges::all_of(types, &DataType::is_orderable)) arguments.reject_all("HASH_MAP_TYPE");
    return Signature{.parameters = types,
                     .result = type,
                     .strict = false,
                     .never_null = true,
                     .can_fail = false};
  };
  define_function(module, {name}, resolve, [type](const Binding&) {
    return column_kernel([type](std::span<const Column> columns, size_t rows) {
      auto result = new_column(type, rows);
      const std::span hashes(result->allocate_data<Hash>(rows), rows);
      std::ranges::fill(hashes, 42);
      for (const Column& column : columns) mix_column(*column, hashes);
      return result;
    });
  });
}

}  // namespace

void define_hashes(Module& module) {
  define_hash<uint32_t>(module, "hash", TypeId::integer);
  define_hash<uint64_t>(module, "xxhash64", TypeId::bigint);
}

}  // namespace graft::functions
