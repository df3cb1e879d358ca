#include "graft/testing/plan_test.h"

struct Plugin : graft::test::PlanTest {
  Plugin() {
    load_plugin(PLUGIN_PATH);
    session.sql("CREATE TABLE t (a INT, s STRING)");
  }
};

TEST_F(Plugin, DropsTheOuterAbs) {
  EXPECT_THAT(rule("SimplifyAbs"),
              Rewrites("SELECT abs(abs(a)) AS x FROM t", "SELECT abs(a) AS x FROM t"));
}

TEST_F(Plugin, KeepsAnAbsOfADifference) {
  EXPECT_THAT(rule("SimplifyAbs"), DoesNotFireOn("SELECT abs(abs(a) - 5) FROM t"));
}
