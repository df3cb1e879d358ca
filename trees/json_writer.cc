#include "graft/trees/json.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "graft/trees/children.h"
#include "graft/trees/punctuated_writer.h"
#include "graft/trees/walk.h"

namespace graft {
namespace {

using Json = nlohmann::json;
using NodeIds = absl::flat_hash_map<const Node*, size_t>;

// Streams, because a document of a million nodes would take many times the memory of its text.
class JsonWriter final : public detail::PunctuatedWriter {
 public:
  JsonWriter() : PunctuatedWriter(",") {}

  bool is_text() const override { return false; }
  void null() override { item("null"); }
  // Many readers hold numbers as doubles.
  void integer(int64_t value) override {
    constexpr int64_t exact = int64_t{1} << 53;
    item(value < -exact || value > exact ? absl::StrCat("\"", value, "\"") : absl::StrCat(value));
  }
  void real(double value) override {
    if (std::isfinite(value)) {
      item(Json(value).dump());
    } else if (std::isnan(value)) {
      text("NaN");
    } else {
      text(value > 0 ? "Infinity" : "-Infinity");
    }
  }
  void text(std::string_view value) override {
    try {
      item(Json(value).dump());
    } catch (const Json::type_error&) {  // not UTF-8
      item(absl::StrCat(R"({"base64":")", absl::Base64Escape(std::string(value)), "\"}"));
    }
  }
  void key(std::string_view name) override { open(Json(name).dump() + ':'); }
};

void write_child(JsonWriter& out, const Tree& child, const NodeIds& ids) {
  if (!child) {
    out.null();
    return;
  }
  out.begin_record();
  out.key("node");
  out.integer(static_cast<int64_t>(ids.at(child.node())));
  out.end_record();
}

// The members of a node's record, all but its id.
std::string members(const Tree& tree, const NodeIds& ids) {
  JsonWriter out;
  out.key("kind");
  out.text(tree.kind().qualified_name);
  out.key("tree");
  out.text(tree.kind().tree_name);
  out.key("fields");
  out.begin_record();
  for (const FieldInfo& field : tree.kind().fields) {
    out.key(field.name);
    if (field.type->shape == FieldType::Shape::value) {
      field.type->write(out, tree.field(field));
      continue;
    }
    const bool is_list = field.type->shape == FieldType::Shape::tree_list;
    if (is_list) out.begin_list();
    for (const Tree& child : detail::children_in(tree, field)) write_child(out, child, ids);
    if (is_list) out.end_list();
  }
  out.end_record();
  return out.take();
}

}  // namespace

std::string to_json(const Tree& tree, std::string_view phase, bool (*may_merge)(const Tree&)) {
  NodeIds ids;
  // Equal children have one id by now, so a node's hash and text identify it with no deep
  // comparison.
  absl::flat_hash_map<std::pair<size_t, std::string>, size_t> written;
  std::string nodes;
  const auto write = [&](const Tree& node) {
    const size_t identity = !may_merge || may_merge(node) ? node.hash() : written.size();
    const auto [entry, is_new] =
        written.try_emplace({identity, members(node, ids)}, written.size());
    const size_t id = entry->second;
    ids.emplace(node.node(), id);
    if (is_new)
      absl::StrAppend(&nodes, id == 0 ? "" : ",", R"({"id":)", id, ",", entry->first.second, "}");
  };
  walk_up(tree, [&](const Tree& node) { return !ids.contains(node.node()); }, write);
  const std::string root = tree ? std::to_string(ids.at(tree.node())) : "null";
  const std::string label = phase.empty() ? "" : R"(,"phase":)" + Json(phase).dump();
  return absl::StrCat(R"({"version":)", json_version, label, R"(,"root":)", root, R"(,"nodes":[)",
                      nodes, "]}");
}

}  // namespace graft
