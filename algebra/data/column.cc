// Making columns, keeping their memory alive, and reading single rows.

#include "graft/algebra/data/column.h"

#include <mimalloc.h>

#include <algorithm>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/data/slots.h"

namespace graft {
namespace {

// A column with more owners than this is held whole, so sharing its strings takes constant time.
constexpr size_t max_listed_owners = 12;

void add_owner(std::vector<Owner>& owners, const Owner& owner) {
  const auto recent = std::span(owners).last(std::min(owners.size(), max_listed_owners));
  const auto is_same = [&](const Owner& other) {
    return !owner.owner_before(other) && !other.owner_before(owner);
  };
  if (std::ranges::none_of(recent, is_same)) owners.push_back(owner);
}

std::weak_ordering compare_lists(const ColumnData& a, ListRange x, const ColumnData& b,
                                 ListRange y) {
  for (size_t k = 0; k < std::min(x.size, y.size); ++k) {
    const auto order = compare_rows(a, x.offset + k, b, y.offset + k);
    if (order != 0) return order;
  }
  return x.size <=> y.size;
}

}  // namespace

uint8_t* ColumnData::allocate_nulls() {
  auto memory = allocate<uint8_t>(encoding == Encoding::constant ? 1 : std::max<size_t>(size, 1));
  uint8_t* flags = memory.get();
  nulls = flags;
  owners.push_back(std::move(memory));
  return flags;
}

void ColumnData::share_strings(const Column& other) {
  for (const Column& child : other->children) share_strings(child);
  if (other->type.storage() != Storage::string) return;
  if (other->encoding == Encoding::dictionary) return share_strings(other->dictionary);
  if (other->owners.size() > max_listed_owners) return add_owner(owners, other);
  // Leaving out the slots and flags keeps a series of copies from holding on to all earlier ones.
  for (const Owner& owner : other->owners) {
    if (owner.get() != other->data && owner.get() != other->nulls) add_owner(owners, owner);
  }
}

void ColumnData::share_strings(const Arena& arena) {
  owners.insert(owners.end(), arena.blocks().begin(), arena.blocks().end());
}

std::shared_ptr<ColumnData> new_column(DataType type, size_t size) {
  auto column = std::allocate_shared<ColumnData>(mi_stl_allocator<ColumnData>());
  column->type = type;
  column->size = size;
  return column;
}

Column repeat(const Value& value, size_t size) {
  ColumnBuilder builder(value.type());
  builder.append(value);
  return repeat(builder.finish(), 0, size);
}

Column repeat(const Column& column, size_t row, size_t size) {
  const auto index = static_cast<uint32_t>(row);
  if (column->type.is_nested()) {
    const std::vector<uint32_t> rows(size, index);
    return take(column, {rows.data(), size});
  }
  const Column single = column->size == 1 ? flatten(column) : flatten(column, {&index, 1});
  auto result = new_column(column->type, size);
  *result = *single;
  result->size = size;
  result->encoding = Encoding::constant;
  return result;
}

Value value_at(const Column& column, size_t row) {
  const DataType type = column->type;
  if (column->is_null(row) || type.is(TypeId::null)) return Value::null(type);
  if (!type.is_nested()) {
    return with_slot_type(type.storage(),
                          [&]<class T>(T) { return slot_value(type, slot_at<T>(*column, row)); });
  }
  std::vector<Value> parts;
  if (type.storage() == Storage::record) {
    for (const Column& field : column->children) parts.push_back(value_at(field, row));
  } else {
    const ListRange range = column->slots<ListRange>()[row];
    parts.reserve(range.size);
    for (size_t i = 0; i < range.size; ++i) {
      parts.push_back(value_at(column->children[0], range.offset + i));
    }
  }
  return Value::of_parts(type, std::move(parts));
}

std::weak_ordering compare_rows(const ColumnData& a, size_t i, const ColumnData& b, size_t j) {
  if (a.is_null(i) || b.is_null(j)) return b.is_null(j) <=> a.is_null(i);
  switch (a.type.storage()) {
    case Storage::list:
      return compare_lists(*a.children[0], a.slots<ListRange>()[i], *b.children[0],
                           b.slots<ListRange>()[j]);
    case Storage::record:
      for (size_t field = 0; field < a.children.size(); ++field) {
        const auto order = compare_rows(*a.children[field], i, *b.children[field], j);
        if (order != 0) return order;
      }
      return std::weak_ordering::equivalent;
    default:
      return with_slot_type(a.type.storage(), [&]<class T>(T) {
        return compare_slots(slot_at<T>(a, i), slot_at<T>(b, j));
      });
  }
}

}  // namespace graft
