#include <absl/strings/str_replace.h>

#include "graft/algebra/algebra.h"
#include "graft/session/trace/trace.h"

namespace graft {
namespace {

using enum DiffLine::Mark;

constexpr uint32_t most_printed_nodes = 1'000'000;

bool is_changed(const DiffLine& line) { return line.mark != kept; }

std::vector<DiffLine> whole(const Tree& tree, DiffLine::Mark mark) {
  std::vector<DiffLine> lines;
  if (!tree) return lines;
  if (!is_printable(tree)) {
    const auto text = fmt::format("{} of {} nodes", tree.kind().name, tree.size());
    lines.push_back({{.node = tree, .text = text}, mark});
  } else if (Expr::holds(tree)) {
    const auto text = absl::StrReplaceAll(to_string(tree), {{"\n", "\\n"}});
    lines.push_back({{.node = tree, .text = text}, mark});
  } else {
    for (OutlineLine& line : outline_lines(tree)) lines.push_back({std::move(line), mark});
  }
  return lines;
}

// Keeps a line of context on each side of a change.
std::vector<DiffLine> abridged(const std::vector<DiffLine>& lines) {
  const auto is_far = [&](size_t i) {
    return i < lines.size() && !is_changed(lines[i]) && (i == 0 || !is_changed(lines[i - 1])) &&
           (i + 1 == lines.size() || !is_changed(lines[i + 1]));
  };
  std::vector<DiffLine> shown;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!is_far(i) || !is_far(i + 1)) {
      shown.push_back(lines[i]);
      continue;
    }
    const size_t first = i;
    while (is_far(i + 1)) ++i;
    shown.push_back({{.text = fmt::format("({} unchanged lines)", i - first + 1)}, kept});
  }
  return shown;
}

std::string table_of_rules(const Trace& trace) {
  size_t width = 4;
  for (const auto& tally : trace.tallies()) width = std::max(width, tally.rule.size());
  constexpr auto row = "{:<{}} {:>10} {:>9} {:>6}  {}\n";
  std::string text = fmt::format(row, "rule", width, "time (ms)", "attempts", "hits", "batch");
  for (const auto& tally : trace.tallies_by_time()) {
    const std::chrono::duration<double, std::milli> time = tally.time;
    text += fmt::format(row, tally.rule, width, fmt::format("{:.3f}", time.count()), tally.attempts,
                        tally.hits, tally.phase + " / " + tally.batch);
  }
  return text;
}

}  // namespace

bool is_printable(const Tree& tree) { return !tree || tree.size() <= most_printed_nodes; }

std::vector<DiffLine> shown_diff(const Trace::Firing& firing) {
  const auto& [tally, pass, source, before, after] = firing;
  if (!is_printable(before) || !is_printable(after) || Expr::holds(before)) {
    auto lines = whole(before, after ? removed : kept);
    std::ranges::move(whole(after, added), std::back_inserter(lines));
    return lines;
  }
  if (!after) return {{outline_lines(before, [](const Tree&) { return false; })[0], kept}};
  const auto lines = diff(before, after);
  if (std::ranges::any_of(lines, is_changed)) return abridged(lines);
  return {
      lines[0],
      {{.text = "(only the shape changed, or something not printed, such as nullability)"}, kept}};
}

std::string to_string(const Trace& trace) {
  std::string text;
  size_t number = 0;
  for (const Trace::Firing& firing : trace.firings()) {
    const Trace::Tally& by = trace.tallies()[firing.tally];
    text += fmt::format("{}. {} in {} / {}{} ({}:{})\n", ++number, by.rule, by.phase, by.batch,
                        firing.pass ? "" : ", on demand", firing.source.file, firing.source.line);
    for (const DiffLine& line : shown_diff(firing)) {
      text += fmt::format("  {} {}{}{}\n", static_cast<char>(line.mark), line.margin, line.text,
                          line.folded ? " ..." : "");
    }
    text += '\n';
  }
  if (const size_t count = trace.answers_left_out()) {
    text +=
        fmt::format("Counted but not shown: {} answers of built-in on-demand rules.\n\n", count);
  }
  return text + table_of_rules(trace);
}

}  // namespace graft
