#include "graft/tools/check/shrinker.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "graft/tools/check/sql_text.h"
#include "graft/tools/check/values.h"

namespace graft::check {
namespace {

// A move offers variants of a trial until one is taken, and then returns true.
using Offer = absl::FunctionRef<bool(Trial)>;
using Move = bool (*)(const Trial&, Offer);

bool offer_changed(Trial trial, Offer offer, auto change) {
  change(trial);
  return offer(std::move(trial));
}

void erase_at(auto& list, size_t first, size_t count = 1) {
  list.erase(list.begin() + first, list.begin() + std::min(first + count, list.size()));
}

// Large runs of a list go first.
bool drop_runs(const Trial& trial, Offer offer, auto list_in) {
  const size_t size = list_in(trial).size();
  for (size_t run = size; run > 0; run /= 2) {
    for (size_t at = 0; at < size; at += run) {
      if (offer_changed(trial, offer, [&](Trial& t) { erase_at(list_in(t), at, run); }))
        return true;
    }
  }
  return false;
}

bool switch_rules_on(const Trial& trial, Offer offer) {
  return drop_runs(trial, offer, [](auto& t) -> auto& { return t.rules_off; });
}

bool drop_rows(const Trial& trial, Offer offer) {
  for (size_t i = 0; i < trial.tables.size(); ++i) {
    if (drop_runs(trial, offer, [i](auto& t) -> auto& { return t.tables[i].rows; })) return true;
  }
  return false;
}

bool simplify_tables(const Trial& trial, Offer offer) {
  for (size_t i = 0; i < trial.tables.size(); ++i) {
    if (offer_changed(trial, offer, [i](Trial& t) { t.tables[i].claims = ""; }) ||
        offer_changed(trial, offer, [i](Trial& t) { t.tables[i].layout = Layout::flat; })) {
      return true;
    }
  }
  return false;
}

bool simplify_columns(const Trial& trial, Offer offer) {
  for (size_t i = 0; i < trial.tables.size(); ++i) {
    const size_t width = trial.tables[i].columns.size();
    for (size_t column = 0; column < width; ++column) {
      const auto drop = [&](Trial& t) {
        erase_at(t.tables[i].columns, column);
        for (Row& row : t.tables[i].rows) erase_at(row, column);
      };
      const auto loosen = [&](Trial& t) { t.tables[i].columns[column].nullable = true; };
      if (width > 1 && offer_changed(trial, offer, drop)) return true;
      if (offer_changed(trial, offer, loosen)) return true;
    }
  }
  return false;
}

bool simplify_cells(const Trial& trial, Offer offer) {
  for (size_t i = 0; i < trial.tables.size(); ++i) {
    const Table& table = trial.tables[i];
    for (size_t row = 0; row < table.rows.size(); ++row) {
      for (size_t column = 0; column < table.columns.size(); ++column) {
        for (const Value& value : samples_of(table.columns[column].type).usual) {
          const auto put = [&](Trial& t) { t.tables[i].rows[row][column] = value; };
          if (offer_changed(trial, offer, put)) return true;
        }
      }
    }
  }
  return false;
}

using Terms = std::vector<Term>;

Terms terms_within(const Term& term) {
  Terms found;
  each_term(term, [&](const Term& inner) {
    const bool fits = term.is_relation()
                          ? inner.is_relation()
                          : term.is_scalar() && inner.is_scalar() && inner.type == term.type;
    if (fits && &inner != &term) found.push_back(inner);
  });
  return found;
}

// What reads a subexpression can often read its operands, whatever their types.
Terms selected_operands(const Term& term) {
  Terms found;
  if (term.role != Role::filter && term.role != Role::project) return found;
  for (const Term& part : term.parts) {
    each_term(part, [&](const Term& inner) {
      if (!inner.is_scalar()) return;
      found.push_back({.role = Role::project, .parts = {inner}, .inputs = term.inputs});
    });
  }
  return found;
}

Terms shorter_lists(const Term& term) {
  Terms found;
  if (!term.is_relation()) return found;
  for (size_t i = 0; term.parts.size() > 1 && i < term.parts.size(); ++i) {
    erase_at(found.emplace_back(term).parts, i);
  }
  for (size_t i = 0; term.inputs.size() > 2 && i < term.inputs.size(); ++i) {
    erase_at(found.emplace_back(term).inputs, i);
  }
  return found;
}

Terms leaves(const Term& term) {
  Terms found;
  if (term.is_relation()) {
    for (const size_t table : {term.table, size_t{0}}) {
      found.push_back({.role = Role::table, .number = term.number, .table = table});
    }
  } else if (term.is_scalar()) {
    for (uint64_t i = 0; i < 3; ++i) {
      found.push_back({.role = Role::column, .type = term.type, .number = term.number + i});
    }
    for (const Value& value : samples_of(term.type).usual) {
      found.emplace_back(literal(value)).number = term.number;
    }
  } else if (term.role == Role::aggregate_call) {
    found.push_back({.role = term.role, .type = TypeId::bigint, .text = "count(*)"});
  } else {
    found.emplace_back(term).text = "$0 ASC";
  }
  return found;
}

Terms plainer_operators(const Term& term) {
  Terms found;
  if (term.role == Role::join) found.emplace_back(term).text = "JOIN";
  if (!term.hint.empty()) found.emplace_back(term).hint = "";
  if (term.role == Role::aggregate) found.emplace_back(term).text = "$0";
  if (term.role == Role::window) found.emplace_back(term).text = "";
  if (term.role == Role::limit) found.emplace_back(term).text = "LIMIT 1";
  return found;
}

template <Terms (*Variants)(const Term&)>
bool replace_terms(const Trial& trial, Offer offer) {
  Trial changed = trial;
  const size_t count = terms_in(changed.query).size();
  for (size_t i = 0; i < count; ++i) {
    Term& place = *terms_in(changed.query)[i];
    const Term original = place;
    for (const Term& variant : Variants(original)) {
      place = variant;
      if (offer(changed)) return true;
    }
    place = original;
  }
  return false;
}

constexpr std::array<Move, 10> moves{
    replace_terms<terms_within>,
    simplify_tables,
    drop_rows,
    replace_terms<shorter_lists>,
    replace_terms<leaves>,
    replace_terms<selected_operands>,
    simplify_columns,
    replace_terms<plainer_operators>,
    simplify_cells,
    switch_rules_on,
};

// Every step makes this smaller, so shrinking ends.
auto size_of(const Trial& trial) {
  const SqlText sql = to_sql(trial);
  size_t terms = 0;
  each_term(trial.query, [&](const Term& term) { terms += term.is_relation() ? 3 : 1; });
  size_t length = sql.query.size();
  for (const std::string& statement : sql.setup) length += statement.size();
  return std::tuple(terms, length, trial.rules_off.size());
}

}  // namespace

Trial shrink(Trial trial, absl::FunctionRef<bool(const Trial&)> fails) {
  auto size = size_of(trial);
  Trial taken;
  const auto offer = [&](Trial variant) {
    const auto smaller = size_of(variant);
    if (smaller >= size || !fails(variant)) return false;
    size = smaller;
    taken = std::move(variant);
    return true;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const Move move : moves) {
      while (move(trial, offer)) {
        trial = taken;
        changed = true;
      }
    }
  }
  return trial;
}

}  // namespace graft::check
