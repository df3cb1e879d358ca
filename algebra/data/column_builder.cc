#include "graft/algebra/data/column_builder.h"

#include <algorithm>
#include <cstring>

#include "graft/algebra/data/slots.h"
#include "graft/algebra/data/string_slot.h"
#include "graft/trees/error.h"

namespace graft {

struct ColumnBuilder::State {
  explicit State(DataType type) : type(type), width(slot_size(type.storage())) {
    if (type.storage() == Storage::list) children.emplace_back(type.element());
    for (const Field& field : type.fields()) children.emplace_back(field.type);
  }

  // Adds a row that is not NULL, and gives its slot.
  std::byte* add_row() {
    if (size == capacity) grow();
    if (nulls) nulls[static_cast<ptrdiff_t>(size)] = 0;
    return slots.get() + size++ * width;
  }

  template <class T>
  void add(const T& slot) {
    std::memcpy(add_row(), &slot, sizeof slot);
  }

  void grow() {
    const size_t larger = std::max<size_t>(capacity * 2, 8);
    slots = enlarged(slots, size * width, larger * width);
    if (nulls) nulls = enlarged(nulls, size, larger);
    capacity = larger;
  }

  template <class T>
  static std::shared_ptr<T[]> enlarged(const std::shared_ptr<T[]>& old, size_t used, size_t count) {
    auto memory = allocate<T>(count);
    std::copy_n(old.get(), used, memory.get());
    return memory;
  }

  DataType type;
  size_t width;
  size_t size = 0;
  size_t capacity = 0;
  std::shared_ptr<std::byte[]> slots;
  std::shared_ptr<uint8_t[]> nulls;  // from the first NULL on
  Arena strings;
  std::vector<ColumnBuilder> children;
  size_t closed_elements = 0;
};

ColumnBuilder::ColumnBuilder(DataType type) : state_(std::make_unique<State>(type)) {}
ColumnBuilder::ColumnBuilder(ColumnBuilder&&) noexcept = default;
ColumnBuilder& ColumnBuilder::operator=(ColumnBuilder&&) noexcept = default;
ColumnBuilder::~ColumnBuilder() = default;

DataType ColumnBuilder::type() const { return state_->type; }
size_t ColumnBuilder::size() const { return state_->size; }
ColumnBuilder& ColumnBuilder::child(size_t index) { return state_->children[index]; }

void ColumnBuilder::append_null() {
  State& state = *state_;
  const size_t row = state.size;
  std::memset(state.add_row(), 0, state.width);
  if (!state.nulls) {
    state.nulls = allocate<uint8_t>(state.capacity);
    std::memset(state.nulls.get(), 0, row);
  }
  state.nulls.get()[row] = 1;
  // Whatever was appended to the children for this row is left unused.
  for (ColumnBuilder& part : state.children) {
    if (type().storage() == Storage::list) {
      state.closed_elements = part.size();
    } else if (part.size() == row) {
      part.append_null();
    }
  }
}

void ColumnBuilder::append(const Value& value) {
  if (value.is_null()) return append_null();
  if (type().is_nested()) {
    const bool is_record = type().storage() == Storage::record;
    for (size_t i = 0; const Value& part : value.parts()) child(is_record ? i++ : 0).append(part);
    return close_row();
  }
  with_slot_type(type().storage(), [&]<class T>(T) {
    if constexpr (std::same_as<T, StringRef>) {
      append_string(value.bytes());
    } else if constexpr (RealSlot<T>) {
      state_->add(static_cast<T>(value.real()));
    } else {
      state_->add(static_cast<T>(value.wide()));
    }
  });
}

void ColumnBuilder::append(const ColumnData& column, size_t row) {
  if (column.is_null(row)) return append_null();
  switch (type().storage()) {
    case Storage::list: {
      const ListRange range = column.slots<ListRange>()[row];
      for (size_t i = 0; i < range.size; ++i)
        child(0).append(*column.children[0], range.offset + i);
      return close_row();
    }
    case Storage::record:
      for (size_t i = 0; i < column.children.size(); ++i) child(i).append(*column.children[i], row);
      return close_row();
    default:
      with_slot_type(type().storage(), [&]<class T>(T) {
        const T slot = slot_at<T>(column, row);
        if constexpr (std::same_as<T, StringRef>) {
          state_->add(slot.is_inline() ? slot : state_->strings.copy(slot.view()));
        } else {
          state_->add(slot);
        }
      });
  }
}

void ColumnBuilder::append_slot(const void* slot) {
  with_slot_type(type().storage(),
                 [&]<class T>(T) { std::memcpy(state_->add_row(), slot, sizeof(T)); });
}

void ColumnBuilder::append_string(std::string_view text) {
  if (text.size() > StringRef::max_size) {
    throw Error("EXCEED_LIMIT_LENGTH", "A string has more than 2,147,483,647 bytes.");
  }
  state_->add(copied_slot(text, state_->strings));
}

void ColumnBuilder::close_row() {
  if (type().storage() == Storage::record) {
    state_->add_row();
    return;
  }
  const size_t end = child(0).size();
  if (end > UINT32_MAX) {
    throw Error("COLLECTION_SIZE_LIMIT_EXCEEDED",
                "A column's arrays or maps have more than 4,294,967,295 elements in all.");
  }
  const size_t start = std::exchange(state_->closed_elements, end);
  state_->add(ListRange{static_cast<uint32_t>(start), static_cast<uint32_t>(end - start)});
}

Column ColumnBuilder::finish() {
  State& state = *state_;
  if (!state.slots) state.grow();
  auto column = new_column(state.type, state.size);
  if (state.width > 0) {
    column->data = state.slots.get();
    column->owners.push_back(state.slots);
  }
  if (state.nulls) {
    column->nulls = state.nulls.get();
    column->owners.push_back(state.nulls);
  }
  column->share_strings(state.strings);
  for (ColumnBuilder& part : state.children) column->children.push_back(part.finish());

  // The children stay where they are: callers may hold references to them.
  state.size = state.capacity = state.closed_elements = 0;
  state.slots = nullptr;
  state.nulls = nullptr;
  state.strings = {};
  return column;
}

}  // namespace graft
