#include "graft/plugins/avro/encoder.h"

#include <algorithm>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/slots.h"
#include "graft/plugins/avro/fault.h"
#include "graft/plugins/avro/names.h"
#include "graft/plugins/avro/sql_types.h"
#include "graft/trees/wording.h"

namespace graft::avro {
namespace {

Encode encoder(DataType from, const Type& to, const std::string& path);
Encode value_encoder(DataType from, const Type& to, const std::string& path);

Fault incompatible(const std::string& cause) { return {"AVRO_INCOMPATIBLE_WRITE_TYPE", cause}; }

Fault mismatch(DataType from, const Type& to, const std::string& path) {
  return incompatible(
      fmt::format("`{}` is {}, which cannot be written as {}", path, to_sql(from), describe(to)));
}

std::optional<size_t> branch_of(const Type& choice, Kind kind) {
  const auto found = std::ranges::find(choice.branches, kind, &Type::kind);
  if (found == choice.branches.end()) return std::nullopt;
  return found - choice.branches.begin();
}

template <class Slot, class Write>
Encode from_slots(Write write) {
  return [write](const ColumnData& column, size_t row, Output& out) {
    write(slot_at<Slot>(column, row), out);
  };
}

template <class Slot>
Encode raw_encoder() {
  return from_slots<Slot>([](Slot value, Output& out) { out.write_raw(value); });
}

Encode integer_encoder(DataType from, const Type& to) {
  const bool fits = from.is_integral() ? to.kind == Kind::int64 || !from.is(TypeId::bigint)
                                       : sql_type(to).is(from.id());
  if (!fits) return nullptr;
  if (!from.is_integral() && to.logical.ends_with("-millis")) {
    return from_slots<int64_t>(
        [](int64_t micros, Output& out) { out.write_long(floor_divide(micros, 1000)); });
  }
  return with_slot_type(from.storage(), []<class Slot>(Slot) -> Encode {
    if constexpr (PackableSlot<Slot>) {
      return from_slots<Slot>([](Slot value, Output& out) { out.write_long(value); });
    }
    return nullptr;
  });
}

// Big-endian two's complement.
Encode decimal_encoder(DataType from, const Type& to) {
  if (to.scale != from.scale() || to.precision < from.precision()) return nullptr;
  const auto write = [&to](Int128 value, Output& out) {
    size_t size = to.size;
    if (to.kind == Kind::bytes) {
      for (size = 1; value >> (8 * size - 1) != value >> 127;) ++size;
      out.write_count(size);
    }
    char* bytes = out.room(size).data();
    for (size_t i = size; i-- > 0; value >>= 8) bytes[i] = static_cast<char>(value);
    out.advance(size);
  };
  return from.storage() == Storage::i64 ? from_slots<int64_t>(write) : from_slots<Int128>(write);
}

Encode bytes_encoder(const Type& to, const std::string& path) {
  if (to.kind != Kind::fixed) {
    return from_slots<StringRef>(
        [](StringRef bytes, Output& out) { out.write_bytes(bytes.view()); });
  }
  return from_slots<StringRef>([size = to.size, path](StringRef bytes, Output& out) {
    if (bytes.size() == size) return out.append(bytes.view());
    throw incompatible(
        fmt::format("a value of `{}` has {} bytes, and not {}", path, bytes.size(), size));
  });
}

Encode symbol_encoder(const Type& to, const std::string& path) {
  absl::flat_hash_map<std::string_view, size_t> indexes;
  for (size_t i = 0; i < to.symbols.size(); ++i) indexes.emplace(to.symbols[i], i);
  return from_slots<StringRef>([indexes, path](StringRef text, Output& out) {
    const auto found = indexes.find(text.view());
    if (found != indexes.end()) return out.write_count(found->second);
    throw incompatible(
        fmt::format("`{}` is not a symbol of the enum for `{}`", shortened(text.view()), path));
  });
}

Encode from_child(size_t child, Encode encode) {
  return [child, encode = std::move(encode)](const ColumnData& column, size_t row, Output& out) {
    encode(*column.children[child], row, out);
  };
}

Encode record_encoder(DataType from, const Type& to, const std::string& path) {
  const NameIndex members(to.members);
  std::vector<Encode> steps(to.members.size());
  for (size_t i = 0; const Field& field : from.fields()) {
    const std::string name = path_to(path, field.name);
    const auto found = members.find(field.name);
    if (!found || steps[*found]) {
      throw incompatible(fmt::format("the schema has no field of its own for `{}`", name));
    }
    steps[*found] = from_child(i++, encoder(field.type, *to.members[*found].type, name));
  }
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i]) continue;
    const Member& member = to.members[i];
    const auto null = branch_of(*member.type, Kind::null);
    if (!null && member.type->kind != Kind::null) {
      throw incompatible(
          fmt::format("the data lacks `{}`, which may not be null", path_to(path, member.name)));
    }
    steps[i] = [null](const ColumnData& /*column*/, size_t /*row*/, Output& out) {
      if (null) out.write_count(*null);
    };
  }
  return [steps = std::move(steps)](const ColumnData& column, size_t row, Output& out) {
    for (const Encode& step : steps) step(column, row, out);
  };
}

Encode list_encoder(Encode item) {
  return [item = std::move(item)](const ColumnData& column, size_t row, Output& out) {
    const ListRange range = column.slots<ListRange>()[row];
    if (range.size > 0) out.write_count(range.size);
    for (size_t i = 0; i < range.size; ++i) item(*column.children[0], range.offset + i, out);
    out.write_long(0);
  };
}

Encode entry_encoder(Encode value) {
  return [value = std::move(value)](const ColumnData& entries, size_t row, Output& out) {
    out.write_bytes(slot_at<StringRef>(*entries.children[0], row).view());
    value(*entries.children[1], row, out);
  };
}

Encode as_branch(size_t branch, Encode encode) {
  return [branch, encode = std::move(encode)](const ColumnData& column, size_t row, Output& out) {
    out.write_count(branch);
    encode(column, row, out);
  };
}

// From a struct with a field for each branch, of which one is not NULL.
Encode members_encoder(DataType from, const Type& choice, const std::string& path) {
  const NameIndex fields(from.fields());
  std::vector<Encode> members(from.fields().size());
  for (size_t i = 0; i < choice.branches.size(); ++i) {
    const auto field = fields.find(member_name(choice, i));
    if (choice.branches[i]->kind == Kind::null || !field) continue;
    const Field& member = from.fields()[*field];
    members[*field] =
        as_branch(i, value_encoder(member.type, *choice.branches[i], path_to(path, member.name)));
  }
  if (std::ranges::any_of(members, std::logical_not())) return nullptr;
  return [members = std::move(members), path](const ColumnData& column, size_t row, Output& out) {
    size_t written = 0;
    for (size_t i = 0; i < members.size(); ++i) {
      if (column.children[i]->is_null(row)) continue;
      members[i](*column.children[i], row, out);
      ++written;
    }
    if (written == 1) return;
    throw incompatible(
        fmt::format("`{}` is a union, but {} of its members are set", path, written));
  };
}

Encode choice_encoder(DataType from, const Type& choice, const std::string& path) {
  if (has_members(choice))
    return holds_members(from) ? members_encoder(from, choice, path) : nullptr;
  // The only one, or the wider of two numbers.
  const auto widest = std::ranges::max_element(choice.branches, {}, &Type::kind);
  const auto own = from.is(TypeId::float32) ? branch_of(choice, Kind::float32) : std::nullopt;
  const size_t branch = own.value_or(widest - choice.branches.begin());
  return as_branch(branch, value_encoder(from, *choice.branches[branch], path));
}

// Empty if the types do not match.
Encode find_encoder(DataType from, const Type& to, const std::string& path) {
  switch (to.kind) {
    case Kind::null:
      return nullptr;
    case Kind::boolean:
      return from.is(TypeId::boolean) ? raw_encoder<int8_t>() : nullptr;
    case Kind::int32:
    case Kind::int64:
      return integer_encoder(from, to);
    case Kind::float32:
      return from.is(TypeId::float32) ? raw_encoder<float>() : nullptr;
    case Kind::float64:
      return from.is(TypeId::float64) ? raw_encoder<double>() : nullptr;
    case Kind::bytes:
    case Kind::fixed:
      if (from.is(TypeId::decimal)) return decimal_encoder(from, to);
      return from.is(TypeId::binary) ? bytes_encoder(to, path) : nullptr;
    case Kind::string:
      return from.is(TypeId::string) ? bytes_encoder(to, path) : nullptr;
    case Kind::enumeration:
      return from.is(TypeId::string) ? symbol_encoder(to, path) : nullptr;
    case Kind::record:
      return from.is(TypeId::structure) ? record_encoder(from, to, path) : nullptr;
    case Kind::array:
      if (!from.is(TypeId::array)) return nullptr;
      return list_encoder(encoder(from.element(), *to.items, path_to(path, "element")));
    case Kind::map:
      if (!from.is(TypeId::map) || !from.key().is(TypeId::string)) return nullptr;
      return list_encoder(entry_encoder(encoder(from.value(), *to.items, path_to(path, "value"))));
    case Kind::choice:
      return choice_encoder(from, to, path);
  }
  return nullptr;
}

// For rows that are not NULL.
Encode value_encoder(DataType from, const Type& to, const std::string& path) {
  Encode encode = find_encoder(from, to, path);
  if (!encode) throw mismatch(from, to, path);
  return encode;
}

Encode encoder(DataType from, const Type& to, const std::string& path) {
  const bool is_void = from.is(TypeId::null);
  if (is_void && to.kind == Kind::null) return [](const ColumnData&, size_t, Output&) {};
  return
      [value = is_void ? nullptr : value_encoder(from, to, path), null = branch_of(to, Kind::null),
       path](const ColumnData& column, size_t row, Output& out) {
        if (!column.is_null(row)) return value(column, row, out);
        if (null) return out.write_count(*null);
        throw Fault("AVRO_CANNOT_WRITE_NULL_FIELD",
                    fmt::format("`{}` is NULL, which the schema does not allow", path));
      };
}

}  // namespace

Encode row_encoder(DataType from, const Type& to) {
  row_type(to);
  return value_encoder(from, to, "");
}

}  // namespace graft::avro
