#include <absl/strings/str_replace.h>

#include <nlohmann/json.hpp>

#include "graft/algebra/algebra.h"
#include "graft/tools/viewer/replay.h"
#include "graft/tools/viewer/viewer.h"

namespace graft::viewer {

const char* page_template();

namespace {

using Json = nlohmann::json;

// The nodes of all the steps' plans. Steps share most of theirs, and each is written once.
class NodeTable {
 public:
  // The root's id, or null for a tree that cannot be drawn.
  Json add(const Tree& tree) {
    if (!tree || !is_printable(tree)) return {};
    std::vector<bool> is_new;
    const auto lines = outline_lines(tree, [&](const Tree& node) {
      is_new.push_back(ids_.try_emplace(node, ids_.size()).second);
      return is_new.back();
    });
    for (size_t i = 0; i < lines.size(); ++i) {
      const OutlineLine& line = lines[i];
      if (is_new[i]) {
        nodes_.push_back(
            {{"kind", line.node.kind().name}, {"text", line.text}, {"children", Json::array()}});
      }
      if (!line.parent) continue;
      nodes_[ids_.at(lines[*line.parent].node)]["children"].push_back(
          {{"id", ids_.at(line.node)}, {"nested", line.nested}});
    }
    return ids_.at(tree);
  }

  Json describe(const Step& step) {
    Json json = {{"before", add(step.before)},
                 {"after", add(step.after)},
                 {"removed", Json::array()},
                 {"added", Json::array()}};
    if (json["before"].is_null() || json["after"].is_null()) return json;
    for (const DiffLine& line : diff(step.before, step.after)) {
      if (line.mark == DiffLine::Mark::kept) continue;
      json[line.mark == DiffLine::Mark::added ? "added" : "removed"].push_back(ids_.at(line.node));
    }
    return json;
  }

  Json take() { return std::move(nodes_); }

 private:
  absl::flat_hash_map<Tree, size_t> ids_;
  Json nodes_ = Json::array();
};

}  // namespace

std::string to_html(std::string_view title, const Tree& plan, const Report& report) {
  NodeTable table;
  Json data = Json::parse(to_json(report));
  data["title"] = title;
  data["plan"] = table.add(plan);
  data["steps"] = Json::array();
  if (report.trace) {
    Step last;
    Json described;
    for (const Step& step : replay(*report.trace)) {
      if (step.before != last.before || step.after != last.after) described = table.describe(step);
      data["steps"].push_back(described);
      last = step;
    }
  }
  data["nodes"] = table.take();
  std::string why;
  for (const Verdict& verdict : report.why) why += to_string(verdict) + '\n';
  data["why"] = why;

  // Without a `<`, no text can end the script element or open a comment in it.
  const std::string json = absl::StrReplaceAll(
      data.dump(-1, ' ', false, Json::error_handler_t::replace), {{"<", "\\u003c"}});
  return absl::StrReplaceAll(page_template(), {{"{{data}}", json}});
}

}  // namespace graft::viewer
