// Columns as Arrow arrays, which share the slots wherever the layouts agree.

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/files/text_encoding.h"
#include "graft/session/arrow/bitmaps.h"
#include "graft/session/arrow/export.h"
#include "graft/trees/error.h"

namespace graft::c_data {
namespace {

struct ArrayState {
  absl::InlinedVector<const void*, 3> buffers;
  absl::InlinedVector<Owner, 3> owners;
  Children<ArrowArray> children;

  template <class T>
  T* add_buffer(size_t count) {
    auto memory = allocate<T>(count);
    T* const start = memory.get();
    share(start, std::move(memory));
    return start;
  }
  void share(const void* buffer, Owner owner) {
    buffers.push_back(buffer);
    owners.push_back(std::move(owner));
  }
  void add_bitmap(const uint8_t* bytes, size_t count, bool invert) {
    pack_bits(bytes, count, invert, add_buffer<uint8_t>((count + 7) / 8));
  }
};

Owned<ArrowArray> finish(std::unique_ptr<ArrayState> state, size_t size, size_t null_count) {
  ArrowArray array{.length = static_cast<int64_t>(size),
                   .null_count = static_cast<int64_t>(null_count),
                   .n_buffers = std::ssize(state->buffers),
                   .buffers = state->buffers.data(),
                   .release = release_state<ArrayState>};
  state->children.attach_to(array);
  array.private_data = state.release();
  return Owned(&array);
}

// Under a NULL struct a field's slot may hold anything, which Arrow allows only in a NULL slot.
Column with_nulls_of(const ColumnData& parent, const Column& field) {
  if (!parent.nulls) return field;
  const Column plain = flatten(field);
  auto result = std::make_shared<ColumnData>(*plain);
  uint8_t* nulls = result->allocate_nulls();
  for (size_t row = 0; row < parent.size; ++row)
    nulls[row] = parent.nulls[row] | plain->is_null(row);
  return result;
}

class ColumnExporter {
 public:
  ColumnExporter(std::string_view name, const ArrowOptions& options)
      : name_(name), options_(options) {}

  Owned<ArrowArray> array_of(const Column& encoded) const {
    auto state = std::make_unique<ArrayState>();
    const size_t size = encoded->size;
    if (encoded->type.is(TypeId::null)) return finish(std::move(state), size, size);

    const Column column = flatten(encoded);
    const uint8_t* nulls = column->nulls;
    const size_t null_count =
        nulls ? std::reduce(nulls, nulls + size, uint32_t{0}, std::plus<uint32_t>()) : 0;
    if (null_count == 0) {
      state->buffers.push_back(nullptr);
    } else {
      state->add_bitmap(nulls, size, /*invert=*/true);
    }
    add_values(column, *state);
    return finish(std::move(state), size, null_count);
  }

 private:
  void add_values(const Column& column, ArrayState& out) const {
    const DataType type = column->type;
    if (type.is(TypeId::boolean)) {
      out.add_bitmap(column->slots<uint8_t>(), column->size, /*invert=*/false);
    } else if (type.is(TypeId::decimal) && type.storage() == Storage::i64) {
      std::copy_n(column->slots<int64_t>(), column->size, out.add_buffer<Int128>(column->size));
    } else if (is_calendar_interval(type)) {
      add_intervals(*column, out);
    } else if (type.storage() == Storage::string) {
      options_.large_strings ? add_strings<int64_t>(*column, out)
                             : add_strings<int32_t>(*column, out);
    } else if (type.storage() == Storage::list) {
      add_lists(*column, out);
    } else if (type.storage() == Storage::record) {
      for (const Column& field : column->children) {
        out.children.add(array_of(with_nulls_of(*column, field)));
      }
    } else {
      out.share(column->data, column);
    }
  }

  // A NULL row gets no room.
  template <class Offset>
  const Offset* add_offsets(const ColumnData& column, ArrayState& out, auto size_of) const {
    const size_t size = column.size;
    const uint8_t* nulls = column.nulls;
    Offset* offsets = out.add_buffer<Offset>(size + 1);
    int64_t total = offsets[0] = 0;
    for (size_t row = 0; row < size; ++row) {
      total += size_of(row) * (nulls ? 1 - nulls[row] : 1);
      offsets[row + 1] = static_cast<Offset>(total);
    }
    if (total <= std::numeric_limits<Offset>::max()) return offsets;
    throw failure(batch_too_large, "a value too large for Arrow's 32-bit offsets");
  }

  template <class Offset>
  void add_strings(const ColumnData& column, ArrayState& out) const {
    const size_t size = column.size;
    const auto* strings = column.slots<StringRef>();
    const auto* offsets =
        add_offsets<Offset>(column, out, [=](size_t row) { return strings[row].size(); });
    const size_t total = offsets[size];
    char* bytes = out.add_buffer<char>(total);
    bool starts_mid_character = false;
    for (size_t row = 0; row < size; ++row) {
      const StringRef& text = strings[row];
      const size_t length = offsets[row + 1] - offsets[row];
      if (text.is_inline()) {
        // The next string, or the allocation's padding, takes the surplus.
        std::memcpy(bytes + offsets[row], text.data(), StringRef::max_inline);
      } else {
        std::memcpy(bytes + offsets[row], text.data(), length);
      }
      starts_mid_character |= (length != 0) & ((text.head() >> 32 & 0xC0) == 0x80);
    }
    // Readers of Arrow rely on this without checking.
    if (column.type.is(TypeId::string) &&
        (starts_mid_character || valid_utf8_prefix({bytes, total}) != total)) {
      throw failure("INVALID_UTF8_STRING",
                    "a string that is not UTF-8, which Arrow forbids. Cast it to BINARY");
    }
  }

  void add_intervals(const ColumnData& column, ArrayState& out) const {
    // Arrow's has the same layout, with nanoseconds.
    auto* intervals = out.add_buffer<CalendarInterval>(column.size);
    for (size_t row = 0; row < column.size; ++row) {
      CalendarInterval& interval = intervals[row] = {};
      if (column.is_null(row)) continue;
      interval = CalendarInterval::from_bytes(column.slots<StringRef>()[row].view());
      if (__builtin_mul_overflow(interval.micros, 1000, &interval.micros)) {
        throw failure("ARITHMETIC_OVERFLOW", "an interval too long for Arrow's nanoseconds");
      }
    }
  }

  void add_lists(const ColumnData& column, ArrayState& out) const {
    const auto* ranges = column.slots<ListRange>();
    const auto* offsets =
        add_offsets<int32_t>(column, out, [=](size_t row) { return ranges[row].size; });
    const size_t total = offsets[column.size];

    // Arrow's elements lie one after another. Graft's mostly do.
    const size_t first = std::upper_bound(offsets, offsets + column.size, 0) - offsets;
    const size_t start = total == 0 ? 0 : ranges[first - 1].offset;
    bool in_order = true;
    for (size_t row = 0; row < column.size; ++row) {
      in_order &= (offsets[row] == offsets[row + 1]) | (ranges[row].offset == start + offsets[row]);
    }
    const Column& elements = column.children[0];
    if (in_order) return out.children.add(array_of(slice(elements, start, total)));

    const auto used = allocate<uint32_t>(total);
    for (size_t row = 0; row < column.size; ++row) {
      std::iota(used.get() + offsets[row], used.get() + offsets[row + 1], ranges[row].offset);
    }
    out.children.add(array_of(flatten(elements, {used.get(), total})));
  }

  Error failure(const char* error_class, std::string_view what) const {
    return {error_class, fmt::format("The column `{}` has {}.", name_, what)};
  }

  std::string_view name_;
  const ArrowOptions& options_;
};

}  // namespace

Owned<ArrowArray> export_batch(const Schema& schema, const Batch& batch,
                               const ArrowOptions& options) {
  auto state = std::make_unique<ArrayState>();
  state->buffers.push_back(nullptr);
  for (size_t i = 0; i < schema.size(); ++i) {
    state->children.add(ColumnExporter(schema[i].name, options).array_of(batch.columns[i]));
  }
  return finish(std::move(state), batch.size, 0);
}

}  // namespace graft::c_data
