#include "graft/testing/plan_test.h"

struct Plugin : graft::test::PlanTest {
  Plugin() { load_plugin(PLUGIN_PATH); }
};

TEST_F(Plugin, StoresAPointAsTwoDoubles) {
  const graft::DataType type = session.sql("SELECT point(1, 2)").schema[0].type;
  EXPECT_EQ(to_string(type), "point");
  EXPECT_EQ(to_string(type.without_name()), "struct<x:double,y:double>");
}
