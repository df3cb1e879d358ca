#include "graft/tools/check/generator.h"

#include <algorithm>
#include <array>
#include <optional>

#include "graft/algebra/algebra.h"
#include "graft/tools/check/expressions.h"
#include "graft/tools/check/motifs.h"
#include "graft/tools/check/tables.h"
#include "graft/tools/check/windows.h"

namespace graft::check {
namespace {

using Shape = PatternInfo::Form;

constexpr size_t max_scans = 4;  // so that joins stay small
constexpr std::array both_sides{Side::left, Side::right};
constexpr std::array correlated{Side::any, Side::any, Side::outer};
constexpr std::array<std::pair<JoinType, const char*>, 8> join_words{{
    {JoinType::inner, "JOIN"},
    {JoinType::inner, "JOIN"},
    {JoinType::left, "LEFT JOIN"},
    {JoinType::right, "RIGHT JOIN"},
    {JoinType::full, "FULL JOIN"},
    {JoinType::semi, "SEMI JOIN"},
    {JoinType::anti, "ANTI JOIN"},
    {JoinType::single, nullptr},  // only a scalar subquery makes one
}};

constexpr std::array join_hints{"BROADCAST", "SHUFFLE_HASH", "MERGE", "SHUFFLE_REPLICATE_NL"};

class Generator {
 public:
  Generator(const Steering& steering, Random& random)
      : steering_(steering),
        random_(random),
        expressions_(steering, random, [this](const Wish& wish) { return subquery_input(wish); }) {}

  Term query() {
    const auto& patterns = steering_.patterns;
    const Wish wish =
        patterns.empty() ? Wish() : Wish(patterns[random_.below(patterns.size())], random_);
    const bool is_open = !wish.kind() && !wish.is_test();
    Term query;
    if (!is_open && (!wish.kind() || wish.kind()->tree_name == "Expr")) {
      query = holding(wish);
    } else if (random_.percent(is_open ? 40 : 25)) {
      query = motif(expressions_, random_, [&](int depth) { return relation(depth); });
    } else {
      query = relation(static_cast<int>(random_.between(1, 3)), wish);
    }
    while (random_.percent(30)) query = above(std::move(query));
    if (random_.percent(10)) plant_guard(query, expressions_, random_);
    return query;
  }

  void change(Term& query) {
    Term& term = *random_.pick(terms_in(query));
    scans_ = max_scans - 1;
    // The term may be inside a subquery, but a change above the whole query is not.
    nesting_ = &term == &query ? 0 : 2;
    if (term.is_scalar()) {
      term = expressions_.scalar(term.type, {.depth = random_.percent(50) ? -1 : 1});
    } else if (term.role == Role::join || term.role == Role::limit) {
      term.text = term.role == Role::limit
                      ? limit_clause({})
                      : join_words[random_.below(join_words.size() - 1)].second;
    } else if (&term == &query) {
      term = above(term);
    } else if (term.role == Role::table) {
      term = relation(1);
    }
  }

  Expressions& expressions() { return expressions_; }

 private:
  struct Operator {
    int weight;
    std::vector<std::string_view> kinds;  // that a pattern may name it by
    Term (Generator::*make)(int depth, const Wish&);
  };
  static const std::vector<Operator>& operators() {
    static const std::vector<Operator> all{
        {2, {"Scan", "ScanExec", "UnresolvedRelation"}, &Generator::table},
        {0, {"Values", "ValuesExec", "UnresolvedValues"}, &Generator::inline_table},
        {8, {"Filter", "FilterExec"}, &Generator::filter},
        {5, {"Project", "ProjectExec", "Select"}, &Generator::project},
        {4, {"Aggregate", "HashAggregateExec", "Select"}, &Generator::aggregate},
        {0, {"Expand", "ExpandExec"}, &Generator::grouping_sets},
        {3, {"Window", "WindowExec"}, &Generator::window},
        {7, {"Join", "HashJoinExec", "JoinFilterExec", "UnresolvedJoin"}, &Generator::join},
        {2, {"MarkJoin"}, &Generator::mark_join},
        {1, {"Sort", "SortExec"}, &Generator::sort},
        {3, {"Limit", "LimitExec", "UnresolvedLimit"}, &Generator::limit},
        {3, {"Union", "UnionExec"}, &Generator::set_operation},
        {1, {"Generate", "GenerateExec", "LateralView"}, &Generator::generate},
        {1, {"Pivot", "Unpivot"}, &Generator::pivot},
        {1, {"Shared", "SharedExec", "With"}, &Generator::common_table},
        {0, {"Recursion", "RecursionExec", "WorkingTable"}, &Generator::recursion},
    };
    return all;
  }

  Term relation(int depth, const Wish& wish = {}) {
    std::vector<const Operator*> lots;
    for (const Operator& one : operators()) {
      const auto is_asked = [&](std::string_view kind) { return wish.asks_for(kind); };
      if (std::ranges::any_of(one.kinds, is_asked)) lots.push_back(&one);
    }
    if (!lots.empty()) return (this->*random_.pick(lots)->make)(depth, wish);
    if (given_) return *std::exchange(given_, std::nullopt);
    if (depth <= 0 || scans_ >= max_scans) {
      return random_.percent(8) ? inline_table(0, {}) : table(0, {});
    }
    for (const Operator& one : operators()) lots.insert(lots.end(), one.weight, &one);
    return (this->*random_.pick(lots)->make)(depth, {});
  }

  Term input(int depth, const Wish& wish, std::string_view path = "child") {
    return relation(depth - 1, wish.at(path, random_));
  }

  // A random operator over `term`.
  Term above(Term term) {
    given_ = std::move(term);
    const std::array makers{&Generator::filter, &Generator::project, &Generator::aggregate,
                            &Generator::limit,  &Generator::join,    &Generator::sort};
    return (this->*makers[random_.below(scans_ < max_scans ? 6 : 4)])(1, {});
  }

  // A query with an expression that fits the wish.
  Term holding(const Wish& wish) {
    const int depth = random_.percent(60) ? 1 : 2;
    if (wish.asks_for("SortOrder")) {
      return {.role = Role::sort, .parts = {sort_key(wish)}, .inputs = {relation(depth - 1)}};
    }
    if (wish.asks_for("WindowCall")) return window_with(depth, {}, wish);
    if (wish.asks_for("AggregateCall") ||
        (wish.asks_for("UnresolvedFunction") && random_.percent(30))) {
      Term term = aggregate(depth, {});
      term.parts.push_back(expressions_.aggregate_call({.depth = 1}, wish));
      return term;
    }
    Term part = expressions_.scalar({}, place(static_cast<int>(random_.between(1, 2))), wish);
    if (random_.percent(25)) part = expressions_.around(part, {.depth = 1});
    if (part.type.is(TypeId::boolean) && random_.percent(35)) {
      return {.role = Role::filter, .parts = {part}, .inputs = {relation(depth - 1)}};
    }
    return {.role = Role::project, .parts = {part}, .inputs = {relation(depth - 1)}};
  }

  // How often a subquery is run is not defined, so none draws random numbers.
  Place place(int depth) const {
    return {.depth = depth,
            .subqueries = nesting_ < 2 && scans_ < max_scans,
            .random = nesting_ == 0,
            .sides = nesting_ > 0 ? correlated : std::span<const Side>()};
  }

  Term subquery_input(const Wish& wish) {
    ++nesting_;
    ++scans_;
    auto held = std::exchange(given_, std::nullopt);
    Term term = relation(random_.percent(70) ? 0 : 1, wish);
    if (!wish.kind() && random_.percent(55)) {
      term = {.role = Role::filter, .parts = {link(Side::any, Side::outer)}, .inputs = {term}};
    }
    given_ = std::move(held);
    --nesting_;
    return term;
  }

  static Term operation(std::string sql, std::vector<Term> parts) {
    return {Role::operation, TypeId::boolean, std::move(sql), std::move(parts)};
  }

  // A condition between two relations, mostly with an equality.
  Term link(Side one, Side other) {
    const std::array sides{one, other};
    const DataType type = expressions_.some_type();
    const char* test = random_.pick(
        std::array{"($0 = $1)", "($0 = $1)", "($0 = $1)", "($0 = $1)", "($0 <=> $1)", "($0 < $1)"});
    Term key = operation(test, {expressions_.column(type, one), expressions_.column(type, other)});
    if (random_.percent(55)) return key;
    Term more = expressions_.scalar(TypeId::boolean, {.depth = 1, .sides = sides});
    return random_.percent(35) ? more : operation("($0 AND $1)", {key, more});
  }

  size_t length(const Wish& list, size_t least, size_t most) {
    if (list.is(Shape::list)) return list.size();
    return random_.between(list.is(Shape::has) ? std::max<size_t>(least, 1) : least, most);
  }
  Wish element(const Wish& list, size_t index) { return list.at(std::to_string(index), random_); }

  Term table(int /*depth*/, const Wish& /*wish*/) {
    ++scans_;
    return {.role = Role::table, .number = random_.next(), .table = random_.below(table_count)};
  }

  Term inline_table(int depth, const Wish& wish) {
    Term term = table(depth, wish);
    term.role = Role::inline_table;
    return term;
  }

  Term filter(int depth, const Wish& wish) {
    const Wish child = wish.at("child", random_);
    if (child.asks_for("MarkJoin")) return subquery_filter(depth, child);
    Term term{.role = Role::filter, .inputs = {relation(depth - 1, child)}};
    const Place where = place(random_.pick(std::array{0, 0, 0, 1, 1, 2}));
    term.parts = {expressions_.scalar(TypeId::boolean, where, wish.at("condition", random_))};
    return term;
  }

  Term subquery_filter(int depth, const Wish& join) {
    Term term{.role = Role::filter, .inputs = {input(depth, join, "left")}};
    Term test = expressions_.subquery(TypeId::boolean, {.depth = 0});
    if (random_.percent(45)) test = operation("(NOT $0)", {test});
    if (random_.percent(25)) test = expressions_.around(test, {.depth = 1});
    if (!test.type.is(TypeId::boolean)) term.role = Role::project;
    term.parts = {test};
    return term;
  }

  Term mark_join(int depth, const Wish& wish) {
    Term term = subquery_filter(depth, wish);
    if (random_.percent(35)) term.role = Role::project;
    return term;
  }

  Term project(int depth, const Wish& wish) {
    Term term{.role = Role::project, .inputs = {input(depth, wish)}};
    const Wish columns = wish.at("columns", random_);
    for (size_t i = 0, count = std::max<size_t>(length(columns, 1, 3), 1); i < count; ++i) {
      const DataType type = columns.is(Shape::list) || columns.is(Shape::has) || random_.percent(85)
                                ? DataType()
                                : TypeId::boolean;
      term.parts.push_back(expressions_.scalar(type, place(1), element(columns, i)));
    }
    return term;
  }

  Term aggregate(int depth, const Wish& wish) {
    const Wish child = wish.at("child", random_);
    if (child.asks_for("Expand") || child.asks_for("ExpandExec"))
      return grouping_sets(depth, child);
    Term term{.role = Role::aggregate, .text = "$0", .inputs = {relation(depth - 1, child)}};
    const Wish keys = wish.at("keys", random_);
    const Wish calls = wish.at("aggregates", random_);
    for (size_t i = 0, count = keys.is(Shape::value) ? 0 : length(keys, 0, 2); i < count; ++i) {
      const Place key{.depth = random_.percent(75) ? -1 : 1};
      term.parts.push_back(expressions_.scalar({}, key, element(keys, i)));
    }
    const size_t least = term.parts.empty() ? 1 : 0;
    const size_t count = std::max(calls.is(Shape::value) ? 0 : length(calls, least, 2), least);
    for (size_t i = 0; i < count; ++i) {
      term.parts.push_back(expressions_.aggregate_call({.depth = 1}, element(calls, i)));
    }
    if (random_.percent(6)) term.text = "ROLLUP($0)";
    return term;
  }

  Term grouping_sets(int depth, const Wish& wish) {
    Term term = aggregate(depth, wish);
    term.text = random_.percent(50) ? "ROLLUP($0)" : "CUBE($0)";
    term.parts.insert(term.parts.begin(), expressions_.column(expressions_.some_type()));
    return term;
  }

  Term window(int depth, const Wish& wish) {
    return window_with(depth, wish, wish.at("calls.0.child", random_));
  }

  Term window_with(int depth, const Wish& wish, const Wish& call) {
    Term term{.role = Role::window,
              .text = window_frame(random_),
              .parts = {window_call(expressions_, call, random_)},
              .inputs = {input(depth, wish)}};
    const Wish keys = wish.at("partition", random_);
    for (size_t i = 0, count = keys.is(Shape::value) ? 0 : length(keys, 0, 2); i < count; ++i) {
      const Place key{.depth = random_.percent(85) ? -1 : 1};
      term.parts.push_back(expressions_.scalar({}, key, element(keys, i)));
    }
    const Wish order = wish.at("order", random_);
    for (size_t i = 0, count = order.is(Shape::value) ? 0 : length(order, 0, 2); i < count; ++i) {
      term.parts.push_back(sort_key(element(order, i)));
    }
    return term;
  }

  // The input of a subquery that has at most one row for each outer row.
  Term one_group(DataType type) {
    const Term key = expressions_.column(type);
    const Term groups{
        .role = Role::aggregate, .text = "$0", .parts = {key}, .inputs = {table(0, {})}};
    return {.role = Role::filter,
            .parts = {operation("($0 = $1)", {key, expressions_.column(type, Side::outer)})},
            .inputs = {groups}};
  }

  Term join(int depth, const Wish& wish) {
    const Wish wanted = wish.at("type", random_);
    std::vector<const char*> words;
    for (const auto& [type, word] : join_words) {
      if (wanted.allows(type)) words.push_back(word);
    }
    const char* word = words.empty() ? "JOIN" : random_.pick(words);
    if (!word) {
      const DataType type = expressions_.some_type();
      Term term{.role = Role::project,
                .parts = {expressions_.column(type), expressions_.subquery(type, {})},
                .inputs = {input(depth, wish, "left")}};
      if (words.size() == 1 && term.parts[1].role == Role::subquery && random_.percent(50)) {
        term.parts[1].inputs = {one_group(type)};
      }
      return term;
    }
    ++scans_;  // held for the right side
    Term term{.role = Role::join, .text = word, .inputs = {input(depth, wish, "left")}};
    --scans_;
    term.inputs.push_back(input(random_.percent(50) ? depth : 1, wish, "right"));
    if (!wish.kind() && random_.percent(30)) std::swap(term.inputs[0], term.inputs[1]);
    if (random_.percent(10)) term.hint = random_.pick(join_hints);
    const Wish on = wish.at("condition", random_);
    term.parts = {on.kind() || on.is_test()
                      ? expressions_.scalar(TypeId::boolean, {.depth = 1, .sides = both_sides}, on)
                      : link(Side::left, Side::right)};
    return term;
  }

  Term sort_key(const Wish& wish) {
    const auto flag = [&](std::string_view field) {
      const bool guess = random_.percent(50);
      return wish.at(field, random_).allows(guess) ? guess : !guess;
    };
    std::string text = flag("ascending") ? "$0 ASC" : "$0 DESC";
    text += flag("nulls_first") ? " NULLS FIRST" : " NULLS LAST";
    const Place key{.depth = random_.percent(70) ? -1 : 1};
    return {.role = Role::sort_key,
            .text = text,
            .parts = {expressions_.scalar({}, key, wish.at("child", random_))}};
  }

  Term sort(int depth, const Wish& wish) {
    Term term{.role = Role::sort, .inputs = {input(depth, wish)}};
    const Wish order = wish.at("order", random_);
    for (size_t i = 0, count = std::max<size_t>(length(order, 1, 2), 1); i < count; ++i) {
      term.parts.push_back(sort_key(element(order, i)));
    }
    if (!wish.asks_for("SortExec") || random_.percent(50)) return term;
    return {.role = Role::limit, .text = limit_clause({}), .inputs = {term}};
  }

  std::string limit_clause(const Wish& wish) {
    using Count = std::optional<uint64_t>;
    std::vector<Count> counts{0, 1, 1, 1, 2, 2, 3, 5, 100, std::nullopt};
    std::vector<uint64_t> offsets{0, 0, 0, 0, 1, 1, 2};
    const Wish count_wish = wish.at("count", random_);
    const Wish offset_wish = wish.at("offset", random_);
    std::erase_if(counts, [&](Count one) { return !count_wish.allows(one); });
    std::erase_if(offsets, [&](uint64_t one) { return !offset_wish.allows(one); });
    const Count count = counts.empty() ? 1 : random_.pick(counts);
    const uint64_t offset = offsets.empty() ? 0 : random_.pick(offsets);
    if (!count) return fmt::format("OFFSET {}", offset);
    return fmt::format("LIMIT {}{}", *count, offset > 0 ? fmt::format(" OFFSET {}", offset) : "");
  }

  // Only under an order do the rows count, and not just their number.
  Term limit(int depth, const Wish& wish) {
    const Wish child = wish.at("child", random_);
    const bool sorted = !child.kind() && random_.percent(70);
    return {.role = Role::limit,
            .text = limit_clause(wish),
            .inputs = {sorted ? sort(depth, {}) : relation(depth - 1, child)}};
  }

  Term set_operation(int depth, const Wish& wish) {
    constexpr std::array words{"UNION ALL", "UNION ALL",     "UNION ALL", "UNION",
                               "INTERSECT", "INTERSECT ALL", "EXCEPT",    "EXCEPT ALL"};
    Term term{.role = Role::set_operation, .text = wish.kind() ? words[0] : random_.pick(words)};
    const Wish inputs = wish.at("inputs", random_);
    const size_t count = std::max<size_t>(length(inputs, 2, random_.percent(80) ? 2 : 3), 2);
    for (size_t i = 0; i < count; ++i)
      term.inputs.push_back(relation(depth - 1, element(inputs, i)));
    return term;
  }

  // An operator over one input, with some expressions of one type.
  Term with_parts(Role role, std::string text, Term input, DataType type, size_t least) {
    Term term{.role = role,
              .text = std::move(text),
              .inputs = {std::move(input)},
              .number = random_.next()};
    for (size_t i = 0, count = random_.between(least, 3); i < count; ++i) {
      term.parts.push_back(expressions_.scalar(type, {.depth = random_.percent(60) ? 0 : 1}));
    }
    return term;
  }

  Term generate(int depth, const Wish& wish) {
    constexpr std::array forms{
        " LATERAL VIEW explode($0) $1 AS $2", " LATERAL VIEW OUTER explode($0) $1 AS $2",
        ", LATERAL explode($0) AS $1($2)", " LEFT JOIN LATERAL explode($0) AS $1($2)"};
    const char* form = random_.pick(forms);
    Term rows = input(depth, wish);
    return with_parts(Role::generate, form, std::move(rows), expressions_.some_type(), 1);
  }

  Term pivot(int depth, const Wish& wish) {
    Term rows = input(depth, wish);
    if (!wish.asks_for("Unpivot") && (wish.kind() || random_.percent(50))) {
      return with_parts(Role::pivot, "", std::move(rows), {}, 2);
    }
    const char* words = random_.percent(50) ? "UNPIVOT" : "UNPIVOT INCLUDE NULLS";
    return with_parts(Role::unpivot, words, std::move(rows), expressions_.some_type(), 2);
  }

  // Only a WITH query that aggregates stays shared.
  Term common_table(int depth, const Wish& wish) {
    if (!wish.kind() && random_.percent(25)) return recursion(depth, wish);
    Term rows = random_.percent(70) ? aggregate(depth, {}) : input(depth, wish);
    return with_parts(Role::common_table, "", std::move(rows), TypeId::boolean, 2);
  }

  Term recursion(int depth, const Wish& wish) {
    return with_parts(Role::recursion, "", input(depth, wish, "anchor"), TypeId::boolean, 1);
  }

  const Steering& steering_;
  Random& random_;
  Expressions expressions_;
  std::optional<Term> given_;  // the next input that nothing is wished of
  size_t scans_ = 0;
  int nesting_ = 0;  // of subqueries
};

}  // namespace

Trial generate(const Steering& steering, Random& random) {
  Generator generator(steering, random);
  Trial trial{.query = generator.query()};
  trial.tables = tables_for(trial.query, generator.expressions(), random);
  fill_tables(trial, generator.expressions(), random);
  return trial;
}

Trial mutate(Trial trial, const Steering& steering, Random& random) {
  Generator generator(steering, random);
  if (random.percent(65)) generator.change(trial.query);
  if (random.percent(25)) trial.tables = tables_for(trial.query, generator.expressions(), random);
  fill_tables(trial, generator.expressions(), random);
  return trial;
}

}  // namespace graft::check
