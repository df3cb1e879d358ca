#include "graft/testing/plan_test.h"

struct Plugin : graft::test::PlanTest {
  Plugin() { load_plugin(PLUGIN_PATH); }
};

TEST_F(Plugin, StoresAnAddressAsItsNumber) {
  const graft::Result result = session.sql("SELECT ipv4('0.0.1.2')");
  EXPECT_EQ(result.schema[0].type.user_name(), "ipv4");
  EXPECT_EQ(result.rows()[0][0].integer(), 258);
}
