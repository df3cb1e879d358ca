#pragma once

// GoogleTest matchers for plans and rules. They compare trees modulo column ids.
//
//   TEST_F(PlanTest, DropsAnAbs) {
//     load_plugin(PLUGIN_PATH);
//     session.sql("CREATE TABLE t (a INT)");
//     EXPECT_THAT(rule("SimplifyAbs"),
//                 Rewrites("SELECT abs(abs(a)) AS x FROM t", "SELECT abs(a) AS x FROM t"));
//     EXPECT_THAT(rule("SimplifyAbs"), DoesNotFireOn("SELECT abs(-a) FROM t"));
//   }

#include <gmock/gmock.h>

#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "graft/session/session.h"

namespace graft {

void PrintTo(const Rule& rule, std::ostream* out);
void PrintTo(const Plan& plan, std::ostream* out);

// Not `testing`, which `using namespace graft` would confuse with GoogleTest's.
namespace test {

// Matches a plan or an expression that differs from `expected` at most in its column ids.
::testing::Matcher<const Tree&> EqualsModuloIds(const Tree& expected);

// A session in which contracts are checked after every rule, and the time zone is UTC.
class PlanTest : public ::testing::Test {
 protected:
  // A query, which stands for its analyzed plan; or a plan or an expression.
  using Input = std::variant<std::string, Tree>;

  PlanTest();

  void load_plugin(const std::filesystem::path& path);
  // A rule of a loaded plugin, by the name that the plugin gave it; or else a built-in one.
  Rule rule(std::string_view name) const;

  Plan analyzed(std::string_view query) { return session.query(query).analyzed(); }
  Plan optimized(std::string_view query) { return session.query(query).optimized(); }

  // Matches a rule that, in one pass and with no other rule, changes `before` into `after`.
  ::testing::Matcher<const Rule&> Rewrites(const Input& before, const Input& after);
  // Matches a rule that leaves the input as it is.
  ::testing::Matcher<const Rule&> DoesNotFireOn(const Input& input);

  Session session;

 private:
  Tree tree_of(const Input& input);

  std::vector<Rule> plugin_rules_;
};

}  // namespace test
}  // namespace graft
