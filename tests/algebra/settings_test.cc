#include "graft/algebra/interfaces/settings.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "graft/algebra/interfaces/source.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

TEST(Settings, SetAndReset) {
  Settings settings;
  settings.set("graft.codegen", "NEVER");
  settings.set("spark.sql.optimizer.excludedRules", "A, B");
  settings.set("my.plugin.key", "1");
  EXPECT_EQ(settings.codegen(), CodegenMode::never);
  settings.reset("graft.codegen");
  EXPECT_EQ(settings.codegen(), CodegenMode::automatic);
  EXPECT_EQ(settings.get("graft.codegen"), "auto");
  EXPECT_THAT(settings.excluded_rules(), testing::ElementsAre("A", "B"));
  EXPECT_EQ(settings.get("my.plugin.key"), "1");
  EXPECT_FALSE(settings.get("other.key"));
}

TEST(Settings, ARefusedValueIsNotKept) {
  Settings settings;
  EXPECT_THROW(settings.set("spark.sql.ansi.enabled", "false"), Error);
  EXPECT_THROW(settings.set("spark.sql.legacy.timeParserPolicy", "LEGACY"), Error);
  EXPECT_THROW(settings.set("spark.sql.session.timeZone", "Mars/Olympus"), Error);
  EXPECT_THROW(settings.set("graft.validate", "maybe"), Error);
  EXPECT_THROW(settings.set("graft.codgen", "never"), Error);
  EXPECT_TRUE(settings.all().empty());
}

TEST(Options, ShowNoValueButThePath) {
  EXPECT_EQ(to_string(Options{{"password", "secret"}, {"path", "a.csv"}}),
            "{password=***, path=a.csv}");
}

}  // namespace
}  // namespace graft
