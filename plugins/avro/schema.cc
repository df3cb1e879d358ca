#include "graft/plugins/avro/schema.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "graft/plugins/avro/defaults.h"
#include "graft/plugins/avro/fault.h"
#include "graft/trees/wording.h"

namespace graft::avro {
namespace {

using Json = nlohmann::json;

// They bound the recursion and the work that a few references to named types can cause.
constexpr size_t max_depth = 200;
constexpr size_t max_count = 200'000;

constexpr std::string_view kind_names[] = {"null",   "boolean", "int",    "long",  "float",
                                           "double", "bytes",   "string", "fixed", "enum",
                                           "record", "array",   "map",    "union"};

std::optional<Kind> kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kind_names, name == "error" ? "record" : name);
  const auto kind = static_cast<Kind>(found - kind_names);
  return kind < Kind::choice ? std::optional(kind) : std::nullopt;
}

Fault invalid(const std::string& cause) { return {"INVALID_AVRO_SCHEMA", "its schema " + cause}; }

void check_depth(size_t depth) {
  if (depth > max_depth) throw invalid(fmt::format("is nested more than {} deep", max_depth));
}

std::string last_part(const std::string& name) { return name.substr(name.rfind('.') + 1); }

std::string qualified(const std::string& name, const std::string& space) {
  return space.empty() || name.find('.') != std::string::npos ? name : space + "." + name;
}

// Optional attributes are ignored where they are not of their kind.
std::optional<std::string> text_in(const Json& json, const char* key) {
  const auto found = json.find(key);
  if (found == json.end() || !found->is_string()) return std::nullopt;
  return found->get<std::string>();
}

int64_t number_in(const Json& json, const char* key) {
  const auto found = json.find(key);
  return found != json.end() && found->is_number_integer() ? found->get<int64_t>() : 0;
}

std::vector<std::string> aliases_in(const Json& json) {
  std::vector<std::string> aliases;
  if (!json.contains("aliases")) return aliases;
  for (const Json& alias : json["aliases"]) aliases.push_back(last_part(alias));
  return aliases;
}

// The specification has a logical type that is not valid read as its plain type.
void read_logical_type(const Json& json, Type& type) {
  type.logical =
      text_in(json, "logicalType").value_or(text_in(json, sql_type_property).value_or(""));
  if (type.logical != "decimal") return;
  const int64_t precision = number_in(json, "precision");
  const int64_t scale = number_in(json, "scale");
  if (precision > 0 && scale >= 0 && scale <= precision &&
      (type.kind == Kind::bytes ||
       (type.kind == Kind::fixed && type.size >= bytes_for_digits(precision)))) {
    type.precision = precision;
    type.scale = scale;
  }
}

class Parser {
 public:
  explicit Parser(bool with_defaults) : with_defaults_(with_defaults) {}

  TypeRef parse(std::string_view text) {
    try {
      return type_of(Json::parse(text), "", 1);
    } catch (const Json::exception& error) {
      const std::string_view what = error.what();
      throw invalid("is malformed:" + shortened(what.substr(what.find(']') + 1)));
    }
  }

 private:
  TypeRef type_of(const Json& json, const std::string& space, size_t depth) {
    check_depth(depth);
    if (json.is_array()) return choice_of(json, space, depth);
    const Json& name = json.is_string() ? json : json.at("type");
    if (!name.is_string()) return type_of(name, space, depth + 1);
    const auto kind = kind_named(name.get<std::string>());
    if (!kind || (json.is_string() && *kind > Kind::string)) return reference(name, space);

    const auto type = std::make_shared<Type>(Type{*kind});
    if (*kind == Kind::array || *kind == Kind::map) {
      const Json& items = json.at(*kind == Kind::array ? "items" : "values");
      type->items = part_of(*type, items, space, depth);
    } else if (*kind > Kind::string) {
      define(type, json, space, depth);
    } else if (*kind == Kind::null) {
      type->min_bytes = 0;
    }
    read_logical_type(json, *type);
    return type;
  }

  TypeRef part_of(Type& whole, const Json& json, const std::string& space, size_t depth) {
    TypeRef part = type_of(json, space, depth + 1);
    whole.depth = std::max(whole.depth, part->depth + 1);
    whole.count += part->count;
    check_depth(whole.depth);
    if (whole.count > max_count) throw invalid("has more than 200,000 types, written out");
    return part;
  }

  TypeRef choice_of(const Json& json, const std::string& space, size_t depth) {
    const auto type = std::make_shared<Type>(Type{Kind::choice});
    if (json.empty()) throw invalid("has a union of nothing");
    for (const Json& branch : json) {
      type->branches.push_back(part_of(*type, branch, space, depth));
      if (type->branches.back()->kind == Kind::choice) throw invalid("has a union in a union");
    }
    return type;
  }

  void define(const std::shared_ptr<Type>& type, const Json& json, const std::string& space,
              size_t depth) {
    const std::string name = qualified(json.at("name"), text_in(json, "namespace").value_or(space));
    if (!named_.emplace(name, nullptr).second) {
      throw invalid(fmt::format("defines `{}` twice", shortened(name)));
    }
    type->name = last_part(name);
    type->aliases = aliases_in(json);
    if (type->kind == Kind::enumeration) {
      json.at("symbols").get_to(type->symbols);
      type->default_symbol = text_in(json, "default");
    } else if (type->kind == Kind::fixed) {
      const Json& size = json.at("size");
      if (!size.is_number_unsigned() || size > INT32_MAX)
        throw invalid("has a fixed of a bad size");
      type->min_bytes = type->size = size;
    } else {
      const size_t dot = name.rfind('.');
      read_members(*type, json.at("fields"), dot == std::string::npos ? "" : name.substr(0, dot),
                   depth);
    }
    named_[name] = type;
  }

  void read_members(Type& record, const Json& fields, const std::string& space, size_t depth) {
    absl::flat_hash_set<std::string> names;
    record.min_bytes = 0;
    for (const Json& field : fields) {
      Member member{field.at("name"), part_of(record, field.at("type"), space, depth),
                    aliases_in(field)};
      if (!names.insert(member.name).second) {
        throw invalid(fmt::format("has the field `{}` twice", shortened(member.name)));
      }
      if (with_defaults_ && field.contains("default")) {
        member.default_value = encode_default(field["default"], *member.type);
      }
      record.min_bytes += member.type->min_bytes;
      record.members.push_back(std::move(member));
    }
  }

  TypeRef reference(const std::string& name, const std::string& space) const {
    auto found = named_.find(qualified(name, space));
    if (found == named_.end()) found = named_.find(name);
    if (found == named_.end()) throw invalid(fmt::format("has no type `{}`", shortened(name)));
    if (found->second) return found->second;
    throw Fault("UNSUPPORTED_FEATURE.AVRO_RECURSIVE_SCHEMA",
                fmt::format("its schema is recursive: the record `{}` holds itself, which no SQL "
                            "type can",
                            shortened(found->first)));
  }

  bool with_defaults_;
  absl::flat_hash_map<std::string, TypeRef> named_;  // null while it is being defined
};

}  // namespace

TypeRef parse_schema(std::string_view text) { return Parser(false).parse(text); }
TypeRef parse_reader_schema(std::string_view text) { return Parser(true).parse(text); }

std::string describe(const Type& type) {
  std::string text(kind_names[static_cast<size_t>(type.kind)]);
  if (type.is_decimal()) return fmt::format("decimal({},{})", type.precision, type.scale);
  if (!type.name.empty()) text += " " + shortened(type.name);
  return type.logical.empty() ? text : fmt::format("{} ({})", text, shortened(type.logical));
}

uint64_t bytes_for_digits(int64_t precision) {
  return static_cast<uint64_t>(std::ceil((static_cast<double>(precision) * std::log2(10) + 1) / 8));
}

}  // namespace graft::avro
