// User-defined types and variants in objects, lambdas and DataFrames.

#include <filesystem>

#include "graft/tests/frames/testing.h"
#include "graft/tests/types/sample_types.h"

namespace graft {
namespace {

using samples::Fraction;
using samples::Point;
using samples::Word;

struct Circle {
  BOOST_HANA_DEFINE_STRUCT(Circle, (double, radius));
  bool operator==(const Circle&) const = default;
};
using Shape = std::variant<std::monostate, Circle, Point, std::string>;

struct Drawing {
  BOOST_HANA_DEFINE_STRUCT(Drawing, (Shape, shape), (std::vector<std::variant<int, int>>, marks));
  bool operator==(const Drawing&) const = default;
};

struct Impostor {};
struct Day {};

}  // namespace

template <>
struct UserType<Impostor> {
  static constexpr auto name = "word";
  static std::string store(Impostor /*one*/) { return ""; }
  static Impostor load(const std::string& /*text*/) { return {}; }
};
template <>
struct UserType<Day> {
  static constexpr auto name = "Date";
  static int store(Day /*one*/) { return 0; }
  static Day load(int /*number*/) { return {}; }
};

namespace {

using Types = Frames;

std::vector<Drawing> drawings() {
  using Mark = std::variant<int, int>;
  std::vector<Drawing> all;
  for (int i = 0; i < 5000; ++i) {
    const std::array<Shape, 4> shapes = {Shape(), Circle{1.0 * i}, Point{1, 2},
                                         "a label of a shape"};
    all.push_back({shapes[i % 4], {Mark(std::in_place_index<1>, i), Mark()}});
  }
  return all;
}

TEST_F(Types, AKeyCountsWithoutRegistration) {
  const DataFrame words = session.frame(std::vector<Word>{{"b"}, {"B"}, {"a"}, {"C"}});
  EXPECT_EQ(words.distinct().count(), 3);
  EXPECT_EQ(lines(words.where(words["value"] > to_value(Word{"B"}))), Lines{"C"});
  EXPECT_EQ(failure([&] { words.select(words["value"].cast("word")); }), "UNSUPPORTED_DATATYPE");
}

TEST_F(Types, GroupsKeepTheirSchema) {
  const DataFrame words = session.frame(std::vector<Word>{{"b"}, {"B"}}).distinct();
  EXPECT_EQ(words.collect().schema, words.schema());
  EXPECT_FALSE(words.schema()[0].nullable);
}

TEST_F(Types, ANameIsOneSessions) {
  const auto fraction = session.register_type<Fraction>();
  const DataFrame one = session.range(1);
  EXPECT_EQ(lines(one.select(fraction(1, 2), lit("3/4").cast("fraction"))), Lines{"1/2,3/4"});
  EXPECT_EQ(one.select(fraction(5, 6).as("value")).collect<Fraction>()[0].below, 6);
  EXPECT_EQ(failure([&] { Session().sql("SELECT CAST(1 AS fraction)"); }), "UNSUPPORTED_DATATYPE");
}

TEST_F(Types, RefusesNamesThatAreTaken) {
  session.register_type<Word>();
  EXPECT_EQ(failure([&] { sql_type<Impostor>(); }), "INVALID_USER_TYPE.NAME");
  EXPECT_EQ(failure([&] { session.register_type<Day>(); }), "INVALID_USER_TYPE.NAME");
}

TEST_F(Types, VariantsAreUnions) {
  EXPECT_EQ(to_string(sql_type<Drawing>()),
            "struct<shape:union<circle:struct<radius:double>,point,string>,"
            "marks:array<union<int,int_2:int>>>");
  const DataFrame all = session.frame(drawings());
  EXPECT_EQ(lines(all.limit(4).select("shape.tag", "shape.circle.radius", "shape")),
            (Lines{"NULL,NULL,NULL", R"(circle,1.0,{"radius":1.0})",
                   R"(point,NULL,{"x":1.0,"y":2.0})", "string,NULL,a label of a shape"}));
  EXPECT_EQ(all.where(all["shape"] == to_value(Shape(Circle{5}))).count(), 1);
  EXPECT_EQ(all.select("shape").distinct().count(), 1253);
}

TEST_F(Types, VariantsInLambdas) {
  session.register_function("index_of", [](const Shape& shape) { return int(shape.index()); });
  session.register_function("shape", [](int n) { return n > 0 ? Shape(Circle{1}) : Shape(); });
  EXPECT_EQ(lines(session.sql("SELECT index_of(shape(1)), index_of(shape(0)), index_of('a')")),
            Lines{"1,0,3"});
}

TEST_F(Types, VariantsComeBackFromTheCacheAndFromParquet) {
  const auto folder =
      std::filesystem::path(::testing::TempDir()) / fmt::format("drawings{}", getpid());
  const DataFrame all = session.frame(drawings());
  EXPECT_TRUE(all.collect<Drawing>() == drawings());
  all.write().parquet(folder);
  EXPECT_TRUE(session.read().parquet(folder).collect<Drawing>() == drawings());
  std::filesystem::remove_all(folder);

  all.create_view("drawings");
  session.sql("CACHE TABLE drawings");
  EXPECT_TRUE(session.table("drawings").collect<Drawing>() == drawings());
}

}  // namespace
}  // namespace graft
