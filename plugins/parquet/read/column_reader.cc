// Assembles nested columns from their leaves' levels, as Dremel does, but a field at a time.

#include "graft/plugins/parquet/read/column_reader.h"

#include <algorithm>
#include <stdexcept>

namespace graft::parquet_source {
namespace {

// A field of which the file has none of the wanted parts still needs a leaf, to tell its shape.
bool needs_levels(const Binding& nested) {
  return std::ranges::none_of(nested.parts, &Binding::stored);
}

// A field has a slot for each element of the innermost list around it, or else for each row.
struct Slots {
  int16_t definition = 0;
  int16_t repetition = 0;

  bool begins_at(const Entries& entries, size_t i) const {
    return entries.definitions[i] >= definition && entries.repetitions[i] <= repetition;
  }
};

class Assembler {
 public:
  explicit Assembler(std::span<const Entries> leaves) : leaves_(leaves) {}

  Column assemble(const Binding& field, Slots slots, size_t size) {
    if (!field.stored) return flatten(repeat(Value::null(field.type), size));
    const Entries& entries = leaves_.front();
    if (field.stored->parts.empty() || needs_levels(field)) leaves_ = leaves_.subspan(1);

    std::vector<uint8_t> nulls;
    nulls.reserve(size);
    for (size_t i = 0; i < entries.definitions.size(); ++i) {
      if (!slots.begins_at(entries, i)) continue;
      nulls.push_back(entries.definitions[i] < field.stored->defined);
    }
    if (nulls.size() != size) throw std::range_error("a column's levels disagree");
    if (field.stored->parts.empty()) {
      return spread(entries.values.empty() ? nullptr : concatenate(entries.values), field.type,
                    nulls);
    }

    auto column = new_column(field.type, size);
    if (std::ranges::count(nulls, 1) > 0) std::ranges::copy(nulls, column->allocate_nulls());
    if (field.type.is(TypeId::structure)) {
      for (const Binding& part : field.parts)
        column->children.push_back(assemble(part, slots, size));
    } else {
      add_elements(field, entries, slots, *column);
    }
    return column;
  }

 private:
  void add_elements(const Binding& field, const Entries& entries, Slots slots, ColumnData& column) {
    const Slots elements{static_cast<int16_t>(field.stored->defined + 1),
                         static_cast<int16_t>(slots.repetition + 1)};
    auto* lists = column.allocate_data<ListRange>(column.size);
    uint32_t total = 0;
    for (size_t i = 0, begun = 0; i < entries.definitions.size(); ++i) {
      if (slots.begins_at(entries, i)) lists[begun++] = {total, 0};
      if (begun == 0 || !elements.begins_at(entries, i)) continue;
      ++lists[begun - 1].size;
      ++total;
    }
    column.children = {assemble(field.parts[0], elements, total)};
  }

  std::span<const Entries> leaves_;  // those still to be used
};

}  // namespace

ColumnReader::ColumnReader(const Binding& column, const RowGroup& group) : column_(column) {
  add_leaves(column, group);
}

void ColumnReader::add_leaves(const Binding& binding, const RowGroup& group) {
  const StoredField* stored = binding.stored;
  if (!stored) return;
  if (stored->parts.empty()) {
    leaves_.emplace_back(binding, group);
  } else if (needs_levels(binding)) {
    while (!stored->parts.empty()) stored = stored->parts.data();
    leaves_.emplace_back(for_levels_.emplace_back(DataType(), stored), group);
  } else {
    for (const Binding& part : binding.parts) add_leaves(part, group);
  }
}

size_t ColumnReader::rows_at_hand(size_t row) {
  return leaves_.empty() || column_.type.is_nested() ? batch_capacity
                                                     : leaves_[0].rows_in_page(row);
}

Column ColumnReader::read(size_t row, size_t count, Selection chosen) {
  if (leaves_.empty()) return repeat(Value::null(column_.type), chosen.size);
  if (!column_.type.is_nested()) return leaves_[0].read(row, count, chosen);
  std::vector<Entries> entries;
  for (LeafReader& leaf : leaves_) entries.push_back(leaf.read_entries(row, count, chosen));
  return Assembler(entries).assemble(column_, {}, chosen.size);
}

}  // namespace graft::parquet_source
