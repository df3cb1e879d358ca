// Generated SQL is deep and wide. Each query here goes through every phase, in both tiers.

#include <gtest/gtest.h>

#include "graft/algebra/algebra.h"
#include "graft/session/session.h"

namespace graft {
namespace {

// `pattern` for each number from 1 to `count`.
std::string repeated(int count, std::string_view pattern, std::string_view separator) {
  std::string text;
  for (int i = 1; i <= count; ++i) {
    if (i > 1) text += separator;
    text += fmt::format(fmt::runtime(pattern), i);
  }
  return text;
}

class LargeQueries : public testing::TestWithParam<const char*> {
 protected:
  // The last cell of the first row.
  static int64_t answer(const std::string& query) {
    Session session({.threads = 1});
    session.set("graft.codegen", GetParam());
    return session.sql(query).rows().at(0).back().integer();
  }
};

TEST_P(LargeQueries, LongChains) {
  EXPECT_EQ(answer("SELECT count(*) FROM range(9) WHERE " + repeated(20'000, "id > {}", " OR ")),
            7);
  EXPECT_EQ(answer("SELECT " + repeated(20'000, "id", " + ") + " total FROM range(3, 4)"), 60'000);
}

TEST_P(LargeQueries, ManyColumns) {
  EXPECT_EQ(answer("SELECT " + repeated(5'000, "id + {}", ", ") + " FROM range(3, 4)"), 5'003);
  EXPECT_EQ(answer("SELECT " + repeated(5'000, "sum(id + {})", ", ") + " FROM range(2)"), 10'001);
}

TEST_P(LargeQueries, ManyInputs) {
  const std::string all = repeated(500, "SELECT id FROM range({})", " UNION ALL ");
  EXPECT_EQ(answer("SELECT count(*) FROM (" + all + ")"), 125'250);
  const std::string joins = repeated(60, "JOIN range({0}, 99) t{0} ON t{0}.id = t.id", " ");
  EXPECT_EQ(answer("SELECT count(*) FROM range(99) t " + joins), 39);
}

INSTANTIATE_TEST_SUITE_P(Tiers, LargeQueries, testing::Values("never", "always"));

}  // namespace
}  // namespace graft
