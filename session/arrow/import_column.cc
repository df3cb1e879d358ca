// The walk over an array's tree, and the layouts whose values lie in other arrays.

#include "graft/session/arrow/import_column.h"

#include <algorithm>
#include <ranges>

#include "graft/algebra/data/bounds.h"
#include "graft/algebra/data/narrowing.h"
#include "graft/session/arrow/array_reader.h"

namespace graft::c_data {
namespace {

using OpenColumn = std::shared_ptr<ColumnData>;

// Each scan converts a dictionary whole, for each partition. For a larger one, it is less work to
// look up the rows.
constexpr int64_t max_kept_dictionary = 1 << 14;

OpenColumn read_array(const ArrowField& field, const ArrowArray& array, const Owner& owner,
                      DataType type, Rows rows);

OpenColumn read_child(const ArrayReader& parent, size_t index, DataType type, Rows rows) {
  return read_array(parent.field.children[index], *parent.array.children[index], parent.owner, type,
                    rows);
}

// A column with its NULL flags and nothing else.
OpenColumn start_column(const ArrowField& field, const ArrowArray& array, DataType type,
                        Rows rows) {
  auto column = new_column(type, rows.size);
  if (field.layout == Layout::null) {
    std::memset(column->allocate_nulls(), 1, rows.size);
    std::memset(column->allocate_data<int8_t>(rows.size), 0, rows.size);
    return column;
  }
  const bool has_bitmap = field.layout != Layout::runs && array.null_count != 0;
  const void* valid = has_bitmap ? array.buffers[0] : nullptr;
  if (!valid && !rows.absent) return column;

  uint8_t* nulls = column->allocate_nulls();
  if (!valid) {
    std::memcpy(nulls, rows.absent, rows.size);
  } else if (rows.picks) {
    for (size_t i = 0; i < rows.size; ++i) {
      nulls[i] = (rows.absent && rows.absent[i]) || !bit_at(valid, rows[i]);
    }
  } else {
    unpack_bits(valid, rows.first, rows.size, /*invert=*/true, nulls);
    if (rows.absent) std::transform(nulls, nulls + rows.size, rows.absent, nulls, std::bit_or());
  }
  if (!std::memchr(nulls, 1, rows.size)) {
    column->nulls = nullptr;
    column->owners.clear();
  }
  return column;
}

void read_lists(const ArrayReader& reader) {
  const ListElements elements = read_list_ranges(reader);
  const DataType type = reader.column.type;
  const Column child = read_child(reader, 0, type.element(), elements.rows);
  if (type.is(TypeId::map) && child->children[0]->nulls && child->size > 0) {
    reader.fail("a map with a NULL key", "NULL_MAP_KEY");
  }
  reader.column.children = {child};
}

void read_records(const ArrayReader& reader) {
  Rows rows = reader.rows;
  rows.absent = reader.column.nulls;
  const DataType type = reader.column.type;
  for (uint32_t i = 0; i < type.fields().size(); ++i) {
    const uint32_t stored = position_in(reader.field.type, type, i).value();
    reader.column.children.push_back(read_child(reader, stored, type.fields()[i].type, rows));
  }
}

// For each row, its entry in the dictionary.
template <class Index>
void read_indices(const ArrayReader& reader, Index* out) {
  const ArrowField& indices = reader.field.children[0];
  with_integer(indices.width, [&]<class Signed>(Signed) {
    using Stored = std::make_unsigned_t<Signed>;
    // As unsigned numbers, the negative ones are too large.
    const Stored largest = indices.layout == Layout::slots ? Stored(-1) / 2 : Stored(-1);
    const int64_t entries = reader.array.dictionary->length;
    Stored highest = 0;
    reader.fill(out, [&, values = reader.array.buffers[1]](int64_t row) {
      const auto index = load<Stored>(values, row);
      highest = std::max(highest, index);
      return static_cast<Index>(index);
    });
    if (highest <= largest && std::cmp_less(highest, entries)) return;
    const uint8_t* nulls = reader.column.nulls;
    if (reader.rows.size > 0 && (!nulls || std::memchr(nulls, 0, reader.rows.size))) {
      reader.fail("an index outside its dictionary");
    }
  });
}

// For each row, the run that it is in.
void find_runs(const ArrayReader& reader, int64_t* out) {
  const ArrowArray& ends = *reader.array.children[0];
  with_integer(reader.field.children[0].width, [&]<class End>(End) {
    const auto end_of = [&](int64_t run) { return load<End>(ends.buffers[1], ends.offset + run); };
    const auto runs = std::views::iota(int64_t{0}, ends.length);
    int64_t run = -1;
    int64_t begin = 0;
    int64_t end = 0;
    reader.fill(out, [&](int64_t row) {
      if (row >= begin && row < end) return run;
      const bool is_next = row == end && run + 1 < ends.length && row < end_of(run + 1);
      run = is_next ? run + 1 : std::ranges::upper_bound(runs, row, {}, end_of) - runs.begin();
      if (run == ends.length) reader.fail("rows after its last run");
      begin = row;
      end = end_of(run);
      return run;
    });
  });
}

// Only the entries in use are converted, so the others are never at fault.
OpenColumn read_indirectly(const ArrayReader& reader) {
  const auto picks = allocate<int64_t>(reader.rows.size);
  const bool has_runs = reader.field.layout == Layout::runs;
  has_runs ? find_runs(reader, picks.get()) : read_indices(reader, picks.get());
  const ArrowArray& values = has_runs ? *reader.array.children[1] : *reader.array.dictionary;
  return read_array(reader.field.children[1], values, reader.owner, reader.column.type,
                    {0, reader.rows.size, picks.get(), reader.column.nulls});
}

OpenColumn read_array(const ArrowField& field, const ArrowArray& array, const Owner& owner,
                      DataType type, Rows rows) {
  rows.first += array.offset;
  OpenColumn column = start_column(field, array, type, rows);
  const ArrayReader reader{field, array, owner, rows, *column};
  switch (field.layout) {
    case Layout::null:
      break;
    case Layout::strings:
    case Layout::fixed_strings:
    case Layout::string_views:
      read_strings(reader);
      break;
    case Layout::lists:
    case Layout::list_views:
    case Layout::fixed_lists:
      read_lists(reader);
      break;
    case Layout::records:
      read_records(reader);
      break;
    case Layout::dictionary:
    case Layout::runs:
      return read_indirectly(reader);
    default:
      read_scalars(reader);
  }
  return column;
}

template <class Code>
void read_codes(const ArrayReader& reader, const ColumnData& entries) {
  ColumnData& column = reader.column;
  column.code_size = sizeof(Code);
  Code* codes = column.allocate_data<Code>(column.size);
  read_indices(reader, codes);
  if (!entries.nulls) return;
  const uint8_t* own = column.nulls;
  uint8_t* nulls = column.allocate_nulls();
  for (size_t i = 0; i < column.size; ++i) nulls[i] = entries.nulls[codes[i]] | (own ? own[i] : 0);
}

}  // namespace

void ArrayReader::fail(const char* what, const char* error_class) const {
  throw field.failure(what, error_class);
}

ColumnImporter::ColumnImporter(const ArrowField& root, const Piece& piece, size_t column,
                               DataType type)
    : field_(root.children[column]),
      array_(*(**piece.batch).children[column]),
      owner_(piece.batch),
      start_((**piece.batch).offset + piece.first),
      type_(type) {
  if (field_.layout != Layout::dictionary || type.is_nested() || type.is(TypeId::null)) return;
  const int64_t size = array_.dictionary->length;
  if (size == 0 || size > std::min(piece.size, max_kept_dictionary)) return;
  try {
    entries_ = read_array(field_.children[1], *array_.dictionary, owner_, type,
                          {0, static_cast<size_t>(size)});
  } catch (const Error&) {
    return;  // The entry at fault may be one that no row uses.
  }
  auto dictionary = std::make_shared<ColumnData>(*entries_);
  dictionary->nulls = nullptr;
  dictionary_ = std::move(dictionary);
}

Column ColumnImporter::read(int64_t first, size_t size) const {
  if (!dictionary_) {
    OpenColumn column = read_array(field_, array_, owner_, type_, {start_ + first, size});
    set_bounds(*column);
    return column;
  }
  const Rows rows{array_.offset + start_ + first, size};
  OpenColumn column = start_column(field_, array_, type_, rows);
  column->encoding = Encoding::dictionary;
  column->dictionary = dictionary_;
  const ArrayReader reader{field_, array_, owner_, rows, *column};
  dictionary_->size <= 256 ? read_codes<uint8_t>(reader, *entries_)
                           : read_codes<uint16_t>(reader, *entries_);
  return column;
}

}  // namespace graft::c_data
