#include "graft/trees/json.h"

#include <absl/strings/str_replace.h>

#include <cmath>

#include "graft/tests/trees/testing.h"

namespace toy {
namespace {

using testing::HasSubstr;

Tree loaded(const std::string& json) {
  Context context;
  return from_json(json, context).tree;
}

TEST(Loading, GivesAnEqualTree) {
  const Expr values = In(Column(std::string("\xff\0x", 3)),
                         {Literal(INT64_MIN), Real(NAN), Real(-0.0), Real(-INFINITY), Real(0.1)});
  const Plan plan = Union({Join(Named("a"), Scan(nullptr, 0.5), JoinType::full, {}),
                           Filter(Less(values, Exists(Named("b"))), Scan(nullptr, {}))});
  EXPECT_EQ(loaded(to_json(plan)), plan);
  EXPECT_EQ(loaded(to_json(doubled(Rand(), 200))), doubled(Rand(), 200));
  EXPECT_EQ(loaded(to_json(chain(Rand(), 50'000))), chain(Rand(), 50'000));
}

TEST(Loading, NamesWhatIsDamaged) {
  const std::string json = to_json(Join(Named("a"), Named("b"), JoinType::left, Not(Literal(1))));
  const auto failure = [&](const char* from, const char* to) {
    return message_of([&] { loaded(absl::StrReplaceAll(json, {{from, to}})); });
  };
  EXPECT_THAT(failure("]}", ""), HasSubstr("it is not JSON"));
  EXPECT_THAT(failure("\"version\":1", "\"version\":7"), HasSubstr("it has version 7"));
  EXPECT_THAT(failure("toy::Not", "other::Not"),
              HasSubstr("other::Not is unknown; load the plugin"));
  EXPECT_THAT(failure("toy::Not", "toy::Comparison"), HasSubstr("is a family"));
  EXPECT_THAT(failure(":\"left\"", ":\"up\""),
              HasSubstr("(Join), field type, it is none of inner, left, full"));
  EXPECT_THAT(failure("\"value\":1", "\"value\":1.5"), HasSubstr("expected a 64-bit integer"));
  EXPECT_THAT(failure("\"value\"", "\"worth\""), HasSubstr("\"value\" is missing"));
  EXPECT_THAT(failure("{\"node\":2}", "null"), HasSubstr("field child, a child is missing"));
  EXPECT_THAT(failure("{\"node\":2}", "{\"node\":0}"),
              HasSubstr("expected Expr, and found a node of kind Named"));
  EXPECT_THAT(failure("{\"node\":2}", "{\"node\":3}"), HasSubstr("no earlier node has the id 3"));
  EXPECT_THAT(failure("\"id\":1", "\"id\":0"), HasSubstr("two nodes have the id 0"));
}

TEST(Loading, RefusesAFieldThatCannotBeRead) {
  const Plan plan = Scan(std::make_shared<Table>(Table{"t", {}}), {});
  EXPECT_THAT(message_of([&] { loaded(to_json(plan)); }), HasSubstr("has no read_field()"));
}

}  // namespace
}  // namespace toy
