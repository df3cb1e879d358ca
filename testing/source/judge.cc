#include "graft/testing/source/judge.h"

#include "graft/algebra/algebra.h"

namespace graft::test {
namespace {

Rows on_full_scan(const Subject& subject, const Query& query) {
  return subject.session.sql(query.sql(Subject::reference)).rows();
}

Fault order_fault(const Query& query, const Rows& actual, const Rows& expected) {
  for (size_t row = 0; row < actual.size(); ++row) {
    for (size_t key = 0; key < query.order.size(); ++key) {
      if (compare(actual[row][key], expected[row][key]) == 0) continue;
      return fmt::format("has {} as row {}, in place of {}", row_text(actual[row]), row + 1,
                         row_text(expected[row]));
    }
  }
  return std::nullopt;
}

// A limit leaves open which rows it keeps, as far as the order does.
Fault fault_in(const Subject& subject, Query query, const Rows& actual, const Rows& expected) {
  if (actual == expected) return std::nullopt;
  if (!query.limit && query.offset == 0) {
    const Fault fault = difference(actual, expected, query.tolerance);
    return fault ? fault : order_fault(query, actual, expected);
  }
  if (actual.size() != expected.size()) {
    return fmt::format("has {} rows, in place of {}", actual.size(), expected.size());
  }
  if (Fault fault = order_fault(query, actual, expected)) return fault;
  query.limit.reset();
  query.offset = 0;
  return stray_row(actual, on_full_scan(subject, query));
}

}  // namespace

Verdict judge(const Subject& subject, const Query& query) {
  Rows expected;
  try {
    expected = on_full_scan(subject, query);
  } catch (const Error&) {
    return {};
  }
  try {
    const Rows actual = subject.session.sql(query.sql(subject.name)).rows();
    return {true, fault_in(subject, query, actual, expected)};
  } catch (const std::exception& error) {
    return {true, fmt::format("fails: {}", error.what())};
  }
}

std::string report(const Subject& subject, Query query, std::string fault) {
  std::vector<Query> candidates = query.smaller();
  for (size_t next = 0; next < candidates.size();) {
    Verdict verdict = judge(subject, candidates[next++]);
    if (!verdict.fault) continue;
    query = candidates[next - 1];
    fault = *std::move(verdict.fault);
    candidates = query.smaller();
    next = 0;
  }
  const std::string sql = query.sql(subject.name);
  std::string text = fmt::format("{}\nBeside its answer on the full scan, it {}\n", sql, fault);
  try {
    return text + outline(subject.session.query(sql).physical());
  } catch (const std::exception&) {
    return text;
  }
}

}  // namespace graft::test
