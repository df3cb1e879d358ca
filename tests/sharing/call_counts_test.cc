#include <gtest/gtest.h>

#include <atomic>

#include "graft/session/api.h"

namespace graft {
namespace {

// `f` fails for 0, which `t` has and `positive` has not.
class CallCounts : public testing::TestWithParam<const char*> {
 protected:
  CallCounts() {
    session_.set("graft.codegen", GetParam());
    session_.register_function("f", [this](int64_t n) {
      if (n == 0) throw std::domain_error("zero");
      ++calls_;
      return n;
    });
    session_.sql("CREATE TEMPORARY VIEW t AS FROM range(100)");
    session_.sql("CREATE TEMPORARY VIEW positive AS FROM range(1, 101)");
  }

  int calls_in(std::string_view query) {
    calls_ = 0;
    session_.sql(query);
    return calls_;
  }

 private:
  Session session_;
  std::atomic<int> calls_ = 0;
};
INSTANTIATE_TEST_SUITE_P(Tiers, CallCounts, testing::Values("never", "always"));

TEST_P(CallCounts, AreOneForEachRowWithinAnOperator) {
  EXPECT_EQ(calls_in("SELECT f(id) + 1, f(id) * 2 FROM positive"), 100);
  EXPECT_EQ(calls_in("SELECT sum(f(id)), median(f(id)) FROM positive"), 100);
  EXPECT_EQ(calls_in("SELECT id FROM positive WHERE f(id) BETWEEN 5 AND 90"), 100);
  EXPECT_EQ(calls_in("SELECT IF(f(id) > 50, f(id), -f(id)) FROM positive"), 100);
  EXPECT_EQ(calls_in("SELECT IF(id > 50, f(id), 0), f(id) FROM positive"), 100);
  EXPECT_EQ(calls_in("SELECT IF(id > 0, f(id), 0), IF(id > 50, f(id), 0) FROM t"), 99);
}

TEST_P(CallCounts, AreOneForEachRowAcrossOperators) {
  EXPECT_EQ(calls_in("SELECT f(id) % 3, sum(f(id)) FROM positive GROUP BY 1"), 100);
  EXPECT_EQ(calls_in("SELECT f(id) FROM positive WHERE f(id) > 10"), 100);
  EXPECT_EQ(calls_in("SELECT sum(f(id)) FROM positive WHERE f(id) > 10"), 100);
  EXPECT_EQ(calls_in("FROM (SELECT f(id) AS x FROM positive) WHERE x > 10"), 100);
  EXPECT_EQ(calls_in("SELECT f(id) FROM positive ORDER BY f(id)"), 100);
}

TEST_P(CallCounts, LeaveOutTheRowsThatAGuardDrops) {
  EXPECT_EQ(calls_in("SELECT f(id) FROM t WHERE id > 0 AND f(id) > 10"), 99);
  EXPECT_EQ(calls_in("SELECT f(id) FROM t WHERE f(id + 1) > 1 AND f(id) > 10"), 100 + 99);
  EXPECT_EQ(calls_in("SELECT IF(id > 0, f(id), 0) % 3, sum(f(id)) FILTER (WHERE id > 90) FROM t "
                     "GROUP BY 1"),
            99 + 9);
}

TEST_P(CallCounts, AreThoseOfOneUseOfARepeatedAggregate) {
  EXPECT_EQ(calls_in("WITH w AS (SELECT id % 7 AS k, sum(f(id)) AS s FROM positive GROUP BY 1) "
                     "FROM w WHERE s = (SELECT max(s) FROM w)"),
            100);
}

}  // namespace
}  // namespace graft
