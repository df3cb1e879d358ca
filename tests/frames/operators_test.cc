#include <set>

#include "graft/tests/frames/testing.h"

namespace graft {
namespace {

using ::testing::HasSubstr;

TEST_F(Frames, ExpressionsMeanWhatTheirSqlDoes) {
  const Col id = staff["id"];
  expect_like(staff.select(id + 1, -id * 2.5, id / 2, id % 2 == 1 && id != 3, !(id < 2), ~id & 6),
              "SELECT id + 1, -id * 2.5D, id / 2, id % 2 = 1 AND id != 3, NOT id < 2, ~id & 6 "
              "FROM staff");
  expect_like(staff.select(col("name").like("A%").as("a"), id.between(2, 3).as("b"),
                           id.is_in({1, 4}).as("c"), col("dept").eq_null_safe(nullptr).as("d"),
                           id.cast("decimal(4,1)"), expr("pay * 2 AS e"),
                           fn::when(id < 2, "x").when(id < 3, "y").otherwise("z").as("f"),
                           fn::substring("name", 1, 1), id.is_in(std::vector{2, 3}).as("g")),
              "SELECT name LIKE 'A%' a, id BETWEEN 2 AND 3 b, id IN (1, 4) c, dept <=> NULL d, "
              "CAST(id AS DECIMAL(4,1)), pay * 2 e, CASE WHEN id < 2 THEN 'x' WHEN id < 3 THEN 'y' "
              "ELSE 'z' END f, substring(name, 1, 1), id IN (2, 3) g FROM staff");
}

TEST_F(Frames, TextInAnOperatorIsALiteral) {
  EXPECT_EQ(staff.where(staff["name"] == "x' OR 'a' = 'a").count(), 0);
  EXPECT_EQ(staff.where("name = 'Bo'").count(), 1);
}

TEST_F(Frames, NestedValuesAndLambdas) {
  const auto nested = staff.select(fn::record("id", "name").as("who"),
                                   fn::array("id", "dept").as("a.b"), fn::map("id", "pay").as("m"));
  const auto first = nested.where(nested["who.id"] == 1);
  EXPECT_EQ(
      lines(first.select(nested["who.name"], col("who")["id"], first["`a.b`"][1], col("m")[1])),
      Lines{"Ada,1,10,120.0"});
  EXPECT_EQ(first.select(first["who.*"]).columns(), (ColumnNames{"id", "name"}));
  const auto plus_id = [&](const Col& x) { return x + nested["who"]["id"]; };
  EXPECT_EQ(lines(first.select(fn::explode(fn::transform("`a.b`", plus_id)))), (Lines{"2", "11"}));
  EXPECT_EQ(first.select(fn::explode("m").as({"k", "v"})).columns(), (ColumnNames{"k", "v"}));
}

TEST_F(Frames, AMistakeThrowsWhereItIsMade) {
  EXPECT_EQ(failure([&] { staff["nmae"]; }), "UNRESOLVED_COLUMN.WITH_SUGGESTION");
  EXPECT_EQ(failure([&] { staff.group_by("nmae"); }), "UNRESOLVED_COLUMN.WITH_SUGGESTION");
  EXPECT_EQ(failure([&] { staff.select(depts["name"]); }), "CANNOT_RESOLVE_DATAFRAME_COLUMN");
  EXPECT_THAT(failure([&] { staff.where(staff["id"]); }), HasSubstr("DATATYPE_MISMATCH"));
  EXPECT_EQ(failure([&] { staff.agg("id"); }), "MISSING_GROUP_BY");
  EXPECT_EQ(failure([&] { staff["id"].otherwise(1); }), "INVALID_COLUMN_METHOD");
  EXPECT_EQ(failure([&] { staff.union_all(Session().range(1)); }), "DIFFERENT_SESSIONS");
  // Nothing runs before an action.
  const DataFrame lazy = staff.select(staff["id"] / 0);
  EXPECT_EQ(failure([&] { lazy.collect(); }), "DIVIDE_BY_ZERO");
}

TEST_F(Frames, ChangesColumns) {
  expect_like(staff.with_column("ID", staff["id"] * 2)
                  .with_column("next", col("id") + 1)
                  .with_column_renamed("name", "who")
                  .drop("boss", staff["pay"], "absent"),
              "SELECT id * 2 AS ID, name AS who, dept, id * 2 + 1 AS next FROM staff");
  expect_like(depts.renamed({"a", "b"}), "SELECT dept a, name b FROM depts");
  expect_like(depts.select("name", "name").with_column("n", 1),
              "SELECT name, name, 1 n FROM depts");
}

TEST_F(Frames, FiltersAndSortsSeeWhatASelectLeftOut) {
  const auto names = staff.select("name");
  EXPECT_EQ(lines(names.where(staff["dept"] == 10).order_by(fn::desc("id"))), (Lines{"Bo", "Ada"}));
  EXPECT_EQ(
      lines(
          staff.order_by(col("dept").nulls_last(), fn::desc("id")).offset(1).limit(2).select("id")),
      (Lines{"1", "3"}));
}

TEST_F(Frames, Joins) {
  expect_like(staff.join(depts, staff["dept"] == depts["dept"], JoinType::left)
                  .select(staff["name"], depts["*"]),
              "SELECT s.name, d.* FROM staff s LEFT JOIN depts d ON s.dept = d.dept");
  const auto full = staff.join(depts, "dept", JoinType::full);
  expect_like(full, "SELECT * FROM staff FULL JOIN depts USING (dept)");
  expect_like(full.where(col("id").is_null()).select(depts["dept"], "staff.dept"),
              "SELECT d.dept, s.dept FROM staff s FULL JOIN depts d USING (dept) WHERE id IS NULL");
  expect_like(staff.join(depts, {"dept"}, JoinType::anti),
              "SELECT * FROM staff ANTI JOIN depts USING (dept)");
  EXPECT_EQ(staff.cross_join(depts).drop(depts["name"]).select("name").count(), 12);
}

TEST_F(Frames, SelfJoinsTellTheirSidesApart) {
  const Lines pairs{"2,1", "3,1", "4,3"};
  const auto bosses = staff.where(staff["id"] < 9);
  EXPECT_EQ(
      sorted(staff.join(bosses, staff["boss"] == bosses["id"]).select(staff["id"], bosses["id"])),
      pairs);
  EXPECT_EQ(
      sorted(bosses.join(staff, staff["boss"] == bosses["id"]).select(staff["id"], bosses["id"])),
      pairs);
  const auto a = staff.as("a");
  const auto b = staff.as("b");
  const auto c = staff.as("c");
  EXPECT_EQ(sorted(a.join(b, col("a.boss") == col("b.id")).select("a.id", b["id"])), pairs);
  EXPECT_EQ(lines(a.join(b.join(c, b["boss"] == c["id"]), a["boss"] == b["id"])
                      .select(a["id"], b["id"], c["id"])),
            Lines{"4,3,1"});
  EXPECT_EQ(failure([&] { staff.join(staff, staff["boss"] == staff["id"]); }),
            "AMBIGUOUS_COLUMN_REFERENCE");
  EXPECT_EQ(failure([&] { a.join(b, a["id"] == staff["id"]); }), "AMBIGUOUS_COLUMN_REFERENCE");
  EXPECT_EQ(failure([&] { bosses.join(staff, staff["id"] == staff["id"]); }),
            "AMBIGUOUS_COLUMN_REFERENCE");
  EXPECT_EQ(staff.join(staff, "id").count(), 4);
}

TEST_F(Frames, AColumnIsFollowedThroughOperatorsThatRemakeIt) {
  const Col dept = staff["dept"];
  const auto s = staff.as("s");
  for (const DataFrame& next :
       {s.union_all(s).union_by_name(s), s.drop_duplicates({"id"}), s.rollup("dept").count(),
        s.group_by(dept).pivot("boss").count(), s.unpivot({"dept"}, {"id"}, "k", "v")}) {
    EXPECT_EQ(lines(next.where(dept > 10).select(dept, "s.dept").distinct()), Lines{"20,20"});
  }
  const auto both = staff.union_all(staff);
  EXPECT_EQ(both.join(staff, both["boss"] == staff["id"]).count(), 6);
}

TEST_F(Frames, StarsNullsAndSortKeysAmongValues) {
  EXPECT_EQ(lines(depts.agg(fn::count_distinct("*"))), Lines{"3"});
  EXPECT_EQ(lines(depts.order_by(fn::desc("name")).order_by(depts["*"])), lines(depts));
  EXPECT_EQ(lines(depts.limit(1).select(fn::coalesce(nullptr, "name"))), Lines{"Sales"});
  EXPECT_EQ(depts.drop(staff["name"], "x.y").columns(), depts.columns());
  EXPECT_EQ(failure([&] { depts.select(fn::desc("name")); }), "INVALID_COLUMN_METHOD");
  EXPECT_EQ(failure([&] { depts.with_column("x", depts["*"]); }), "INVALID_USAGE_OF_STAR_OR_REGEX");
}

TEST_F(Frames, FunctionsNeedNoPrefix) {
  using namespace fn;
  EXPECT_EQ(lines(depts.agg(round(sqrt(count("name")), 1), pow(2, count("*")), abs(min("dept")),
                            transform(array(lit(2.5)), [](const Col& x) { return floor(x); }))),
            Lines{"1.7,8.0,10,[2]"});
}

TEST_F(Frames, SetOperationsAndSubqueries) {
  const auto mine = staff.select("dept");
  const auto all = depts.select("dept");
  EXPECT_EQ(mine.union_all(mine).count(), 8);
  EXPECT_EQ(sorted(mine.distinct()), (Lines{"10", "20", "NULL"}));
  EXPECT_EQ(sorted(mine.intersect(all)), (Lines{"10", "20"}));
  EXPECT_EQ(mine.intersect_all(mine).count(), 4);
  EXPECT_EQ(sorted(all.except(mine)), Lines{"30"});
  EXPECT_EQ(sorted(mine.except_all(all)), (Lines{"10", "NULL"}));
  expect_like(depts.union_by_name(staff.select("name", "id"), true),
              "SELECT *, NULL id FROM depts UNION ALL SELECT NULL, name, id FROM staff");
  EXPECT_THAT(failure([&] { depts.union_by_name(staff); }), HasSubstr("UNRESOLVED_COLUMN"));
  EXPECT_EQ(depts.where(mine.contains(depts["dept"])).count(), 2);
  EXPECT_EQ(lines(all.where(col("dept") == all.agg(fn::max("dept")).scalar())), Lines{"30"});
}

TEST_F(Frames, Groups) {
  expect_like(staff.group_by(staff["dept"], (col("id") % 2).as("odd"))
                  .agg(fn::count("name"), fn::count_distinct("boss"),
                       fn::sum("id").filter(col("id") > 1).as("s")),
              "SELECT dept, id % 2 odd, count(name), count(DISTINCT boss), "
              "sum(id) FILTER (WHERE id > 1) s FROM staff GROUP BY 1, 2");
  expect_like(staff.rollup(staff["id"], "dept").agg(fn::grouping("id"), fn::count("*")),
              "SELECT id, dept, grouping(id), count(*) FROM staff GROUP BY ROLLUP (id, dept)");
  expect_like(staff.cube("boss", "dept").count(),
              "SELECT boss, dept, count(*) count FROM staff GROUP BY CUBE (boss, dept)");
  EXPECT_EQ(sorted(staff.drop_duplicates({"dept"}).select("dept")), (Lines{"10", "20", "NULL"}));
  EXPECT_EQ(staff.drop_duplicates({"dept"}).columns(), staff.columns());
}

TEST_F(Frames, PivotsAndUnpivots) {
  const auto wide = staff.group_by("boss").pivot("dept").agg(fn::sum("id"));
  EXPECT_EQ(wide.columns(), (ColumnNames{"boss", "null", "10", "20"}));
  EXPECT_EQ(sorted(wide), (Lines{"1,NULL,2,3", "3,4,NULL,NULL", "NULL,NULL,1,NULL"}));
  EXPECT_EQ(lines(staff.group_by().pivot("dept", {20, 10}).count()), Lines{"1,2"});
  EXPECT_EQ(lines(staff.limit(1).unpivot({"id"}, {"id", "boss"}, "k", "v")),
            (Lines{"1,id,1", "1,boss,NULL"}));
}

TEST_F(Frames, Windows) {
  const Over by_id = Over().order_by("id");
  expect_like(
      staff
          .select("id",
                  fn::rank().over(Over().partition_by("dept").order_by(fn::desc("id"))).as("r"))
          .with_column("s", fn::sum("id").over(by_id.rows(-1, Over::unbounded)))
          .with_column("t", fn::count("*").over(by_id.range(0, 1))),
      "SELECT id, rank() OVER (PARTITION BY dept ORDER BY id DESC) r, "
      "sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING) s, "
      "count(*) OVER (ORDER BY id RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING) t FROM staff");
  EXPECT_EQ(lines(staff.select(fn::last("name").over(by_id).ignore_nulls())).back(), "Cy");
}

TEST_F(Frames, NullsAndSummaries) {
  EXPECT_EQ(lines(staff.drop_nulls().select("id")), Lines{"2"});
  EXPECT_EQ(staff.drop_nulls({"pay"}).count(), 2);
  EXPECT_EQ(staff.drop_nulls({}, 4).count(), 3);
  EXPECT_EQ(lines(staff.fill_nulls(0).fill_nulls("?", {"name"})).back(), "4,?,0,3,0.0");
  EXPECT_EQ(lines(staff.replace(1, nullptr).replace("Bo", "B"))[1], "2,B,10,NULL,90.0");
  EXPECT_EQ(lines(depts.describe()), (Lines{"count,3,3", "mean,20.0,NULL", "stddev,10.0,NULL",
                                            "min,10,Law", "max,30,Tools"}));
}

TEST_F(Frames, ASampleIsTheSameInEveryAction) {
  const auto sample = session.range(100'000).sample(0.1);
  EXPECT_NEAR(static_cast<double>(sample.count()), 10'000, 1'000);
  EXPECT_EQ(lines(sample), lines(sample));
}

TEST_F(Frames, WhatIsDrawnIsTheSameInEveryUse) {
  const auto numbers = session.range(300'000).union_all(session.range(300'000, 400'000));
  const auto drawn =
      numbers.select("id", fn::rand().as("r"), fn::monotonically_increasing_id().as("n"));
  EXPECT_EQ(drawn.where("r < 0.5").count() + drawn.where("r >= 0.5").count(), 400'000);
  EXPECT_EQ(drawn.join(drawn, {"id", "r", "n"}).count(), 400'000);
  EXPECT_EQ(lines(drawn.agg(fn::count_distinct("r"), fn::count_distinct("n"))),
            Lines{"400000,400000"});

  const auto from_sql = session.frame(R"(
    SELECT uuid(), shuffle(sequence(1, 9)), rand() = rand() AS same, (SELECT randn())
    FROM range(100) TABLESAMPLE (50 PERCENT))");
  EXPECT_EQ(lines(from_sql), lines(from_sql));
  EXPECT_EQ(from_sql.where("same").count(), 0);
  EXPECT_NE(lines(numbers.limit(1).select(fn::rand())), lines(numbers.limit(1).select(fn::rand())));
}

TEST_F(Frames, Repartitions) {
  const auto numbers = session.range(10'000);
  EXPECT_EQ(lines(numbers.repartition(3)), lines(numbers));
  EXPECT_EQ(sorted(numbers.repartition(7, col("id") % 100)), sorted(numbers));
  // A partition of so few rows is one batch.
  EXPECT_EQ(numbers.limit(100).repartition(4).collect().batches.size(), 4);
  const auto keyed = numbers.limit(1000).select((col("id") % 100).as("k")).repartition(7, "k");
  const Result partitions = keyed.collect();
  size_t keys = 0;
  for (const Batch& batch : partitions.batches) {
    const Lines rows = lines(Result{partitions.schema, {batch}});
    keys += std::set(rows.begin(), rows.end()).size();
  }
  EXPECT_EQ(partitions.batches.size(), 7);
  EXPECT_EQ(keys, 100);
}

TEST_F(Frames, FollowHints) {
  const auto many = session.range(10'000);
  const auto few = session.range(3);
  const auto joined = few.join_using(broadcast(many), {"id"});
  EXPECT_THAT(joined.explain(), HasSubstr("+- HintExec broadcast"));
  EXPECT_EQ(sorted(joined), sorted(few));
  EXPECT_EQ(many.limit(100).hint("repartition", {4, "id"}).collect().batches.size(), 4);
  EXPECT_EQ(lines(few.hint("unheard_of", {1})), lines(few));
  EXPECT_THROW(few.hint("coalesce"), Error);
}

TEST_F(Frames, LongChainsOfColumnsStayRight) {
  DataFrame rows = session.range(3).with_column("c0", col("id")).with_column("x", 1.0);
  for (int i = 1; i <= 1200; ++i) {
    rows = rows.with_column(fmt::format("c{}", i), rows[fmt::format("c{}", i - 1)] + 1)
               .with_column("x", (col("x") + col("x")) / 2);
    if (i == 50) rows = rows.with_column("n", fn::count("*").over(Over())).where("id > 0");
  }
  EXPECT_EQ(rows.collect().schema.size(), 1204);
  EXPECT_EQ(lines(rows.where("id < 2").select("id", "x", "n", "c1200")), Lines{"1,1.0,3,1201"});
  EXPECT_EQ(failure([&] { rows.with_column("y", col("d1")); }),
            "UNRESOLVED_COLUMN.WITH_SUGGESTION");
}

}  // namespace
}  // namespace graft
