#include "graft/session/trace/miss.h"

#include <absl/strings/str_join.h>

#include "graft/algebra/algebra.h"
#include "graft/session/trace/trace.h"
#include "graft/trees/near_miss.h"
#include "graft/trees/wording.h"

namespace graft {
namespace {

using Shape = FieldType::Shape;

std::string text_of(const Subject& subject) {
  const auto& [type, address] = subject;
  if (type->shape == Shape::value) return shortened(value_text(*type, address));
  const std::string trees =
      absl::StrJoin(type->trees(address), ", ",
                    [](std::string* out, const Tree& tree) { *out += headline(tree); });
  return type->shape == Shape::tree ? trees : '[' + shortened(trees) + ']';
}

// Patterns name kinds, which an expression's text does not. And 0 may be an INT or a BIGINT.
std::string described(const Subject& subject) {
  std::string text = '`' + text_of(subject) + '`';
  if (subject.type->shape != Shape::tree) return text;
  const Tree& tree = subject.type->trees(subject.address)[0];
  if (!Expr::holds(tree)) return text;
  const Expr expr(tree);
  return fmt::format("{} ({}{})", text, tree.kind().name,
                     resolved(expr) ? ", " + to_sql(type_of(expr)) : "");
}

std::string mismatch(const PatternOutcome& outcome) {
  const std::string place = outcome.path.empty() ? "the node" : '`' + outcome.path + '`';
  const std::string wanted =
      outcome.earlier.type
          ? fmt::format("`{}` again, which is {}", outcome.failed->text, described(outcome.earlier))
          : '`' + to_string(*outcome.failed) + '`';
  return fmt::format("The pattern failed at {}: wanted {}, found {}.", place, wanted,
                     described(outcome.found));
}

std::string captures(const PatternOutcome& outcome) {
  std::vector<std::string> ways;
  for (const auto& match : outcome.matches) {
    std::string way;
    for (const auto& [name, subject] : match) {
      way += fmt::format("\n  {} = {}", name, text_of(subject));
    }
    if (std::ranges::count(ways, way) == 0) ways.push_back(std::move(way));
  }
  return ways[0].empty() ? "." : ", with" + absl::StrJoin(ways, "\nand with");
}

}  // namespace

std::string_view to_string(Miss::Cause cause) {
  constexpr std::string_view names[] = {"pattern",      "guard",    "declined",
                                        "out_of_reach", "too_late", "preempted"};
  return names[static_cast<size_t>(cause)];
}

std::string headline(const Tree& tree) {
  // Printing each node of a long chain of ORs would take quadratic time, for 120 letters each.
  constexpr uint32_t largest_quoted = 200;
  if (!is_printable(tree) || (Expr::holds(tree) && tree.size() > largest_quoted)) {
    return fmt::format("{} of {} nodes", tree.kind().name, tree.size());
  }
  if (!tree || Expr::holds(tree)) return shortened(to_string(tree));
  return shortened(outline_lines(tree, [](const Tree&) { return false; })[0].text);
}

Miss examine(const Case& which, const Tree& node, Context& context) {
  using enum Miss::Cause;
  const PatternInfo info = which.pattern();
  Miss miss{pattern, 0, which.source(), to_string(info), headline(node), {}};
  try {
    const CurrentContext current(context);
    const PatternOutcome outcome = try_pattern(info, node);
    miss.parts_matched = outcome.parts_matched;
    if (outcome.failed) {
      miss.reason = mismatch(outcome);
    } else if (which.admits(node, context)) {
      miss.cause = declined;
      miss.reason =
          "The case matched, but its body declined or changed nothing" + captures(outcome);
    } else if (!which.source().guard.empty()) {
      miss.cause = guard;
      miss.reason = fmt::format("The pattern matched, but the guard `{}` was false{}",
                                which.source().guard, captures(outcome));
    } else {
      miss.reason = "The pattern failed at an absent child, or at a capture in a list of values.";
    }
  } catch (const std::exception& error) {
    miss.cause = guard;
    miss.reason = fmt::format("The guard or a test in the pattern threw: {}", error.what());
  }
  return miss;
}

}  // namespace graft
