#include "graft/plugins/avro/defaults.h"

#include <nlohmann/json.hpp>

#include "graft/plugins/avro/binary.h"

namespace graft::avro {
namespace {

using Json = nlohmann::json;

// Each character stands for the byte with its number.
std::optional<std::string> bytes_in(const Json& value) {
  if (!value.is_string()) return std::nullopt;
  const auto& text = value.get_ref<const std::string&>();
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto lead = static_cast<uint8_t>(text[i]);
    if (lead > 0xc3) return std::nullopt;
    bytes += static_cast<char>(lead < 0x80 ? lead : (lead << 6) | (text[++i] & 0x3f));
  }
  return bytes;
}

bool write(const Json& value, const Type& type, Output& out);

bool write_members(const Json& value, const Type& record, Output& out) {
  return std::ranges::all_of(record.members, [&](const Member& member) {
    if (value.contains(member.name)) return write(value[member.name], *member.type, out);
    if (member.default_value) out.append(*member.default_value);
    return member.default_value.has_value();
  });
}

bool write_items(const Json& value, const Type& type, Output& out) {
  if (!value.empty()) out.write_count(value.size());
  for (const auto& item : value.items()) {
    if (type.kind == Kind::map) out.write_bytes(item.key());
    if (!write(item.value(), *type.items, out)) return false;
  }
  out.write_long(0);
  return true;
}

bool write_first_branch_that_fits(const Json& value, const Type& choice, Output& out) {
  for (size_t i = 0; i < choice.branches.size(); ++i) {
    if (const auto encoded = encode_default(value, *choice.branches[i])) {
      out.write_count(i);
      out.append(*encoded);
      return true;
    }
  }
  return false;
}

bool write(const Json& value, const Type& type, Output& out) {
  switch (type.kind) {
    case Kind::null:
      return value.is_null();
    case Kind::boolean:
      if (!value.is_boolean()) return false;
      out.write_raw(value.get<bool>());
      return true;
    case Kind::int32:
    case Kind::int64:
      if (!value.is_number_integer()) return false;
      out.write_long(value);
      return type.kind == Kind::int64 || std::in_range<int32_t>(value.get<int64_t>());
    case Kind::float32:
    case Kind::float64:
      if (!value.is_number()) return false;
      type.kind == Kind::float32 ? out.write_raw<float>(value) : out.write_raw<double>(value);
      return true;
    case Kind::string:
      if (!value.is_string()) return false;
      out.write_bytes(value.get<std::string>());
      return true;
    case Kind::bytes:
    case Kind::fixed: {
      const auto bytes = bytes_in(value);
      if (!bytes) return false;
      type.kind == Kind::bytes ? out.write_bytes(*bytes) : out.append(*bytes);
      return type.kind == Kind::bytes || bytes->size() == type.size;
    }
    case Kind::enumeration: {
      if (!value.is_string()) return false;
      const auto found = std::ranges::find(type.symbols, value.get<std::string>());
      out.write_long(found - type.symbols.begin());
      return found != type.symbols.end();
    }
    case Kind::record:
      return value.is_object() && write_members(value, type, out);
    case Kind::array:
      return value.is_array() && write_items(value, type, out);
    case Kind::map:
      return value.is_object() && write_items(value, type, out);
    case Kind::choice:
      return write_first_branch_that_fits(value, type, out);
  }
  return false;
}

}  // namespace

std::optional<std::string> encode_default(const Json& value, const Type& type) {
  Output out;
  return write(value, type, out) ? std::optional(std::string(out.view())) : std::nullopt;
}

}  // namespace graft::avro
