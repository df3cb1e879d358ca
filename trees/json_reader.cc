#include <absl/container/flat_hash_map.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "graft/trees/error.h"
#include "graft/trees/field.h"
#include "graft/trees/json.h"

namespace graft {
namespace {

using Json = nlohmann::json;

// Reading a value recurses, unlike reading a tree.
constexpr size_t max_value_depth = 1000;

Error invalid(const std::string& problem) {
  return {"INVALID_PLAN", "Cannot load the plan: " + problem + "."};
}

class JsonReader final : public FieldReader {
 public:
  // `place` names what is being read, for errors.
  JsonReader(const Json& json, const std::string& place, Context& context, size_t depth = 0)
      : json_(json), place_(place), context_(context), depth_(depth) {
    if (depth > max_value_depth) fail("the value is nested too deeply");
  }

  bool is_null() const override { return json_.is_null(); }
  bool has(std::string_view key) const override { return json_.contains(std::string(key)); }

  bool boolean() const override {
    if (!json_.is_boolean()) expected("true or false");
    return json_.get<bool>();
  }
  int64_t integer() const override {
    int64_t value = 0;
    if (json_.is_string() && absl::SimpleAtoi(text(), &value)) return value;
    if (!json_.is_number_integer() ||
        (json_.is_number_unsigned() && json_.get<uint64_t>() > INT64_MAX)) {
      expected("a 64-bit integer");
    }
    return json_.get<int64_t>();
  }
  double real() const override {
    if (json_ == "NaN") return NAN;
    if (json_ == "Infinity") return INFINITY;
    if (json_ == "-Infinity") return -INFINITY;
    if (!json_.is_number()) expected("a number");
    return json_.get<double>();
  }
  std::string text() const override {
    if (json_.is_string()) return json_.get<std::string>();
    std::string bytes;
    if (!has("base64") || !absl::Base64Unescape(get<std::string>("base64"), &bytes)) {
      expected("a string");
    }
    return bytes;
  }

  void each_element(Read read) const override {
    if (!json_.is_array()) expected("a list");
    for (const Json& element : json_) enter(element, read);
  }
  void member(std::string_view key, Read read) const override {
    if (!has(key)) fail(absl::StrCat("\"", std::string(key), "\" is missing"));
    enter(json_.at(std::string(key)), read);
  }

  Context& context() const override { return context_; }
  [[noreturn]] void fail(std::string_view problem) const override {
    throw invalid(place_ + std::string(problem));
  }

 private:
  void enter(const Json& json, Read read) const {
    JsonReader inner(json, place_, context_, depth_ + 1);
    read(inner);
  }
  [[noreturn]] void expected(const char* what) const {
    fail(absl::StrCat("expected ", what, ", and found ",
                      json_.is_primitive() ? json_.dump().substr(0, 60) : json_.type_name()));
  }

  const Json& json_;
  const std::string& place_;
  Context& context_;
  size_t depth_;
};

class TreeReader {
 public:
  LoadedTree read(const Json& json, Context& context) {
    const JsonReader document(json, place_, context);
    if (const auto version = document.get<int64_t>("version"); version != json_version) {
      document.fail(absl::StrCat("it has version ", version, ", and this Graft reads version ",
                                 json_version));
    }
    document.member("nodes", [&](FieldReader& list) {
      list.each_element([&](FieldReader& node) { read_node(node); });
    });
    place_ = "at the root, ";
    const auto root = document.get<std::optional<int64_t>>("root");
    return {root ? node(document, *root) : Tree(),
            document.has("phase") ? document.get<std::string>("phase") : ""};
  }

 private:
  const Tree& node(const FieldReader& in, int64_t id) const {
    const auto found = nodes_.find(id);
    if (found == nodes_.end()) in.fail(absl::StrCat("no earlier node has the id ", id));
    return found->second;
  }

  const Kind& kind_named(const FieldReader& in, const std::string& name) {
    const Kind*& kind = kinds_[name];
    if (!kind) kind = find_kind(name);
    if (!kind) in.fail("the kind " + name + " is unknown; load the plugin that defines it");
    if (!kind->create) in.fail(name + " is a family, and not a kind of node");
    return *kind;
  }

  void read_node(const FieldReader& in) {
    place_ = absl::StrCat("after ", nodes_.size(), " nodes, ");
    const auto id = in.get<int64_t>("id");
    place_ = absl::StrCat("in node ", id, ", ");
    const Kind& kind = kind_named(in, in.get<std::string>("kind"));
    std::unique_ptr<Node, void (*)(const Node*)> built(kind.create(kind), kind.destroy);
    in.member("fields", [&](FieldReader& fields) {
      for (const FieldInfo& field : kind.fields) {
        place_ = absl::StrCat("in node ", id, " (", std::string(kind.name), "), field ",
                              std::string(field.name), ", ");
        void* address = reinterpret_cast<std::byte*>(built.get()) + field.offset;
        fields.member(field.name, [&](FieldReader& value) { read_field(value, field, address); });
      }
    });
    place_.clear();
    if (!nodes_.emplace(id, Tree::seal(built.release())).second) {
      in.fail(absl::StrCat("two nodes have the id ", id));
    }
  }

  void read_field(FieldReader& in, const FieldInfo& field, void* address) const {
    const auto add_child = [&](FieldReader& reference) {
      if (reference.is_null() && !field.may_be_absent()) in.fail("a child is missing");
      const Tree child = reference.is_null() ? Tree() : node(in, reference.get<int64_t>("node"));
      if (child && !field.type->accepts(child)) {
        in.fail(absl::StrCat("expected ", std::string(field.declared_type),
                             ", and found a node of kind ", std::string(child.kind().name)));
      }
      field.type->add(address, child);
    };
    switch (field.type->shape) {
      case FieldType::Shape::tree:
        return add_child(in);
      case FieldType::Shape::tree_list:
        return in.each_element(add_child);
      case FieldType::Shape::value:
        return field.type->read(in, address);
    }
  }

  std::string place_;
  absl::flat_hash_map<int64_t, Tree> nodes_;
  absl::flat_hash_map<std::string, const Kind*> kinds_;
};

}  // namespace

LoadedTree from_json(std::string_view json, Context& context) {
  try {
    return TreeReader().read(Json::parse(json), context);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw invalid("it is not JSON: " + std::string(message.substr(message.find(' ') + 1)));
  }
}

}  // namespace graft
