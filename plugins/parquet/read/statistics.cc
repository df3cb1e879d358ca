#include "graft/plugins/parquet/read/statistics.h"

#include <parquet/page_index.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "graft/plugins/parquet/byte_buffer.h"
#include "graft/plugins/parquet/read/plain_values.h"

namespace graft::parquet_source {
namespace {

bool is_leaf(const Binding& column) { return column.stored && column.stored->parts.empty(); }

// A cut string still bounds the values. may_match() allows for NaNs, which are left out; where one
// is not, the writer compared wrongly.
void set_extremes(const std::string& min, const std::string& max, const Binding& column,
                  ColumnRange& range) {
  const auto physical = column.stored->descriptor->physical_type();
  if (min.size() != max.size() && column.type.storage() != Storage::string) return;
  ByteBuffer plain;
  for (const std::string_view bytes : {std::string_view(min), std::string_view(max)}) {
    if (physical == parquet::Type::BYTE_ARRAY) {
      plain.append_raw(static_cast<uint32_t>(bytes.size()));
    } else if (physical == parquet::Type::FIXED_LEN_BYTE_ARRAY &&
               std::ssize(bytes) != column.stored->descriptor->type_length()) {
      return;
    }
    plain.append(bytes);
  }
  Column both;
  try {
    both = PlainValues(column, plain.view(), plain.owner()).read(2, Selection::all(2));
  } catch (const std::range_error&) {
    return;  // it is for the scan to refuse such a value, if it meets one
  }
  Value least = value_at(both, 0);
  Value greatest = value_at(both, 1);
  if (compare(least, greatest) > 0 || (column.type.is_floating() && std::isnan(greatest.real()))) {
    return;
  }
  range.min = std::move(least);
  range.max = std::move(greatest);
}

// The ranges of one column's pages, by their first rows.
using PageRanges = std::map<size_t, ColumnRange>;

PageRanges page_ranges(const RowGroup& group, const Binding& column) {
  const ColumnRange whole = range_in(*group.metadata, column);
  // Without trusted extremes for the chunk, the order of the pages' is in doubt too.
  if (!whole.min) return {{0, whole}};
  const auto chunk = group.metadata->ColumnChunk(column.stored->leaf);
  const auto offsets_at = chunk->GetOffsetIndexLocation();
  const auto values_at = chunk->GetColumnIndexLocation();
  if (!offsets_at || !values_at) return {{0, whole}};

  const parquet::ReaderProperties properties;
  std::string bytes = read_bytes(group.file, offsets_at->offset, offsets_at->length);
  const auto offsets = parquet::OffsetIndex::Make(bytes.data(), bytes.size(), properties);
  const auto& pages = offsets->page_locations();
  if (pages.size() < 2) return {{0, whole}};
  bytes = read_bytes(group.file, values_at->offset, values_at->length);
  const auto index = parquet::ColumnIndex::Make(*column.stored->descriptor, bytes.data(),
                                                bytes.size(), properties);

  PageRanges ranges;
  for (size_t page = 0; page < pages.size(); ++page) {
    const int64_t begin = pages[page].first_row_index;
    const int64_t end =
        page + 1 < pages.size() ? pages[page + 1].first_row_index : group.metadata->num_rows();
    if (pages[0].first_row_index != 0 || begin > end) {
      throw std::range_error("its page index is damaged");
    }
    ColumnRange range;
    if (index->has_null_counts()) {
      range.may_have_nulls = index->null_counts().at(page) != 0;
      range.may_have_values = index->null_counts().at(page) != end - begin;
    }
    if (!index->null_pages().at(page)) {
      set_extremes(index->encoded_min_values().at(page), index->encoded_max_values().at(page),
                   column, range);
    }
    ranges[begin] = std::move(range);
  }
  return ranges;
}

}  // namespace

ColumnRange range_in(const parquet::RowGroupMetaData& group, const Binding& column) {
  if (!column.stored) return {.may_have_values = false};
  if (!is_leaf(column)) return {};
  ColumnRange range{.may_have_nulls = column.stored->defined > 0};
  // Arrow withholds those of writers that are known to get them wrong.
  const auto statistics = group.ColumnChunk(column.stored->leaf)->statistics();
  if (!statistics) return range;
  if (statistics->HasNullCount() && range.may_have_nulls) {
    range.may_have_nulls = statistics->null_count() != 0;
    range.may_have_values = statistics->null_count() != group.num_rows();
  }
  if (statistics->HasMinMax()) {
    set_extremes(statistics->EncodeMin(), statistics->EncodeMax(), column, range);
  }
  return range;
}

std::vector<RowRange> rows_to_read(const RowGroup& group, std::span<const Binding> columns,
                                   const Exprs& filters, const RunningFilters* running) {
  const size_t rows = group.metadata->num_rows();
  std::map<uint32_t, PageRanges> known;
  std::vector<RowRange> kept;
  for (size_t begin = 0, end = rows; begin < rows; begin = std::exchange(end, rows)) {
    // A verdict holds until one of the pages that it rests on ends.
    const auto range_of = [&](uint32_t column) {
      PageRanges& ranges = known[column];
      if (ranges.empty()) ranges = page_ranges(group, columns[column]);
      const auto next = ranges.upper_bound(begin);
      if (next != ranges.end()) end = std::min(end, next->first);
      return std::prev(next)->second;
    };
    const auto may_pass = [&](const Expr& filter) { return may_match(filter, range_of); };
    if (!std::ranges::all_of(filters, may_pass)) continue;
    if (running && !running->may_match(range_of)) continue;
    if (kept.empty() || kept.back().end != begin) kept.push_back({begin, begin});
    kept.back().end = end;
  }
  return kept;
}

std::optional<size_t> distinct_in(const RowGroup& group, const Binding& column) {
  if (!is_leaf(column)) return std::nullopt;
  const auto chunk = group.metadata->ColumnChunk(column.stored->leaf);
  const auto is_coded = [](const parquet::PageEncodingStats& pages) {
    return pages.page_type == parquet::PageType::DICTIONARY_PAGE ||
           pages.encoding == parquet::Encoding::RLE_DICTIONARY ||
           pages.encoding == parquet::Encoding::PLAIN_DICTIONARY;
  };
  const auto& encodings = chunk->encoding_stats();
  if (encodings.empty() || !std::ranges::all_of(encodings, is_coded)) return std::nullopt;
  Pages pages(group, column.stored->leaf);
  pages.next();
  return pages.dictionary_size();
}

}  // namespace graft::parquet_source
