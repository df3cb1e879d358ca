#include "graft/tools/check/sql_text.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "graft/tools/check/table_text.h"
#include "graft/tools/check/values.h"
#include "graft/tools/check/windows.h"

namespace graft::check {
namespace {

using Texts = std::vector<std::string>;

struct Visible {
  std::string name;  // no other in the query has it
  DataType type;
  uint64_t key;
  Trust trust = Trust::exact;
  Side side = Side::any;
};
using Columns = std::vector<Visible>;

enum class Clause : uint8_t { table, join, where, select, order, limit };

// A query as far as its `last` clause. Up to `where`, the text is what follows FROM.
struct Block {
  std::string text;
  Clause last;
  Columns columns;

  bool is_table() const { return last == Clause::table; }
  std::string query() const { return last < Clause::select ? "SELECT * FROM " + text : text; }
  // The text to which `next` can be added.
  std::string before(Clause next) const {
    const Block open = last < next ? *this : Block{"(" + query() + ")", Clause::table, {}};
    return next > Clause::select ? open.query() : open.text;
  }
};

std::string listed(const Texts& texts) { return absl::StrJoin(texts, ", "); }

uint64_t mixed(uint64_t a, uint64_t b) {
  const UInt128 product = UInt128{a ^ 0x9e3779b97f4a7c15U} * (b ^ 0xd1b54a32d192ed03U);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
}

Columns joined(Columns first, const Columns& second, Side side) {
  for (const Visible& column : second) first.emplace_back(column).side = side;
  return first;
}

// The choice does not change when other columns leave the scope, which shrinking relies on.
const Visible* best_for(const Term& term, const Columns& scope, auto suits) {
  const auto rank = [&](const Visible& column) {
    const bool near = term.side == Side::any    ? column.side != Side::outer
                      : term.side == Side::last ? &column == &scope.back()
                                                : column.side == term.side;
    return std::pair(near, mixed(term.number, column.key));
  };
  const Visible* best = nullptr;
  for (const Visible& column : scope) {
    if (column.trust != Trust::exact || !suits(column.type)) continue;
    if (!best || rank(column) > rank(*best)) best = &column;
  }
  return best;
}

std::string filled(const std::string& form, const Texts& parts) {
  std::vector<std::pair<std::string, std::string>> holes;
  for (const std::string& part : parts) holes.emplace_back(fmt::format("${}", holes.size()), part);
  return absl::StrReplaceAll(form, holes);
}

// A total order breaks ties by every column that may be read.
void break_ties(Texts& keys, Columns& columns) {
  for (Visible& column : columns) {
    const auto has_it = [&](const std::string& key) { return key.starts_with(column.name + " "); };
    if (column.trust != Trust::exact) {
      column.trust = Trust::arbitrary;
    } else if (std::ranges::none_of(keys, has_it)) {
      keys.push_back(column.name);
    }
  }
}

class Printer {
 public:
  explicit Printer(const Trial& trial) : trial_(trial) {}

  SqlText run() {
    const Term& root = trial_.query;
    const Block block = root.role == Role::sort ? sort(root, {}, true) : relation(root, {});
    sql_.query = block.query();
    sql_.expectation.ordered = is_sorted(root);
    for (const Visible& column : block.columns) {
      // Where large values cancel, no tolerance covers the rounding.
      const bool lost = column.trust == Trust::rounded && has_extremes_;
      sql_.expectation.columns.push_back(lost ? Trust::arbitrary : column.trust);
    }
    return std::move(sql_);
  }

 private:
  static bool is_sorted(const Term& term) {
    return (term.role == Role::limit ? term.inputs[0] : term).role == Role::sort;
  }
  std::string new_name() { return fmt::format("x{}", ++names_); }

  std::string expression(const Term& term, const Columns& scope) {
    if (term.role == Role::column) return column(term, scope);
    if (term.role == Role::literal) {
      has_extremes_ |= is_extreme(term.value);
      return typed_text(term.value);
    }
    Texts parts;
    for (const Term& part : term.parts) {
      if (term.role == Role::subquery && &part == &term.parts.back()) {
        const Columns outer = joined({}, scope, Side::outer);
        parts.push_back(select(relation(term.inputs[0], outer), {part}, "", outer).text);
        continue;
      }
      std::string text = expression(part, scope);
      // A bare integer would be a position.
      if (term.role == Role::sort_key && text.find_first_not_of("-0123456789") == text.npos) {
        text = fmt::format("CAST({} AS INT)", text);
      }
      parts.push_back(std::move(text));
    }
    return filled(term.text, parts);
  }

  static std::string column(const Term& term, const Columns& scope) {
    const auto same = [&](DataType type) { return type == term.type; };
    if (const Visible* found = best_for(term, scope, same)) return found->name;
    const auto fits = [&](DataType type) { return type.is_integral() && term.type.is_numeric(); };
    if (const Visible* found = best_for(term, scope, fits)) {
      return fmt::format("CAST({} AS {})", found->name, to_sql(term.type));
    }
    const auto& values = samples_of(term.type).usual;
    return typed_text(values[term.number % values.size()]);
  }

  Block relation(const Term& term, const Columns& outer) {
    switch (term.role) {
      case Role::filter: {
        const Block input = relation(term.inputs[0], outer);
        const std::string test = expression(term.parts[0], joined(outer, input.columns, Side::any));
        return {input.before(Clause::where) + " WHERE " + test, Clause::where, input.columns};
      }
      case Role::project:
      case Role::aggregate:
        return select(relation(term.inputs[0], outer), term.parts, term.text, outer);
      case Role::window:
        return window(term, outer);
      case Role::join:
        return join(term, outer);
      case Role::sort:
        return sort(term, outer, false);
      case Role::limit:
        return limit(term, outer);
      case Role::set_operation:
        return set_operation(term, outer);
      case Role::generate:
        return generate(term, outer);
      case Role::pivot:
        return pivot(term, outer);
      case Role::unpivot:
        return unpivot(term, outer);
      case Role::common_table:
      case Role::recursion:
        return with(term, outer);
      default:
        return table(term);
    }
  }

  Block table(const Term& term) {
    const Table& table = trial_.tables[term.table];
    for (const Row& row : table.rows) has_extremes_ |= std::ranges::any_of(row, is_extreme);
    const bool is_inline = term.role == Role::inline_table && !table.rows.empty();
    const bool is_first = !is_inline && created_.insert(term.table).second;
    if (is_first) std::ranges::copy(statements_for(table), std::back_inserter(sql_.setup));

    Block block{is_inline ? values_of(table) : name_of(table), Clause::table, {}};
    Texts names;
    for (const Field& field : table.columns) {
      names.push_back(is_first ? field.name : new_name());
      block.columns.push_back({names.back(), field.type, mixed(term.number, field.name[0])});
    }
    if (!is_first) block.text += fmt::format(" AS s{}({})", names_, listed(names));
    return block;
  }

  // `grouping` is empty for a plain projection.
  Block select(const Block& input, const std::vector<Term>& parts, const std::string& grouping,
               const Columns& outer) {
    const Columns local = joined({}, input.columns, Side::any);
    const Columns scope = grouping.empty() ? joined(outer, local, Side::any) : local;
    Block block{"", Clause::select, {}};
    Texts items;
    Texts keys;
    for (const Term& part : parts) {
      const bool is_call = part.role == Role::aggregate_call;
      const std::string text = expression(part, is_call ? local : scope);
      Visible column{"", part.type, part.number, part.trust};
      // Straight over a table, shuffling its rows shows whether their order matters.
      if (part.trust == Trust::arbitrary && input.is_table()) column.trust = Trust::exact;
      const auto passed = std::ranges::find(local, text, &Visible::name);
      if (passed != local.end() && !std::ranges::count(items, text)) {
        column = *passed;
        items.push_back(text);
      } else {
        column.name = new_name();
        items.push_back(text + " AS " + column.name);
      }
      if (!is_call && !grouping.empty()) keys.push_back(column.name);
      block.columns.push_back(std::move(column));
    }
    block.text = fmt::format("SELECT {} FROM {}", listed(items), input.before(Clause::select));
    if (!keys.empty()) block.text += " GROUP BY " + filled(grouping, {listed(keys)});
    return block;
  }

  // Shrinking may take any part away.
  Block window(const Term& term, const Columns& outer) {
    Block input = relation(term.inputs[0], outer);
    const Columns scope = joined({}, input.columns, Side::any);
    Term call{.role = Role::aggregate_call, .type = TypeId::bigint, .text = "count(*)"};
    Texts partition;
    Texts order;
    bool by_number = false;
    for (const Term& part : term.parts) {
      if (part.role == Role::aggregate_call) {
        call = part;
      } else if (part.role == Role::sort_key) {
        by_number = order.empty() && part.parts[0].type.is_numeric();
        order.push_back(expression(part, scope));
      } else {
        partition.push_back(expression(part, scope));
      }
    }
    const WindowNeeds needs = needs_of(call, term.text);
    const std::string frame = needs.frame && (by_number || !needs.one_number) ? term.text : "";
    if (needs.total_order) break_ties(order, input.columns);
    if (order.empty() && (!needs.frame || needs.total_order || !frame.empty())) order = {"true"};

    Texts clauses;
    if (!partition.empty()) clauses.push_back("PARTITION BY " + listed(partition));
    if (!order.empty()) clauses.push_back("ORDER BY " + listed(order));
    if (!frame.empty()) clauses.push_back(frame);
    const std::string text = expression(call, scope);
    input.columns.push_back({new_name(), call.type, call.number, call.trust});
    return {fmt::format("SELECT *, {} OVER ({}) AS {} FROM {}", text, absl::StrJoin(clauses, " "),
                        input.columns.back().name, input.before(Clause::select)),
            Clause::select, input.columns};
  }

  Block join(const Term& term, const Columns& outer) {
    const Block left = relation(term.inputs[0], outer);
    const Block right = relation(term.inputs[1], outer);
    const auto with_both = [&](const Columns& first) {
      return joined(joined(first, left.columns, Side::left), right.columns, Side::right);
    };
    const std::string test = expression(term.parts[0], with_both(outer));
    const bool tests_only = term.text.starts_with("SEMI") || term.text.starts_with("ANTI");
    const Columns columns = tests_only ? left.columns : with_both({});
    const auto joined_to = [&](const std::string& other) {
      return fmt::format("{} {} {} ON {}", left.before(Clause::where), term.text, other, test);
    };
    if (term.hint.empty()) {
      const bool nests = right.last == Clause::join;
      return {joined_to(nests ? "(" + right.text + ")" : right.before(Clause::join)), Clause::join,
              columns};
    }
    const std::string name = new_name();
    return {fmt::format("SELECT /*+ {}({}) */ * FROM {}", term.hint, name,
                        joined_to(fmt::format("({}) AS {}", right.query(), name))),
            Clause::select, columns};
  }

  Block sort(const Term& term, const Columns& outer, bool total) {
    Block block = relation(term.inputs[0], outer);
    Texts keys;
    for (const Term& key : term.parts) keys.push_back(expression(key, block.columns));
    if (total) break_ties(keys, block.columns);
    return {block.before(Clause::order) + " ORDER BY " + listed(keys), Clause::order,
            block.columns};
  }

  Block limit(const Term& term, const Columns& outer) {
    const Term& input = term.inputs[0];
    Block block = is_sorted(term) ? sort(input, outer, true) : relation(input, outer);
    if (!is_sorted(term)) {
      for (Visible& column : block.columns) column.trust = Trust::arbitrary;
    }
    return {block.before(Clause::limit) + " " + term.text, Clause::limit, block.columns};
  }

  // Each input gives columns for those of the first.
  Block set_operation(const Term& term, const Columns& outer) {
    Block block{"", Clause::select, {}};
    std::vector<Term> wanted;
    for (const Term& input : term.inputs) {
      Block side = relation(input, outer);
      const bool is_first = wanted.empty();
      if (is_first) {
        for (const Visible& one : side.columns) {
          wanted.push_back({.role = Role::column, .type = one.type, .number = one.key});
        }
      }
      const auto fits = [](const Visible& one, const Term& want) {
        return one.trust == Trust::exact && one.type == want.type;
      };
      if (!std::ranges::equal(side.columns, wanted, fits)) side = select(side, wanted, "", {});
      if (is_first) block.columns = side.columns;
      block.text += fmt::format("{}({})", is_first ? "" : " " + term.text + " ", side.query());
    }
    return block;
  }

  Texts expressions(const std::vector<Term>& parts, const Columns& scope) {
    Texts texts;
    for (const Term& part : parts) texts.push_back(expression(part, scope));
    return texts;
  }

  std::string add_column(Columns& columns, DataType type, uint64_t key) {
    return columns.emplace_back(new_name(), type, mixed(key, columns.size())).name;
  }

  // A row whose first value is NULL gets no elements.
  Block generate(const Term& term, const Columns& outer) {
    Block block = relation(term.inputs[0], outer);
    const Texts values = expressions(term.parts, block.columns);
    const Texts holes{fmt::format("IF({} IS NULL, NULL, array({}))", values[0], listed(values)),
                      new_name(), add_column(block.columns, term.parts[0].type, term.number)};
    return {block.before(Clause::join) + filled(term.text, holes), Clause::where, block.columns};
  }

  Block pivot(const Term& term, const Columns& outer) {
    const Block input = select(relation(term.inputs[0], outer), term.parts, "", {});
    const Visible& measure = input.columns.front();
    const Visible& key = input.columns.back();
    Columns columns(input.columns.begin() + 1, input.columns.end());
    if (!columns.empty()) columns.pop_back();
    Texts cells;
    for (uint64_t i = 0; i < 2; ++i) {
      const auto& values = samples_of(key.type).usual;
      cells.push_back(typed_text(values[(term.number + i) % values.size()]) + " AS " +
                      add_column(columns, measure.type, term.number));
    }
    return {fmt::format("({}) PIVOT (max({}) FOR {} IN ({}))", input.text, measure.name, key.name,
                        listed(cells)),
            Clause::where, columns};
  }

  Block unpivot(const Term& term, const Columns& outer) {
    const Block input = select(relation(term.inputs[0], outer), term.parts, "", {});
    const DataType type = input.columns.back().type;
    Columns columns;
    Texts turned;
    for (const Visible& column : input.columns) {
      if (column.type == type) {
        turned.push_back(column.name);
      } else {
        columns.push_back(column);
      }
    }
    const std::string label = add_column(columns, TypeId::string, term.number);
    const std::string value = add_column(columns, type, term.number);
    return {fmt::format("({}) {} ({} FOR {} IN ({}))", input.text, term.text, value, label,
                        listed(turned)),
            Clause::where, columns};
  }

  // A recursion repeats rows for up to two more levels, and works that number out in each step.
  Block with(const Term& term, const Columns& outer) {
    Block block = relation(term.inputs[0], outer);
    const Texts tests = expressions(term.parts, block.columns);
    const std::string name = new_name();
    if (term.role == Role::common_table) {
      const std::string use = fmt::format("SELECT * FROM {} WHERE ", name);
      return {fmt::format("(WITH {} AS ({}) {}{})", name, block.query(), use,
                          absl::StrJoin(tests, " UNION ALL " + use)),
              Clause::table, block.columns};
    }
    const std::string level = add_column(block.columns, TypeId::integer, term.number);
    return {fmt::format("(WITH RECURSIVE {0} AS (SELECT *, 0 AS {1} FROM ({2}) UNION ALL SELECT * "
                        "EXCEPT ({1}), {1} + 1 FROM {0} WHERE {1} < (SELECT count(*) FROM "
                        "range(2)) AND {3}) FROM {0})",
                        name, level, block.query(), absl::StrJoin(tests, " AND ")),
            Clause::table, block.columns};
  }

  const Trial& trial_;
  SqlText sql_;
  std::set<size_t> created_;
  size_t names_ = 0;
  bool has_extremes_ = false;
};

}  // namespace

SqlText to_sql(const Trial& trial) { return Printer(trial).run(); }

}  // namespace graft::check
