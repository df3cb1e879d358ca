// A class with its own text and order as a SQL type, and a std::variant as a tagged union.

#include <iostream>

#include "graft/session/api.h"

using namespace graft;

namespace {

struct Fraction {
  int above = 0;
  int below = 1;
};

}  // namespace

template <>
struct graft::UserType<Fraction> {
  static constexpr auto name = "fraction";
  struct Stored {
    BOOST_HANA_DEFINE_STRUCT(Stored, (int, above), (int, below));
  };
  static Stored store(Fraction f) { return {f.above, f.below}; }
  static Fraction load(Stored stored) { return {stored.above, stored.below}; }

  static std::string print(Fraction f) { return fmt::format("{}/{}", f.above, f.below); }
  static double key(Fraction f) { return 1.0 * f.above / f.below; }
};

namespace {

struct Ingredient {
  BOOST_HANA_DEFINE_STRUCT(Ingredient, (std::string, name), (Fraction, cups),
                           (std::variant<int, std::string>, shelf));
};

}  // namespace

int main() try {
  Session session;
  session.register_type<Fraction>();
  session.register_function("twice", [](Fraction f) { return Fraction{2 * f.above, f.below}; });

  const DataFrame recipe = session.frame(std::vector<Ingredient>{
      {"flour", {3, 2}, 4}, {"milk", {1, 2}, "fridge"}, {"sugar", {2, 4}, 7}});
  recipe.group_by("cups").agg(fn::count("name").as("n")).order_by("cups").show();

  recipe.create_view("recipe");
  session
      .frame(R"(SELECT name, twice(cups) AS cups, shelf, shelf.tag, shelf.int
                FROM recipe WHERE cups < fraction(1, 1) ORDER BY name)")
      .show();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
