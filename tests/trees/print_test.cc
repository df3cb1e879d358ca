#include <cmath>
#include <nlohmann/json.hpp>

#include "graft/tests/trees/testing.h"
#include "graft/trees/json.h"

namespace toy {
namespace {

using Json = nlohmann::json;

Plan sampled_table() { return Scan(std::make_shared<Table>(Table{"t", {"a", "b"}}), 0.5); }

TEST(Print, WritesEachSortOfField) {
  EXPECT_EQ(to_string(In(Column("x"), {Literal(1), Real(2), Rand()})),
            "In(Column(x), [Literal(1), Real(2.0), Rand()])");
  EXPECT_EQ(to_string(Join(sampled_table(), Scan(nullptr, {}), JoinType::full, {})),
            "Join(Scan({name: t, columns: [a, b]}, 0.5), Scan(none, none), full, none)");
  EXPECT_EQ(to_string(Column("a), Column(b")), R"x(Column("a), Column(b"))x");
}

TEST(Print, AMemberShowsLikeItsFamily) {
  EXPECT_EQ(to_string(Less(Rand(), Literal(1))), "Rand() Less Literal(1)");
  EXPECT_EQ(to_string(Not(Less(Rand(), Rand())), Detail::brief), "Not(Rand() ? Rand())");
}

TEST(Outline, ShowsChildrenAndNestedTrees) {
  const Plan subquery = Filter(Rand(), Named("s"));
  const Plan join = Join(Filter(Not(Exists(subquery)), Named("a")), Named("b"), JoinType::left, {});
  EXPECT_EQ(outline(Union({join, Named("c"), Named("d\ne")})), R"(Union of 3
:- Join(left, none)
:  :- Filter(Not(Exists))
:  :  :  +- Filter(Rand())
:  :  :     +- Named(s)
:  :  +- Named(a)
:  +- Named(b)
:- Named(c)
+- Named("d\ne")
)");
}

TEST(Outline, TakesNotes) {
  const auto size = [](const Tree& node) {
    return node.is(Not) ? std::to_string(node.size()) : "";
  };
  EXPECT_EQ(outline(Not(Rand()), size), "Not 2\n+- Rand()\n");
}

TEST(Json, IsAFlatTableWithEqualSubtreesOnce) {
  EXPECT_EQ(Json::parse(to_json(In(Literal(1), {Literal(1), Not({})}))), Json::parse(R"({
    "version": 1, "root": 2, "nodes": [
      {"id": 0, "kind": "toy::Literal", "tree": "Expr", "fields": {"value": 1}},
      {"id": 1, "kind": "toy::Not", "tree": "Expr", "fields": {"child": null}},
      {"id": 2, "kind": "toy::In", "tree": "Expr",
       "fields": {"value": {"node": 0}, "items": [{"node": 0}, {"node": 1}]}}]})"));
}

TEST(Json, IsValidForEveryValue) {
  const auto fields = [](const Tree& leaf) {
    return Json::parse(to_json(leaf))["nodes"][0]["fields"];
  };
  EXPECT_EQ(fields(Real(NAN))["value"], "NaN");
  EXPECT_EQ(fields(Real(-INFINITY))["value"], "-Infinity");
  EXPECT_EQ(fields(Column("\"\n"))["name"], "\"\n");
  EXPECT_EQ(fields(Column("\xff"))["name"], Json::parse(R"({"base64": "/w=="})"));
  EXPECT_EQ(fields(Literal(INT64_MAX))["value"], "9223372036854775807");
  EXPECT_EQ(fields(sampled_table()),
            Json::parse(R"({"table": {"name": "t", "columns": ["a", "b"]}, "sample": 0.5})"));
}

TEST(Depth, WritingIsLinearAndNeedsNoStack) {
  constexpr size_t depth = 200'000;
  const Expr deep = chain(Rand(), depth);
  EXPECT_EQ(to_string(deep).size(), (depth * std::strlen("Not()")) + std::strlen("Rand()"));
  EXPECT_TRUE(outline(deep).ends_with("(200000) +- Rand()\n"));
  EXPECT_TRUE(to_json(deep).starts_with(R"({"version":1,"root":200000,)"));
  EXPECT_EQ(Json::parse(to_json(doubled(Rand(), 200)))["nodes"].size(), 201);
}

}  // namespace
}  // namespace toy
