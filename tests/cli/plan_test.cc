#include <gmock/gmock.h>

#include "graft/tests/cli/process.h"

namespace graft::cli_test {
namespace {

using testing::HasSubstr;
using testing::Not;

class SavedPlan : public testing::TestWithParam<std::string> {
 protected:
  std::string save(const std::string& sql) const {
    const Finished run = graft({"explain", "--phase", GetParam(), "--format", "json", "-e", sql});
    EXPECT_EQ(run.status, 0) << run.out;
    return run.out;
  }

  Scratch folder_;
  std::string table_ =
      "CREATE TEMP VIEW t USING csv OPTIONS (header true, nullValue 'hunter2', path '" +
      folder_.write("t.csv", "a,b\n1,x\n2,y\n") + "');";
  std::string query_ =
      "SELECT b, a + id n, X'ff' raw, map('k', array(double('NaN'))) m, 9007199254740993 big "
      "FROM t JOIN range(1, 2) WHERE a > 1";
};

TEST_P(SavedPlan, RunsAgainAndHoldsNoOptions) {
  const std::string json = save(table_ + query_);
  EXPECT_EQ(save(table_ + query_), json);
  EXPECT_THAT(json, Not(HasSubstr("hunter2")));
  const std::string file = folder_.write("plan.json", json);
  EXPECT_EQ(graft({"sql", "-e", table_, "--plan", file}).out,
            graft({"sql", "-e", table_ + query_}).out);
  EXPECT_THAT(graft({"explain", "-e", table_, "--plan", file}).out, HasSubstr("ScanExec t"));

  const Finished without_table = graft({"sql", "--plan", file});
  EXPECT_EQ(without_table.status, 1);
  EXPECT_THAT(without_table.err, HasSubstr("`t`"));
}

TEST_P(SavedPlan, FollowsTheSchema) {
  constexpr auto validate =
      "import json, jsonschema, sys; jsonschema.validate(*map(json.load, map(open, sys.argv[1:])))";
  const auto status_of = [&](const std::string& json) {
    return Process({PYTHON, "-c", validate, folder_.write("plan.json", json),
                    std::string(SOURCE_FOLDER) + "/docs/plan.schema.json"})
        .finish()
        .status;
  };
  std::string json = save(table_ + query_);
  EXPECT_EQ(status_of(json), 0);
  EXPECT_EQ(status_of(json.replace(json.find("\"kind\""), 6, "\"sort\"")), 1);
}

TEST_P(SavedPlan, IsRefusedWhenCutShort) {
  const std::string json = save("SELECT 1");
  const Finished run = graft({"sql", "--plan", folder_.write("cut.json", json.substr(0, 99))});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("[INVALID_PLAN]"));
}

INSTANTIATE_TEST_SUITE_P(Phases, SavedPlan,
                         testing::Values("parsed", "analyzed", "optimized", "physical"));

}  // namespace
}  // namespace graft::cli_test
