#include "graft/plugins/functions/aggregates/packed.h"

#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {
namespace {

void pack_size(size_t size, std::string& out) {
  const auto narrow = static_cast<uint32_t>(size);
  out.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
}

std::string_view take_bytes(std::string_view& bytes, size_t count) {
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <class T>
T take_value(std::string_view& bytes, size_t size = sizeof(T)) {
  T value = 0;
  std::memcpy(&value, take_bytes(bytes, size).data(), size);
  return value;
}

// All NaNs are one value, and so are both zeros.
template <class Real>
void pack_real_key(Real x, std::string& out) {
  x = std::isnan(x) ? std::numeric_limits<Real>::quiet_NaN() : x + 0;
  out.append(reinterpret_cast<const char*>(&x), sizeof x);
}

template <bool AsKey>
void pack(const ColumnData& column, size_t row, std::string& out) {
  if (column.is_null(row)) return out.push_back(0);
  if (column.encoding == Encoding::dictionary) {
    return pack<AsKey>(*column.dictionary, column.code(row), out);
  }
  out.push_back(1);
  if (column.encoding == Encoding::constant) row = 0;
  const Storage storage = column.type.storage();
  if (column.encoding == Encoding::packed) {
    const int64_t value = column.base + column.code(row);
    out.append(reinterpret_cast<const char*>(&value), slot_size(storage));
  } else if (storage == Storage::string) {
    const std::string_view text = column.slots<StringRef>()[row].view();
    pack_size(text.size(), out);
    out.append(text);
  } else if (storage == Storage::list) {
    const auto [offset, size] = column.slots<ListRange>()[row];
    pack_size(size, out);
    for (size_t i = 0; i < size; ++i) pack<AsKey>(*column.children[0], offset + i, out);
  } else if (storage == Storage::record) {
    for (const Column& field : column.children) pack<AsKey>(*field, row, out);
  } else if (AsKey && column.type.is_floating()) {
    with_real(column.type, [&]<class T>(T) { pack_real_key(column.slots<T>()[row], out); });
  } else {
    out.append(column.slots<char>() + row * slot_size(storage), slot_size(storage));
  }
}

}  // namespace

void pack_row(const ColumnData& column, size_t row, std::string& out) {
  pack<false>(column, row, out);
}

std::string_view pack_key(const ColumnData& column, size_t row, std::string& buffer) {
  buffer.clear();
  pack<true>(column, row, buffer);
  return buffer;
}

void unpack_row(std::string_view& bytes, ColumnBuilder& out) {
  if (take_value<char>(bytes) == 0) return out.append_null();
  const Storage storage = out.type().storage();
  if (storage == Storage::string) {
    const auto size = take_value<uint32_t>(bytes);
    out.append_string(take_bytes(bytes, size));
  } else if (storage == Storage::list) {
    for (auto left = take_value<uint32_t>(bytes); left > 0; --left) unpack_row(bytes, out.child(0));
    out.close_row();
  } else if (storage == Storage::record) {
    for (size_t i = 0; i < out.type().fields().size(); ++i) unpack_row(bytes, out.child(i));
    out.close_row();
  } else {
    const auto slot = take_value<Int128>(bytes, slot_size(storage));
    out.append_slot(&slot);
  }
}

void PackedAccumulator::update_one(std::span<const Column> arguments, size_t rows, std::byte* state,
                                   Arena& arena) const {
  const std::vector<std::byte*> groups(rows, state);
  update(arguments, {groups}, arena);
}

Column PackedAccumulator::finish(States states) const {
  ColumnBuilder out(result_);
  for (size_t i = 0; i < states.size(); ++i) {
    if (std::string_view bytes = bytes_at(states[i]).view(); bytes.empty()) {
      out.append_null();
    } else {
      unpack_row(bytes, out);
    }
  }
  return out.finish();
}

void PackedAccumulator::save(const std::byte* state, std::string& out) const {
  reinterpret_cast<const StateBytes*>(state)->save(out);
}

void PackedAccumulator::load(std::string_view saved, std::byte* state, Arena& arena) const {
  bytes_at(state).load(saved, arena);
}

void ListAccumulator::merge(States into, States from, Arena& arena) const {
  for (size_t i = 0; i < into.size(); ++i) {
    const StateBytes& later = bytes_at(from[i]);
    if (later.is_set()) bytes_at(into[i]).append(later.view(), arena);
  }
}

}  // namespace graft::functions
