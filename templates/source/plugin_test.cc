#include <fstream>

#include "graft/testing/plan_test.h"

struct Plugin : graft::test::PlanTest {
  Plugin() { load_plugin(PLUGIN_PATH); }
};

TEST_F(Plugin, NumbersLinesAcrossBatches) {
  std::ofstream("long.lines") << std::string(10'000, '\n');
  session.register_table("t", "long.lines");
  const auto row = session.sql("SELECT count(*), max(number) FROM t").rows().at(0);
  EXPECT_EQ(row[0].integer(), 10'000);
  EXPECT_EQ(row[1].integer(), 10'000);
}
