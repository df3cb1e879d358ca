#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "graft/tools/viewer/viewer.h"
#include "graft/trees/wording.h"

namespace graft::viewer {
namespace {

constexpr size_t label_width = 56;

// Graphviz reads escapes such as \N, and HTML entities, inside quotes.
std::string escaped(std::string_view text) {
  std::string plain = absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
  std::ranges::replace_if(plain, [](unsigned char c) { return c < ' '; }, ' ');
  return plain;
}

std::string wrapped(std::string_view text) {
  std::string label;
  size_t width = 0;
  for (const std::string_view whole : absl::StrSplit(text, ' ')) {
    const std::string word = shortened(whole);
    if (width > 0) {
      const bool fits = width + word.size() < label_width;
      label += fits ? " " : "\\l    ";
      width = fits ? width + 1 : 4;
    }
    label += escaped(word);
    width += word.size();
  }
  return label + "\\l";
}

std::string figures(const MeasuredPlan::Line& line) {
  return fmt::format(
      "{}{}, {:.3f} ms\\l", line.rows ? fmt::format("{} rows", *line.rows) : "not run",
      line.estimated_rows ? fmt::format(" (estimated {:.0f})", *line.estimated_rows) : "",
      absl::ToDoubleMilliseconds(line.time));
}

}  // namespace

std::string to_dot(const Tree& plan, const Report& report) {
  std::string dot =
      "digraph plan {\n  ordering=out;\n"
      "  node [shape=box, style=rounded, fontname=\"monospace\", fontsize=10];\n"
      "  edge [dir=back];\n";
  const auto lines = outline_lines(plan);
  for (size_t i = 0; i < lines.size(); ++i) {
    dot += fmt::format("  n{} [label=\"{}{}\"];\n", i, wrapped(lines[i].text),
                       report.measured ? figures(report.measured->lines[i]) : "");
    if (const auto parent = lines[i].parent) {
      dot += fmt::format("  n{} -> n{}{};\n", *parent, i, lines[i].nested ? " [style=dashed]" : "");
    }
  }
  return dot + "}\n";
}

}  // namespace graft::viewer
