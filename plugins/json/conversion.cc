#include "graft/plugins/json/conversion.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <bit>

#include "graft/algebra/data/slots.h"
#include "graft/plugins/json/keys.h"
#include "graft/plugins/json/numbers.h"
#include "graft/plugins/json/scalars.h"
#include "graft/plugins/json/writer.h"

namespace graft::json {
namespace {

// StringRef(text) for the short, padded text of an item, without a branch on its size.
StringRef inline_string(std::string_view text) {
  static constexpr auto masks = [] {
    std::array<uint8_t, 2 * StringRef::max_inline> bytes{};
    std::fill_n(bytes.begin(), StringRef::max_inline, 0xFF);
    return bytes;
  }();
  const auto kept = [&]<class Word>(Word bytes, size_t offset) {
    Word mask = 0;
    std::memcpy(&bytes, text.data() + offset, sizeof bytes);
    std::memcpy(&mask, &masks[StringRef::max_inline - text.size() + offset], sizeof mask);
    return uint64_t{bytes & mask};
  };
  return std::bit_cast<StringRef>(
      std::array<uint64_t, 2>{text.size() | kept(uint32_t{}, 0) << 32, kept(uint64_t{}, 4)});
}

}  // namespace

// Where the values of one place go.
struct Converter::Target {
  Target(DataType type, SparseBatch& batch) : id(type.id()), type(type), column(type, batch) {
    if (type.storage() == Storage::list) parts.emplace_back(type.element(), batch);
    if (id != TypeId::structure) return;
    keys = std::make_unique<Keys>();
    parts.reserve(type.fields().size());
    for (const Field& field : type.fields()) {
      parts.emplace_back(field.type, batch);
      const uint32_t number = keys->add(field.name);
      field_of_key.resize(keys->size());
      field_of_key[number] = parts.size() - 1;
    }
  }

  void set(size_t row, const Value& value, Arena& strings) {
    with_slot_type(type.storage(), [&]<class T>(T) {
      if constexpr (std::same_as<T, StringRef>) {
        column.set(row, strings.copy(value.bytes()));
      } else if constexpr (RealSlot<T>) {
        column.set(row, static_cast<T>(value.real()));
      } else {
        column.set(row, static_cast<T>(value.wide()));
      }
    });
  }

  void set_null(size_t row) {
    column.set_null(row);
    if (id != TypeId::structure) return;
    for (Target& part : parts) part.set_null(row);
  }

  Column finish(size_t size, SparseBatch& batch) {
    if (column.is_unused()) return batch.nulls(type, size);
    const size_t inner_size = id == TypeId::structure ? size : std::exchange(elements, 0);
    std::vector<Column> children;
    children.reserve(parts.size());
    for (Target& part : parts) children.push_back(part.finish(inner_size, batch));
    return column.finish(size, std::move(children));
  }

  TypeId id;
  DataType type;
  SparseColumn column;
  uint64_t last_object = 0;    // in which its key was seen
  size_t elements = 0;         // of a list
  std::vector<Target> parts;   // a struct's fields, or a list's element
  std::unique_ptr<Keys> keys;  // of a struct: its own, then unused ones
  std::vector<size_t> field_of_key;
};

Converter::Converter(DataType type, const ConversionRules& rules, std::optional<size_t> text_field)
    : rules_(&rules), root_(std::make_unique<Target>(type, batch_)) {
  if (text_field) text_field_ = &root_->parts[*text_field];
}

Converter::~Converter() = default;

bool Converter::is_full() const {
  constexpr size_t max_bytes = size_t{8} << 20;
  return size_ == batch_capacity || batch_.slot_bytes + text_size_ > max_bytes;
}

Column Converter::finish() {
  Column column = root_->finish(std::exchange(size_, 0), batch_);
  batch_ = {};
  text_size_ = 0;
  return column;
}

Converter::Fit Converter::refuse(const Item& item, DataType wanted) {
  if (!misfit_.item) misfit_ = {&item, wanted};
  return Fit::not_at_all;
}

[[gnu::always_inline]] inline void Converter::set_string(std::string_view text, Target& target,
                                                         size_t row) {
  if (text.size() <= StringRef::max_inline) return target.column.set(row, inline_string(text));
  target.column.set(row, batch_.strings.copy(text));
}

// The types that inference gives come first, and need no Value in between.
[[gnu::always_inline]] inline Converter::Fit Converter::convert(const Item& item, Target& target,
                                                                size_t row) {
  if (item.kind == Kind::string && target.id == TypeId::string) {
    set_string(item.text, target, row);
  } else if (item.kind == Kind::integer && target.id == TypeId::bigint) {
    const auto value = integer_value(item);
    if (!value) return refuse(item, target.type);
    target.column.set(row, *value);
  } else if ((item.kind == Kind::real || item.kind == Kind::integer) &&
             target.id == TypeId::float64) {
    target.column.set(row, real_value(item));
  } else if (item.kind == Kind::boolean && target.id == TypeId::boolean) {
    target.column.set(row, static_cast<int8_t>(item.text[0] == 't'));
  } else if (item.kind == Kind::object && target.id == TypeId::structure) {
    return convert_fields(item, target, row);
  } else if (item.kind == Kind::array && target.id == TypeId::array) {
    return convert_list(item.begin(), item.end(), target, row);
  } else if (item.kind != Kind::null) {
    return convert_rare(item, target, row);
  }
  return Fit::whole;
}

Converter::Fit Converter::convert_rare(const Item& item, Target& target, size_t row) {
  if (item.kind == Kind::integer && target.id == TypeId::integer) {
    const auto value = integer_value(item);
    if (!value || !std::in_range<int32_t>(*value)) return refuse(item, target.type);
    target.column.set(row, static_cast<int32_t>(*value));
  } else if (item.kind == Kind::object && target.id == TypeId::map) {
    const size_t first = target.elements;
    const Fit values = convert_list(item.begin(), item.end(), target, row);
    const Fit fit = std::max(values, convert_keys(item, target, first));
    if (fit == Fit::not_at_all) target.set_null(row);
    return fit;
  } else if (target.id == TypeId::string) {
    Writer written;
    if (!rules_->is_exact) written.copy(item);
    target.column.set(row, batch_.strings.copy(rules_->is_exact ? item.text : written.text()));
  } else {
    const auto value = scalar_value(item, target.type, *rules_);
    if (!value) return refuse(item, target.type);
    target.set(row, *value, batch_.strings);
  }
  return Fit::whole;
}

Converter::Fit Converter::convert_fields(const Item& object, Target& target, size_t row) {
  const uint64_t serial = ++objects_;
  Keys& keys = *target.keys;
  const size_t own_keys = target.field_of_key.size();
  target.column.set_present(row);
  Fit fit = Fit::whole;
  uint32_t number = Keys::none;
  for (const Item& member : object) {
    number = keys.follow(member.key, number, own_keys + Keys::max_unused);
    if (number >= own_keys) continue;
    Target& field = target.parts[target.field_of_key[number]];
    if (&field == text_field_ && !rules_->is_exact) continue;
    if (std::exchange(field.last_object, serial) == serial) [[unlikely]] {
      field.set_null(row);
      if (rules_->refuses_repeated_keys) return refuse(member, {});
    }
    if (convert(member, field, row) != Fit::whole) fit = Fit::partly;
  }
  return fit;
}

Converter::Fit Converter::convert_list(Item::Iterator first, Item::Iterator end, Target& target,
                                       size_t row) {
  const bool is_map = target.id == TypeId::map;
  Target& entries = target.parts[0];
  Target& values = is_map ? entries.parts[1] : entries;
  const size_t start = target.elements;
  size_t next = start;
  Fit fit = Fit::whole;
  for (; first != end; ++first, ++next) {
    if (is_map) entries.column.set_present(next);
    fit = std::max(fit, convert(*first, values, next));
  }
  if (next > UINT32_MAX) {
    throw Error("COLLECTION_SIZE_LIMIT_EXCEEDED", "A batch of JSON holds too many elements.");
  }
  target.elements = next;
  target.column.set(row,
                    ListRange{static_cast<uint32_t>(start), static_cast<uint32_t>(next - start)});
  if (fit == Fit::not_at_all) target.set_null(row);
  return fit;
}

Converter::Fit Converter::convert_keys(const Item& object, Target& map, size_t row) {
  Target& keys = map.parts[0].parts[0];
  absl::flat_hash_set<std::string_view> names;
  Fit fit = Fit::whole;
  for (const Item& member : object) {
    if (rules_->refuses_repeated_keys && !names.insert(member.key).second) fit = refuse(member, {});
    if (keys.id == TypeId::string) {
      set_string(member.key, keys, row);
    } else if (const auto key = key_value(member.key, keys.type)) {
      keys.set(row, *key, batch_.strings);
    } else {
      fit = refuse(object, map.type);
    }
    ++row;
  }
  return fit;
}

bool Converter::append(const Item* root, std::string_view text) {
  const size_t row = size_++;
  text_size_ += text.size();
  misfit_ = {};
  const bool is_object = root && root->kind == Kind::object;
  Fit fit = Fit::not_at_all;
  if (root_->id == TypeId::structure) {
    root_->column.set_present(row);
    if (is_object) fit = convert_fields(*root, *root_, row);
    if (text_field_ && fit != Fit::whole) text_field_->column.set(row, batch_.strings.copy(text));
  } else if (is_object && root_->id == TypeId::array && root_->parts[0].id == TypeId::structure) {
    fit = convert_list({root}, root->end(), *root_, row);
  } else if (root && root->kind != Kind::null) {
    fit = convert(*root, *root_, row);
  }
  return fit == Fit::whole;
}

}  // namespace graft::json
