#include "graft/testing/source_suite.h"

#include "graft/testing/source/generator.h"
#include "graft/testing/source/judge.h"
#include "graft/testing/source/running.h"
#include "graft/testing/source/scans.h"

namespace graft::test {
namespace {

Fault query_fault(const Subject& subject, Aspect aspect, uint64_t seed) {
  const std::vector<Query> queries = queries_for(subject, aspect, seed);
  bool any_ran = queries.empty();
  for (const Query& query : queries) {
    const Verdict verdict = judge(subject, query);
    if (verdict.fault) return report(subject, query, *verdict.fault);
    any_ran |= verdict.ran;
  }
  if (any_ran) return std::nullopt;
  return "No query runs even on the full scan, such as " + queries[0].sql(subject.name);
}

}  // namespace

Fault find_fault(Session& session, std::string_view table, Aspect aspect, uint64_t seed) {
  try {
    const Subject subject(session, table);
    if (subject.rows.empty()) return "The table has no rows, so it shows nothing of its source.";
    if (aspect == Aspect::columns) return column_fault(subject, seed);
    if (aspect == Aspect::early_stop) return early_stop_fault(subject);
    if (aspect == Aspect::partitions) return partition_fault(subject);
    if (aspect == Aspect::running_filters) return running_filter_fault(subject, seed);
    return query_fault(subject, aspect, seed);
  } catch (const std::exception& error) {
    return fmt::format("A scan of {} fails: {}", table, error.what());
  }
}

void PrintTo(const SourceCase& test, std::ostream* out) { *out << to_string(test.aspect); }

std::vector<SourceCase> source_cases(void (*set_up)(Session& session)) {
  std::vector<SourceCase> cases;
  for (int i = 0; i <= static_cast<int>(Aspect::running_filters); ++i) {
    cases.push_back({set_up, static_cast<Aspect>(i)});
  }
  return cases;
}

TEST_P(SourceSuite, AgreesWithItsFullScan) {
  Session session({.threads = 4});
  session.set("spark.sql.session.timeZone", "UTC");
  GetParam().set_up(session);
  const auto seed = static_cast<uint64_t>(GTEST_FLAG_GET(random_seed));
  if (const Fault fault = find_fault(session, "t", GetParam().aspect, seed)) FAIL() << *fault;
}
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SourceSuite);

}  // namespace graft::test
