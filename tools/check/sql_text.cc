#include "graft/tools/check/sql_text.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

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
    const bool near =
        term.side == Side::any ? column.side != Side::outer : column.side == term.side;
    return std::pair(near, mixed(term.number, column.key));
  };
  const Visible* best = nullptr;
  for (const Visible& column : scope) {
    if (column.trust != Trust::exact || !suits(column.type)) continue;
    if (!best || rank(column) > rank(*best)) best = &column;
  }
  return best;
}

std::string typed_text(const Value& value) {
  return value.is_null() ? fmt::format("CAST(NULL AS {})", to_sql(value.type())) : to_string(value);
}

std::string rows_text(const std::vector<Row>& rows, std::string (*cell)(const Value&)) {
  return absl::StrJoin(rows, ", ", [&](std::string* out, const Row& row) {
    Texts cells;
    for (const Value& value : row) cells.push_back(cell(value));
    *out += "(" + listed(cells) + ")";
  });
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
      default:
        return table(term);
    }
  }

  Block table(const Term& term) {
    const Table& table = trial_.tables[term.table];
    for (const Row& row : table.rows) has_extremes_ |= std::ranges::any_of(row, is_extreme);
    const bool is_inline = term.role == Role::inline_table && !table.rows.empty();
    const bool is_first = !is_inline && created_.insert(term.table).second;
    if (is_first) create(table);

    Block block{table.name, Clause::table, {}};
    Texts names;
    for (const Field& field : table.columns) {
      names.push_back(is_first ? field.name : new_name());
      block.columns.push_back({names.back(), field.type, mixed(term.number, field.name[0])});
    }
    if (is_inline) block.text = "(VALUES " + rows_text(table.rows, typed_text) + ")";
    if (!is_first) block.text += fmt::format(" AS s{}({})", names_, listed(names));
    return block;
  }

  void create(const Table& table) {
    Texts columns;
    for (const auto& [name, type, nullable] : table.columns) {
      columns.push_back(fmt::format("{} {}{}", name, to_sql(type), nullable ? "" : " NOT NULL"));
    }
    sql_.setup.push_back(
        fmt::format("CREATE OR REPLACE TABLE {} ({})", table.name, listed(columns)));
    if (table.rows.empty()) return;
    sql_.setup.push_back(
        fmt::format("INSERT INTO {} VALUES {}", table.name, rows_text(table.rows, to_string)));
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
    return {
        fmt::format(
            "{} {} {} ON {}", left.before(Clause::where), term.text,
            right.last == Clause::join ? "(" + right.text + ")" : right.before(Clause::join), test),
        Clause::join, tests_only ? left.columns : with_both({})};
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

  const Trial& trial_;
  SqlText sql_;
  std::set<size_t> created_;
  size_t names_ = 0;
  bool has_extremes_ = false;
};

}  // namespace

SqlText to_sql(const Trial& trial) { return Printer(trial).run(); }

}  // namespace graft::check
