#include <cmath>
#include <set>

#include "graft/tests/frames/testing.h"

namespace graft {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Lambdas : public Frames, public ::testing::WithParamInterface<const char*> {
 protected:
  Lambdas() { session.set("graft.codegen", GetParam()); }
  Lines sql(std::string_view query) { return lines(session.sql(query)); }
};
INSTANTIATE_TEST_SUITE_P(Tiers, Lambdas, ::testing::Values("never", "always"));

struct Person {
  BOOST_HANA_DEFINE_STRUCT(Person, (int, id), (std::optional<std::string>, name));
};

TEST_P(Lambdas, Scalar) {
  const auto plus = session.register_function("plus", [step = 10](int64_t n) { return n + step; });
  session.register_function("greet", [](std::optional<std::string_view> name, int times) {
    return std::vector(times, "Hi " + std::string(name.value_or("you")));
  });
  session.register_function("who", [](int id) -> std::optional<Person> {
    return id % 2 == 0 ? std::nullopt : std::optional(Person{id, "odd"});
  });
  EXPECT_EQ(lines(staff.where(plus("dept") * 2 > 0).select(plus("id") + 1)),
            (Lines{"12", "13", "14"}));
  EXPECT_EQ(sql("SELECT greet(name, boss), who(id).id FROM staff WHERE id <> 3"),
            (Lines{"NULL,1", R"(["Hi Bo"],NULL)", R"(["Hi you","Hi you","Hi you"],NULL)"}));
  EXPECT_EQ(sql("SELECT plus(NULL), plus(1)"), Lines{"NULL,11"});
  EXPECT_THAT(failure([&] { sql("SELECT plus(1, 2)"); }), HasSubstr("WRONG_NUM_ARGS"));
  EXPECT_THAT(failure([&] { sql("SELECT plus(array(1))"); }), HasSubstr("DATATYPE_MISMATCH"));
}

TEST_P(Lambdas, AnImpureOneIsCalledOnceForEachRow) {
  std::atomic<int> calls = 0;
  session.register_function("next", [&calls] { return ++calls; }, Purity::impure);
  EXPECT_EQ(sql("SELECT count(DISTINCT n + n) FROM (SELECT next() n FROM range(5000))"),
            Lines{"5000"});
  EXPECT_EQ(calls, 5000);
}

TEST_P(Lambdas, Batch) {
  session.register_function("sizes",
                            [](std::span<const std::string> names, std::span<const int> ids) {
                              std::vector<double> results;
                              for (size_t i = 0; i < ids.size(); ++i)
                                results.push_back(int(names[i].size()) * ids[i]);
                              return results;
                            });
  EXPECT_EQ(sql("SELECT sizes(name, id) FROM staff"), (Lines{"3.0", "4.0", "6.0", "NULL"}));
  session.register_function("too_few", [](std::span<const int>) { return std::vector<int>(); });
  EXPECT_EQ(failure([&] { sql("SELECT too_few(id) FROM staff"); }), "FAILED_EXECUTE_UDF");
}

TEST_P(Lambdas, Aggregate) {
  using Seen = std::set<int64_t>;
  const auto kinds = session.register_aggregate(
      "kinds", Seen(), [](Seen& seen, int64_t n) { seen.insert(n); },
      [](Seen& into, const Seen& from) { into.insert(from.begin(), from.end()); },
      [](const Seen& seen) { return seen; });
  EXPECT_EQ(sorted(session.range(1'000'000).group_by(col("id") % 2).agg(kinds(col("id") % 4))),
            (Lines{"0,[0,2]", "1,[1,3]"}));
  EXPECT_EQ(sql("SELECT kinds(dept), kinds(boss) FILTER (WHERE id = 1) FROM staff"),
            Lines{"[10,20],NULL"});
  EXPECT_EQ(sql("SELECT kinds(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM staff"),
            (Lines{"[1]", "[1,2]", "[2,3]", "[3,4]"}));
}

TEST_P(Lambdas, Table) {
  session.register_table_function("last_of", [](std::vector<Person> people, size_t count) {
    people.erase(people.begin(), people.end() - static_cast<int>(std::min(count, people.size())));
    people.push_back({0, "end"});
    return people;
  });
  session.register_table_function("letters", [](const std::string& word) {
    std::vector<std::string> letters;
    for (const char letter : word) letters.emplace_back(1, letter);
    return letters;
  });
  EXPECT_EQ(sql("SELECT t.id FROM last_of(TABLE(staff), 1) t"), (Lines{"4", "0"}));
  EXPECT_EQ(sql("SELECT name FROM last_of(TABLE(FROM staff WHERE id > 9), 2)"), Lines{"end"});
  EXPECT_EQ(lines(staff.order_by(fn::desc("id")).apply("last_of", {1})), (Lines{"1,Ada", "0,end"}));
  EXPECT_EQ(sql("SELECT value FROM letters('a' || 'b')"), (Lines{"a", "b"}));
  EXPECT_THAT(failure([&] { sql("SELECT * FROM last_of(1)"); }), HasSubstr("WRONG_NUM_ARGS"));
}

TEST_P(Lambdas, AnExceptionFailsJustItsQuery) {
  session.register_function("root", [](double x) {
    if (x < 0) throw std::domain_error("a negative number");
    return std::sqrt(x);
  });
  EXPECT_THAT([&] { sql("SELECT sum(root(500000 - id)) FROM range(1000000)"); },
              ThrowsMessage<Error>("`root` failed: a negative number"));
  EXPECT_EQ(
      sql("SELECT if(id >= 0, root(id), root(-1) + root(1 / 0)) FROM range(-1, 2) WHERE id > 0"),
      Lines{"1.0"});
  EXPECT_EQ(sql("SELECT root(id) FROM range(-3, 5) WHERE id > 0 AND root(id) = 2"), Lines{"2.0"});
}

struct Span {
  BOOST_HANA_DEFINE_STRUCT(Span, (int, low), (int, high));
};

TEST_F(Frames, AStructArgumentsFieldsAreNotSwapped) {
  session.register_function("width", [](const Span& span) { return span.high - span.low; });
  EXPECT_EQ(lines(session.sql("SELECT width(struct(1, 3))")), Lines{"2"});
  EXPECT_EQ(failure([&] { session.sql("SELECT width(struct(3 AS high, 1 AS low))"); }),
            "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE");
}

TEST_F(Frames, RecursionTakesNoArgumentForASeed) {
  session.register_function("same", [](int64_t x) { return x; }, Purity::impure);
  EXPECT_EQ(sorted(session.sql("WITH RECURSIVE c(n) AS (SELECT 0L UNION ALL "
                               "SELECT n + same(1L) FROM c WHERE n < 3) SELECT * FROM c")),
            (Lines{"0", "1", "2", "3"}));
}

}  // namespace
}  // namespace graft
