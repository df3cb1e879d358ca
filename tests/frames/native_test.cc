#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "graft/tests/frames/testing.h"

namespace graft {
namespace {

using namespace std::chrono;
using ::testing::ElementsAre;
using ::testing::Pair;

enum class Level : uint8_t { low, high };

struct Address {
  BOOST_HANA_DEFINE_STRUCT(Address, (std::string, city), (std::optional<int>, zip));
  bool operator==(const Address&) const = default;
};

struct User {
  using Scores = std::map<std::string, std::optional<double>>;
  using Money = Decimal<10, 2>;
  BOOST_HANA_DEFINE_STRUCT(User, (int64_t, id), (std::string, name), (std::optional<Address>, home),
                           (std::vector<Address>, earlier), (Scores, scores),
                           (std::vector<bool>, flags), (year_month_day, born), (sys_seconds, seen),
                           (milliseconds, waited), (Level, level), (uint64_t, visits),
                           (Money, paid));
  bool operator==(const User&) const = default;
};

std::vector<User> some_users(int count) {
  std::vector<User> users;
  for (int i = 0; i < count; ++i) {
    User& user = users.emplace_back(User{.id = i, .name = std::string(i % 30, 'n')});
    if (i % 3 != 0)
      user.home = Address{"a city with a long name", i % 2 ? std::optional(i) : std::nullopt};
    user.earlier.resize(i % 3, {"old", 7});
    if (i % 2 != 0) user.scores = {{"a", 0.5}, {"b", std::nullopt}};
    user.flags.resize(i % 4, i % 2 == 0);
    user.born = sys_days(days(i - 5));
    user.seen = sys_seconds(seconds(-i));
    user.waited = milliseconds(i);
    user.level = i % 2 ? Level::high : Level::low;
    user.visits = UINT64_MAX - i;
    user.paid = {int64_t{150} * i};
  }
  return users;
}

TEST_F(Frames, ObjectsAreRows) {
  session.set("spark.sql.session.timeZone", "UTC");
  const auto users = session.frame(some_users(3));
  EXPECT_EQ(to_string(DataType::structure(users.schema())),
            "struct<id:bigint,name:string,home:struct<city:string,zip:int>,"
            "earlier:array<struct<city:string,zip:int>>,scores:map<string,double>,"
            "flags:array<boolean>,born:date,seen:timestamp,waited:interval day to second,"
            "level:smallint,visits:decimal(20,0),paid:decimal(10,2)>");
  EXPECT_EQ(
      lines(users.select("home.zip", "earlier.zip", col("scores")["a"], "born", "seen", "paid")),
      (Lines{"NULL,[],NULL,1969-12-27,1970-01-01 00:00:00,0.00",
             "1,[7],0.5,1969-12-28,1969-12-31 23:59:59,1.50",
             "NULL,[7,7],NULL,1969-12-29,1969-12-31 23:59:58,3.00"}));
}

TEST_F(Frames, ObjectsComeBackAsTheyWent) {
  for (const int count : {0, 1, 10'000}) {
    const std::vector<User> users = some_users(count);
    EXPECT_TRUE(session.frame(std::span(users)).collect<User>() == users);
    EXPECT_TRUE(session.frame(users).order_by(fn::desc("id")).order_by("id").collect<User>() ==
                users);
  }
}

// Counts how often it is read.
struct Watched {};
std::atomic<int> watched_reads = 0;

}  // namespace

template <>
struct UserType<Watched> {
  static constexpr auto name = "watched";
  static int store(Watched /*value*/) { return ++watched_reads; }
  static Watched load(int /*stored*/) { return {}; }
};

namespace {

TEST_F(Frames, OnlyTheFieldsUsedAreRead) {
  watched_reads = 0;
  using Inner = std::pair<int, Watched>;
  const auto rows =
      session.frame(std::vector<std::tuple<int, Watched, Inner>>(5, {1, {}, {2, {}}}));
  EXPECT_EQ(lines(rows.agg(fn::sum(col("_1") + col("_3._1")))), Lines{"15"});
  EXPECT_EQ(watched_reads, 0);
  rows.select("_2").collect();
  EXPECT_EQ(watched_reads, 5);
}

TEST_F(Frames, AFrameOwnsSharesOrBorrows) {
  auto shared = std::make_shared<std::vector<int>>(std::vector{1, 2});
  const std::weak_ptr<const void> alive = shared;
  std::optional frame = session.frame(std::move(shared));
  EXPECT_THAT(frame->collect<int>(), ElementsAre(1, 2));
  frame.reset();
  EXPECT_TRUE(alive.expired());

  std::vector<std::string> words{"a text that is not short"};
  const auto borrowed = session.frame(std::span(words));
  const Result before = borrowed.collect();
  words[0][0] = 'A';
  EXPECT_EQ(lines(before), Lines{"a text that is not short"});
  EXPECT_EQ(lines(borrowed), Lines{"A text that is not short"});
}

TEST_F(Frames, ColumnsMeetFieldsByNameAndMayWiden) {
  const auto places =
      session.frame("SELECT 1 extra, 5Y ZIP, 'x' city, array(struct(2S zip, 'y' city)) a");
  EXPECT_THAT(places.collect<Address>(), ElementsAre(Address{"x", 5}));
  EXPECT_THAT(places.select("a").collect<std::vector<Address>>()[0], ElementsAre(Address{"y", 2}));
  EXPECT_THAT((depts.collect<std::pair<double, std::string>>()[0]), Pair(10.0, "Sales"));

  EXPECT_EQ(failure([&] { depts.as<Address>(); }), "UNRESOLVED_COLUMN.WITH_SUGGESTION");
  EXPECT_EQ(failure([&] { staff.select("pay").as<int>(); }), "CANNOT_UP_CAST_DATATYPE");
  EXPECT_EQ(failure([&] { staff.select("dept").collect<int>(); }), "NOT_NULL_ASSERT_VIOLATION");
  EXPECT_EQ(failure([&] { session.range(-1, 0).collect<uint32_t>(); }), "CAST_OVERFLOW");
  EXPECT_EQ(failure([&] { session.range(200).collect<int8_t>(); }), "CAST_OVERFLOW");
}

TEST_F(Frames, StepsRunBetweenRelationalOperators) {
  const auto counts = session.range(300'000)
                          .where("id % 2 = 0")
                          .as<int64_t>()
                          .filter([](int64_t n) { return n % 3 == 0; })
                          .map([](int64_t n) { return std::make_unique<int64_t>(n / 6); })
                          .flat_map([](const auto& n) { return std::views::iota(0, int(*n % 4)); })
                          .map([](int n) { return std::pair(std::to_string(n), 1); })
                          .reduce_by_key(std::plus());
  EXPECT_EQ(lines(counts.frame().where("_2 > 20000").order_by("_1")),
            (Lines{"0,37500", "1,25000"}));
  EXPECT_EQ(counts.count(), 3);
}

TEST_F(Frames, PartitionsKeepTheirOrder) {
  const auto numbers = session.range(20'000).repartition(4).as<int>();
  const auto sizes = numbers.map_partitions(
      [](const std::vector<int>& all) { return std::vector{std::pair(all[0], all.size())}; });
  EXPECT_THAT(sizes.collect(),
              ElementsAre(Pair(0, 5000), Pair(5000, 5000), Pair(10'000, 5000), Pair(15'000, 5000)));
  EXPECT_EQ(lines(sizes.frame().limit(1)), Lines{"0,5000"});
  EXPECT_EQ(numbers.reduce([](int /*earlier*/, int later) { return later; }), 19'999);
  EXPECT_EQ(numbers.filter([](int n) { return n < 0; }).reduce(std::plus()), std::nullopt);
}

TEST_F(Frames, ALimitStopsTheStepsBeforeIt) {
  const auto doubled =
      session.range(int64_t{1} << 50).as<int64_t>().map([](int64_t n) { return 2 * n; });
  EXPECT_THAT(doubled.frame().limit(2).collect<int64_t>(), ElementsAre(0, 2));
}

TEST_F(Frames, AStepThatThrowsFailsJustItsQuery) {
  const auto failing =
      session.range(9).as<int>().map([](int n) { return std::vector<int>().at(n); });
  EXPECT_EQ(failure([&] { failing.collect(); }), "FAILED_EXECUTE_UDF");
  EXPECT_EQ(session.range(9).as<int>().count(), 9);
}

TEST_F(Frames, AllNansAreOneKey) {
  const std::vector<std::pair<double, int>> pairs{{NAN, 1}, {0.0, 2}, {-NAN, 4}, {-0.0, 8}};
  const auto totals = session.frame(pairs).as<std::pair<double, int>>().reduce_by_key(std::plus());
  EXPECT_EQ(sorted(totals.frame().select("_2")), (Lines{"10", "5"}));
}

TEST_F(Frames, AnExceptionBetweenPartitionsFailsAsAnyOther) {
  const auto apart = session.range(2).repartition(2).as<int64_t>();
  EXPECT_EQ(failure([&] {
              apart.reduce([](int64_t, int64_t) -> int64_t { throw std::runtime_error("no"); });
            }),
            "FAILED_EXECUTE_UDF");
}

}  // namespace
}  // namespace graft
