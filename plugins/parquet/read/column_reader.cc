// Assembles nested columns from their leaves' levels, as Dremel does, but a field at a time.

#include "graft/plugins/parquet/read/column_reader.h"

#include <algorithm>
#include <cstring>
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

  bool begin_at(int16_t defined, int16_t repeated) const {
    return (defined >= definition) & (repeated <= repetition);
  }
};

std::vector<uint8_t> nulls_of(const StoredField& field, const Entries& entries, Slots slots,
                              size_t size) {
  const size_t count = entries.definitions.size();
  const int16_t* definitions = entries.definitions.data();
  const int16_t* repetitions = entries.repetitions.data();
  const int16_t defined = field.defined;
  std::vector<uint8_t> nulls(count);
  uint8_t* __restrict flags = nulls.data();
  size_t found = 0;
  // A slot for each entry is the usual case, and these two loops are vectorized.
  for (size_t i = 0; i < count; ++i) flags[i] = definitions[i] < defined;
  for (size_t i = 0; i < count; ++i) found += slots.begin_at(definitions[i], repetitions[i]);
  if (found != size) throw std::range_error("a column's levels disagree");
  for (size_t i = 0, slot = 0; size < count && i < count; ++i) {
    flags[slot] = flags[i];
    slot += slots.begin_at(definitions[i], repetitions[i]);
  }
  nulls.resize(size);
  return nulls;
}

class Assembler {
 public:
  explicit Assembler(std::span<const Entries> leaves) : leaves_(leaves) {}

  Column assemble(const Binding& field, Slots slots, size_t size) {
    if (!field.stored) return flatten(repeat(Value::null(field.type), size));
    const Entries& entries = leaves_.front();
    if (field.stored->parts.empty() || needs_levels(field)) leaves_ = leaves_.subspan(1);

    const std::vector<uint8_t> nulls = nulls_of(*field.stored, entries, slots, size);
    if (field.stored->parts.empty()) {
      return spread(entries.values.empty() ? nullptr : concatenate(entries.values), field.type,
                    nulls);
    }

    auto column = new_column(field.type, size);
    if (size > 0 && std::memchr(nulls.data(), 1, size))
      std::ranges::copy(nulls, column->allocate_nulls());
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
    // Each entry writes the offset of the next list, so there is one more.
    auto* __restrict lists = column.allocate_data<ListRange>(column.size + 1);
    uint32_t total = 0;
    for (size_t i = 0, next = 0; i < entries.definitions.size(); ++i) {
      lists[next].offset = total;
      next += slots.begin_at(entries.definitions[i], entries.repetitions[i]);
      total += elements.begin_at(entries.definitions[i], entries.repetitions[i]);
    }
    lists[column.size].offset = total;
    for (size_t i = 0; i < column.size; ++i) lists[i].size = lists[i + 1].offset - lists[i].offset;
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
