#include "graft/testing/plan_test.h"

#include <absl/strings/str_split.h>

#include "graft/algebra/plans/renumber.h"

namespace graft {
namespace {

using Lines = std::vector<std::string>;

Tree renumbered(const Tree& tree) {
  Context context;
  return tree ? with_fresh_ids(tree, context) : tree;
}

Lines lines_of(const Tree& tree) {
  if (!tree) return {"(absent)"};
  return absl::StrSplit(Expr::holds(tree) ? to_string(tree) : outline(tree), '\n',
                        absl::SkipEmpty());
}

// A line for each node, with a mark on those that `other` lacks.
std::string shown(const Tree& tree, const Tree& other) {
  const Lines others = lines_of(other);
  std::string text;
  for (const std::string& line : lines_of(tree)) {
    text += (std::ranges::count(others, line) > 0 ? "\n    " : "\n  > ") + line;
  }
  return text + '\n';
}
std::string shown(const Tree& tree) { return shown(tree, tree); }

// Printing leaves out some fields, such as a column's type. This follows the first difference down.
std::string first_difference(Tree actual, Tree expected) {
  while (actual && expected && &actual.kind() == &expected.kind()) {
    for (const FieldInfo& field : actual.kind().fields) {
      const void* a = actual.field(field);
      const void* b = expected.field(field);
      if (field.type->shape != FieldType::Shape::value || field.type->equal(a, b)) continue;
      return fmt::format("{}.{} is {}, not {}", actual.kind().name, field.name,
                         value_text(*field.type, a), value_text(*field.type, b));
    }
    std::vector<Tree> ours;
    std::vector<Tree> theirs;
    actual.for_each_child([&](const Tree& child) { ours.push_back(child); });
    expected.for_each_child([&](const Tree& child) { theirs.push_back(child); });
    const auto [a, b] = std::ranges::mismatch(ours, theirs);
    if (a == ours.end() || b == theirs.end()) break;
    actual = *a;
    expected = *b;
  }
  return fmt::format("{} stands for {}", lines_of(actual).front(), lines_of(expected).front());
}

// Both are renumbered.
bool compare_trees(const Tree& actual, const Tree& expected, ::testing::MatchResultListener* why) {
  if (actual == expected) return true;
  *why << "which gives" << shown(actual, expected)
       << "First difference: " << first_difference(actual, expected);
  return false;
}

template <class Subject>
struct Described {
  using is_gtest_matcher = void;

  std::string description;
  std::function<bool(const Subject&, ::testing::MatchResultListener*)> matches;

  bool MatchAndExplain(const Subject& subject, ::testing::MatchResultListener* why) const {
    return matches(subject, why);
  }
  void DescribeTo(std::ostream* out) const { *out << description; }
  void DescribeNegationTo(std::ostream* out) const { *out << "anything but what " << description; }
};

// Renumbered, or absent if the rule does not fire.
Tree rewritten(const Rule& rule, const Tree& tree, Session& session) {
  const Job job = session.start();
  const CurrentContext current(job.context());
  // The ids that the rule draws must not be among the tree's.
  const Tree before = with_fresh_ids(tree, job.context());
  const Tree after = rule.rewrite(before, job.context(), {});
  return after == before ? Tree() : renumbered(after);
}

}  // namespace

void PrintTo(const Rule& rule, std::ostream* out) { *out << "the rule " << rule.name(); }
void PrintTo(const Plan& plan, std::ostream* out) { *out << shown(plan); }

namespace test {

::testing::Matcher<const Tree&> EqualsModuloIds(const Tree& expected) {
  const Tree wanted = renumbered(expected);
  return Described<Tree>{"is, but for its ids," + shown(wanted), [=](const Tree& tree, auto* why) {
                           return compare_trees(renumbered(tree), wanted, why);
                         }};
}

PlanTest::PlanTest() : session({.threads = 2}) {
  session.set("graft.validate", "true");
  session.set("spark.sql.session.timeZone", "UTC");
}

void PlanTest::load_plugin(const std::filesystem::path& path) {
  const Module module = load_module(path);
  session.add(module);
  for (const auto& placed : module.rules()) plugin_rules_.push_back(placed.rule);
  for (const auto& placed : module.batches()) {
    plugin_rules_.insert(plugin_rules_.end(), placed.batch.rules.begin(), placed.batch.rules.end());
  }
}

Rule PlanTest::rule(std::string_view name) const {
  const auto own = std::ranges::find(plugin_rules_, name, &Rule::name);
  if (own != plugin_rules_.end()) return *own;
  for (const std::string& phase_name : session.registry().phase_names()) {
    const auto phase = session.registry().require_phase(phase_name);
    for (const Phase::Batch& batch : phase->batches) {
      for (const Phase::Step& step : batch.steps) {
        if (step.rule.name() == name) return step.rule;
      }
    }
  }
  throw Error("RULE_NOT_FOUND", fmt::format("No loaded module adds a rule named {}.", name));
}

Tree PlanTest::tree_of(const Input& input) {
  const auto* query = std::get_if<std::string>(&input);
  return renumbered(query ? analyzed(*query) : std::get<Tree>(input));
}

::testing::Matcher<const Rule&> PlanTest::Rewrites(const Input& before, const Input& after) {
  const Tree input = tree_of(before);
  const Tree wanted = tree_of(after);
  return Described<Rule>{"rewrites" + shown(input) + "to" + shown(wanted, input),
                         [=, this](const Rule& rule, auto* why) {
                           const Tree result = rewritten(rule, input, session);
                           if (!result) *why << "which does not fire";
                           return result && compare_trees(result, wanted, why);
                         }};
}

::testing::Matcher<const Rule&> PlanTest::DoesNotFireOn(const Input& input) {
  const Tree tree = tree_of(input);
  return Described<Rule>{"leaves alone" + shown(tree), [=, this](const Rule& rule, auto* why) {
                           const Tree result = rewritten(rule, tree, session);
                           if (result) *why << "which fires, and gives" << shown(result, tree);
                           return !result;
                         }};
}

}  // namespace test
}  // namespace graft
