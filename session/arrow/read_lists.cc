// Where the elements of Arrow's lists lie.

#include <numeric>
#include <optional>

#include "graft/session/arrow/array_reader.h"

namespace graft::c_data {
namespace {

// The elements of one list, in its child array.
struct Span {
  int64_t begin = 0;
  int64_t end = 0;
};

void find_spans(const ArrayReader& reader, Span* spans) {
  const int64_t width = reader.field.width;
  if (reader.field.layout == Layout::fixed_lists) {
    return reader.fill(spans, [=](int64_t row) { return Span{row * width, (row + 1) * width}; });
  }
  const int64_t available = reader.array.children[0]->length;
  const void* offsets = reader.array.buffers[1];
  const void* sizes = reader.field.layout == Layout::list_views ? reader.array.buffers[2] : nullptr;
  const auto at = [=](const void* buffer, int64_t row) -> int64_t {
    return width == 4 ? load<int32_t>(buffer, row) : load<int64_t>(buffer, row);
  };
  reader.fill(spans, [&](int64_t row) {
    const int64_t begin = at(offsets, row);
    const Int128 end = sizes ? Int128{begin} + at(sizes, row) : at(offsets, row + 1);
    if (begin < 0 || end < begin || end > available) reader.fail("a list outside its elements");
    return Span{begin, static_cast<int64_t>(end)};
  });
}

ListElements scattered_elements(const ArrayReader& reader, ListRange* ranges) {
  const size_t size = reader.rows.size;
  const auto memory = allocate<Span>(size);
  const std::span<Span> spans(memory.get(), size);
  find_spans(reader, spans.data());

  Rows elements;
  bool in_order = true;
  for (const auto [begin, end] : spans) {
    if (elements.size == 0) elements.first = begin;
    in_order &= begin == end || begin == elements.first + static_cast<int64_t>(elements.size);
    *ranges++ = {static_cast<uint32_t>(elements.size), static_cast<uint32_t>(end - begin)};
    if ((elements.size += end - begin) > UINT32_MAX) {
      reader.fail("more than 4,294,967,295 elements in 4,096 rows",
                  "COLLECTION_SIZE_LIMIT_EXCEEDED");
    }
  }
  std::shared_ptr<int64_t[]> picks;
  if (!in_order) {
    picks = allocate<int64_t>(elements.size);
    elements = {0, elements.size, picks.get()};
    for (int64_t* next = picks.get(); const auto [begin, end] : spans) {
      std::iota(next, next + (end - begin), begin);
      next += end - begin;
    }
  }
  return {elements, std::move(picks)};
}

// The usual case, in loops that vectorize: valid offsets, and no elements under a NULL.
template <class Offset>
std::optional<Rows> consecutive_elements(const ArrayReader& reader, ListRange* __restrict ranges) {
  const void* offsets = reader.array.buffers[1];
  const int64_t first = reader.rows.first;
  const auto size = static_cast<int64_t>(reader.rows.size);
  const int64_t begin = load<Offset>(offsets, first);
  const int64_t end = load<Offset>(offsets, first + size);
  if (begin < 0 || end < begin || end > reader.array.children[0]->length ||
      end - begin > UINT32_MAX)
    return {};

  uint32_t faults = 0;
  for (int64_t i = 0; i < size; ++i) {
    const auto from = load<Offset>(offsets, first + i);
    const auto to = load<Offset>(offsets, first + i + 1);
    faults |= to < from;
    const auto start = static_cast<uint32_t>(from);
    ranges[i] = {start - static_cast<uint32_t>(begin), static_cast<uint32_t>(to) - start};
  }
  if (const uint8_t* nulls = reader.column.nulls) {
    for (int64_t i = 0; i < size; ++i) faults |= nulls[i] * ranges[i].size;
  }
  if (faults != 0) return {};
  return Rows{begin, static_cast<size_t>(end - begin)};
}

}  // namespace

ListElements read_list_ranges(const ArrayReader& reader) {
  auto* ranges = reader.column.allocate_data<ListRange>(reader.rows.size);
  if (reader.field.layout == Layout::lists && !reader.rows.picks && reader.rows.size > 0) {
    const auto rows = reader.field.width == 4 ? consecutive_elements<int32_t>(reader, ranges)
                                              : consecutive_elements<int64_t>(reader, ranges);
    if (rows) return {*rows};
  }
  return scattered_elements(reader, ranges);
}

}  // namespace graft::c_data
