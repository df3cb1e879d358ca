#include "graft/trees/diff.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cstdint>

#include "graft/trees/walk.h"

namespace graft {
namespace {

using Texts = std::span<const std::string_view>;
using Nodes = absl::flat_hash_set<const Node*>;

// Past this, the stretch between the first and the last difference counts as replaced.
constexpr size_t most_cells = size_t{1} << 24;

void align_middle(Texts before, Texts after, size_t offset, std::vector<Aligned>& result) {
  size_t i = 0;
  size_t j = 0;
  const size_t width = after.size() + 1;
  if ((before.size() + 1) * width <= most_cells) {
    std::vector<uint32_t> table((before.size() + 1) * width);
    const auto common = [&](size_t a, size_t b) -> uint32_t& { return table[a * width + b]; };
    for (size_t a = before.size(); a-- > 0;) {
      for (size_t b = after.size(); b-- > 0;) {
        common(a, b) = before[a] == after[b] ? common(a + 1, b + 1) + 1
                                             : std::max(common(a + 1, b), common(a, b + 1));
      }
    }
    while (i < before.size() && j < after.size()) {
      if (before[i] == after[j]) {
        result.push_back({offset + i++, offset + j++});
      } else if (common(i + 1, j) >= common(i, j + 1)) {
        result.push_back({offset + i++, std::nullopt});
      } else {
        result.push_back({std::nullopt, offset + j++});
      }
    }
  }
  while (i < before.size()) result.push_back({offset + i++, std::nullopt});
  while (j < after.size()) result.push_back({std::nullopt, offset + j++});
}

Nodes nodes_of(const Tree& tree) {
  Nodes nodes;
  const auto note = [&](const Tree& node) {
    nodes.insert(node.node());
    return Next::descend;
  };
  walk(tree, note, KindSet::all(), Scope::enter_nested);
  return nodes;
}

std::vector<OutlineLine> lines_apart_from(const Tree& tree, const Tree& other) {
  if (!tree) return {};
  const Nodes shared = other ? nodes_of(other) : Nodes();
  return outline_lines(tree, [&](const Tree& node) { return !shared.contains(node.node()); });
}

std::vector<std::string_view> texts_of(const std::vector<OutlineLine>& lines) {
  std::vector<std::string_view> texts;
  for (const OutlineLine& line : lines) texts.push_back(line.text);
  return texts;
}

}  // namespace

std::vector<Aligned> align(Texts before, Texts after) {
  const size_t shorter = std::min(before.size(), after.size());
  std::vector<Aligned> result;
  size_t head = 0;
  for (; head < shorter && before[head] == after[head]; ++head) result.push_back({head, head});
  size_t tail = 0;
  while (head + tail < shorter && before.rbegin()[tail] == after.rbegin()[tail]) ++tail;
  align_middle(before.subspan(head, before.size() - head - tail),
               after.subspan(head, after.size() - head - tail), head, result);
  for (; tail > 0; --tail) result.push_back({before.size() - tail, after.size() - tail});
  return result;
}

std::vector<DiffLine> diff(const Tree& before, const Tree& after) {
  using enum DiffLine::Mark;
  const auto old_lines = lines_apart_from(before, after);
  const auto new_lines = lines_apart_from(after, before);
  std::vector<DiffLine> lines;
  for (const auto& [was, is] : align(texts_of(old_lines), texts_of(new_lines))) {
    if (!is) {
      lines.push_back({old_lines[*was], removed});
    } else if (!was) {
      lines.push_back({new_lines[*is], added});
    } else if (const auto& old = old_lines[*was], &now = new_lines[*is];
               old.folded && now.folded && old.node != now.node) {
      // Alike in their first lines only.
      lines.push_back({old, removed});
      lines.push_back({now, added});
    } else {
      lines.push_back({now, kept});
    }
  }
  return lines;
}

}  // namespace graft
