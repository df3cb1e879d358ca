#include "graft/testing/source/terms.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace graft::test {
namespace {

std::string in_backticks(const std::string& name) {
  return "`" + absl::StrReplaceAll(name, {{"`", "``"}}) + "`";
}

// The nearest place, at or before `at`, that is not inside a UTF-8 character.
size_t boundary(const std::string& text, size_t at) {
  while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
  return at;
}

Predicate negated(const Predicate& test) {
  Predicate opposite{fmt::format("NOT ({})", test.sql), {test}};
  for (const Predicate& part : test.simpler) opposite.simpler.push_back(negated(part));
  return opposite;
}

}  // namespace

TermPicker::TermPicker(const Subject& subject, uint64_t seed) : subject_(subject), random_(seed) {
  for (const Field& field : subject.schema()) {
    columns_.push_back({in_backticks(field.name), field.type});
    if (columns_.back().is_plain()) plain_columns_.push_back(columns_.back());
  }
}

Term TermPicker::part_of(Term term) {
  const auto field_of = [&](DataType record) {
    const Field& field = record.fields()[below(record.fields().size())];
    return Term{term.sql + "." + in_backticks(field.name), field.type};
  };
  while (term.type.is_nested() && term.type.user_name().empty()) {
    const DataType type = term.type;
    if (type.is(TypeId::structure)) {
      if (type.fields().empty()) break;
      term = field_of(type);
    } else if (one_in(6)) {
      term = {fmt::format("size({})", term.sql), TypeId::integer};
    } else if (type.is(TypeId::map)) {
      term = one_in(4)
                 ? Term{fmt::format("map_keys({})", term.sql), DataType::array(type.key())}
                 : Term{fmt::format("map_values({})", term.sql), DataType::array(type.value())};
    } else if (!type.element().fields().empty() && one_in(2)) {
      term = field_of(type.element());
      term.type = DataType::array(term.type);
    } else {
      term = {fmt::format("get({}, {})", term.sql, below(2)), type.element()};
    }
    if (one_in(4)) break;
  }
  return term;
}

const std::vector<Row>& TermPicker::values_of(const Term& term) {
  const auto [entry, is_new] = values_.try_emplace(term.sql);
  if (!is_new) return entry->second;
  Result result;
  try {
    result = subject_.session.sql(
        fmt::format("SELECT {0} FROM {1} WHERE {0} IS NOT NULL", term.sql, Subject::reference));
  } catch (const Error&) {
    return entry->second;  // its name is ambiguous
  }
  for (const Batch& batch : result.batches) {
    if (batch.size == 0) continue;
    Row& values = entry->second.emplace_back();
    for (size_t i = 0; i < batch.size; ++i) values.push_back(value_at(batch.columns[0], i));
    std::ranges::sort(values, [](const Value& a, const Value& b) { return compare(a, b) < 0; });
  }
  return entry->second;
}

// Often the least or the greatest of a batch, where statistics are likely to have their bounds.
Value TermPicker::value_of(const Term& term) {
  const std::vector<Row>& batches = values_of(term);
  if (batches.empty()) return Value::null(term.type);
  const Row& values = batches[below(batches.size())];
  if (one_in(2)) return one_of(values);
  return one_in(2) ? values.front() : values.back();
}

Value TermPicker::near(const Value& value) {
  const DataType type = value.type();
  if (value.is_null() || type.is(TypeId::boolean)) return value;
  if (type.is_floating()) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return Value::of_real(type, one_of<double>({std::nan(""), std::nan(""), infinity, -infinity,
                                                0.0, -0.0, value.real() + 0.5}));
  }
  if (type.storage() != Storage::string) {
    return Value::of_integer(type, value.wide() + (one_in(2) ? 1 : -1));
  }
  const std::string& text = value.bytes();
  return Value::of_bytes(type,
                         word({absl::AsciiStrToUpper(text), absl::AsciiStrToLower(text), text + " ",
                               text.substr(0, boundary(text, text.size() / 2)), ""}));
}

std::string TermPicker::literal(const Term& term) {
  if (one_in(25)) return "NULL";
  const Value value = value_of(term);
  return to_string(one_in(3) ? near(value) : value);
}

std::string TermPicker::text_test(const Term& term, const std::string& sql) {
  Value value = value_of(term);
  if (one_in(3)) value = near(value);
  const std::string text = value.is_null() ? "" : value.bytes();
  const size_t cut = boundary(text, below(text.size() + 1));
  const std::string head = text.substr(0, cut);
  const std::string tail = text.substr(cut);
  const auto quote = [](const std::string& part) { return to_string(Value(part)); };
  switch (below(6)) {
    case 0:
      return fmt::format("startswith({}, {})", sql, quote(head));
    case 1:
      return fmt::format("endswith({}, {})", sql, quote(tail));
    case 2:
      return fmt::format("contains({}, {})", sql, quote(word({head, tail, "%", "_", "\\"})));
    case 3:
      return fmt::format("lower({}) = {}", sql, quote(absl::AsciiStrToLower(text)));
    default:
      return fmt::format("{} {} {}", sql, word({"LIKE", "LIKE", "NOT LIKE", "ILIKE"}),
                         quote(word({head + "%", "%" + tail, head + "_%", head + "%" + tail})));
  }
}

Predicate TermPicker::test_of(const Term& term, const std::string& alias) {
  const Predicate test = positive_test_of(term, alias);
  return one_in(5) ? negated(test) : test;
}

Predicate TermPicker::positive_test_of(const Term& term, const std::string& alias) {
  const std::string sql = alias + term.sql;
  if (!term.is_plain() || one_in(10)) return {sql + word({" IS NULL", " IS NOT NULL"})};
  if (term.type.is(TypeId::string) && one_in(3)) return {text_test(term, sql)};
  if (term.type.is(TypeId::boolean) && one_in(3)) return {word({"", "NOT "}) + sql};

  const std::string op = word({"=", "=", "<>", "<", "<=", ">", ">=", "<=>"});
  const std::vector<std::string> values{literal(term), literal(term), literal(term)};
  switch (below(10)) {
    case 0:
    case 1: {
      const std::string in = sql + word({" IN ", " IN ", " NOT IN "});
      Predicate test{fmt::format("{}({})", in, fmt::join(values, ", "))};
      for (const auto& value : values) test.simpler.push_back({fmt::format("{}({})", in, value)});
      return test;
    }
    case 2:
      return {fmt::format("{} BETWEEN {} AND {}", sql, values[0], values[1]),
              {{sql + " >= " + values[0]}, {sql + " <= " + values[1]}}};
    case 3: {
      const Term other = one_of(columns_);
      const std::string left = other.type == term.type ? alias + other.sql : values[0];
      return {fmt::format("{} {} {}", left, op, sql)};
    }
    default:
      return {fmt::format("{} {} {}", sql, op, values[0])};
  }
}

std::vector<Predicate> TermPicker::edge_tests(const Term& term) {
  std::vector<Predicate> tests{{term.sql + " IS NULL"}, {term.sql + " IS NOT NULL"}};
  if (!term.is_plain() || values_of(term).empty()) return tests;
  const Row& first = values_of(term).front();
  Row edges{first.front(), values_of(term).back().back(), first[first.size() / 2]};
  if (term.type.is_floating()) {
    for (const double real : {std::nan(""), -0.0}) edges.push_back(Value::of_real(term.type, real));
  } else if (term.type.is(TypeId::string)) {
    const auto has_case = [](const Value& value) {
      return std::ranges::any_of(value.bytes(), absl::ascii_isalpha);
    };
    const auto found = std::ranges::find_if(first, has_case);
    const std::string& text = (found == first.end() ? first.back() : *found).bytes();
    for (const std::string& form :
         {absl::AsciiStrToUpper(text), absl::AsciiStrToLower(text), text + " "}) {
      edges.emplace_back(form);
      const size_t cut = boundary(form, form.size() / 2);
      const std::string head = form.substr(0, cut);
      const std::string tail = form.substr(cut);
      for (const std::string& pattern : {head + "%", "%" + tail, "%" + tail + "%", head + "_%"}) {
        tests.push_back({term.sql + " LIKE " + to_string(Value(pattern))});
      }
    }
    for (const char* wildcard : {"%", "_"}) {
      tests.push_back({fmt::format("contains({}, '{}')", term.sql, wildcard)});
    }
  }
  for (const char* op : {"IN", "NOT IN"}) {
    const auto in =
        fmt::format("{} {} ({}, {}", term.sql, op, to_string(edges[0]), to_string(edges[1]));
    tests.insert(tests.end(), {{in + ")"}, {in + ", NULL)"}});
  }
  for (const Value& edge : edges) {
    for (const char* op : {"=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM"}) {
      tests.push_back({fmt::format("{} {} {}", term.sql, op, to_string(edge))});
    }
  }
  return tests;
}

Predicate TermPicker::condition(int depth, const std::string& alias) {
  if (depth == 0 || one_in(3)) {
    return test_of(one_of(plain_columns_.empty() ? columns_ : plain_columns_), alias);
  }
  const Predicate left = condition(depth - 1, alias);
  if (one_in(3)) return negated(left);
  const Predicate right = condition(depth - 1, alias);
  return {fmt::format("({} {} {})", left.sql, word({"OR", "OR", "AND"}), right.sql), {left, right}};
}

}  // namespace graft::test
