// The fast algorithms, against slow ones that are plainly right.

#include <absl/strings/str_join.h>
#include <absl/time/civil_time.h>
#include <sys/mman.h>

#include <random>
#include <span>

#include "graft/tests/functions/library.h"

namespace graft {
namespace {

using Characters = std::span<const std::string_view>;

bool like(Characters text, Characters pattern) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == "%") {
    return like(text, pattern.subspan(1)) || (!text.empty() && like(text.subspan(1), pattern));
  }
  return !text.empty() && (pattern[0] == "_" || pattern[0] == text[0]) &&
         like(text.subspan(1), pattern.subspan(1));
}

using PropertyTest = LibraryTest;

TEST_F(PropertyTest, LikeAgreesWithBacktracking) {
  std::mt19937 random(1);
  const auto pick = [&](std::vector<std::string_view> alphabet, size_t longest) {
    std::vector<std::string_view> characters(random() % (longest + 1));
    for (auto& character : characters) character = alphabet[random() % alphabet.size()];
    return characters;
  };
  std::vector<std::vector<std::string_view>> texts;
  ValueList values;
  for (int i = 0; i < 100; ++i) {
    texts.push_back(pick({"a", "b", "é", "€"}, i % 4 == 0 ? 70 : 6));
    values.emplace_back(absl::StrJoin(texts.back(), ""));
  }
  const Column column = column_of(TypeId::string, values);

  for (int i = 0; i < 500; ++i) {
    const auto pattern = pick({"a", "b", "é", "%", "%", "_"}, 6);
    const Value text = absl::StrJoin(pattern, "");
    const std::array arguments = {column, repeat(text, column->size)};
    const Column matches =
        kernel("like", {input(0, TypeId::string), Literal(text)})->run(arguments, column->size);
    for (size_t row = 0; row < texts.size(); ++row) {
      ASSERT_EQ(value_at(matches, row).boolean(), like(texts[row], pattern))
          << values[row].bytes() << " LIKE " << text.bytes();
    }
  }
}

TEST_F(PropertyTest, SearchStaysWithinTheLastPageOfAString) {
  constexpr size_t page = 4096;
  auto* memory = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(memory + page, page, PROT_NONE), 0);
  std::fill_n(memory, page, 'a');
  memory[page - 20] = 'b';

  const auto contains = kernel("contains", {input(0, TypeId::string), Literal("aab")});
  for (size_t gap = 0; gap < 80; ++gap) {
    for (size_t size = 0; size < 150; ++size) {
      const std::string_view text(memory + page - gap - size, size);
      auto column = new_column(TypeId::string, 1);
      *column->allocate_data<StringRef>(1) = StringRef(text);
      const std::array<Column, 2> arguments = {column, repeat(Value("aab"), 1)};
      ASSERT_EQ(value_at(contains->run(arguments, 1), 0).boolean(), text.find("aab") != text.npos);
    }
  }
  munmap(memory, 2 * page);
}

TEST_F(PropertyTest, CalendarAgreesWithAbseil) {
  std::mt19937 random(2);
  ValueList days;
  const auto add = [&](int64_t day) { days.push_back(Value::of_integer(TypeId::date, day)); };
  for (int day = -26'000; day < -25'000; ++day) add(day);  // around 1900, which is no leap year
  for (int day = 10'500; day < 11'500; ++day) add(day);    // and 2000, which is one
  for (int i = 0; i < 1000; ++i) add(static_cast<int32_t>(random()));
  add(INT32_MIN);
  add(INT32_MAX);
  const Column column = column_of(TypeId::date, days);
  const auto field = [&](std::string_view name) {
    return kernel(name, {input(0, TypeId::date)})->run({&column, 1}, column->size);
  };

  const std::array parts = {field("year"), field("month"), field("day")};
  const Column days_of_year = field("dayofyear");
  for (size_t row = 0; row < days.size(); ++row) {
    const absl::CivilDay date = absl::CivilDay(1970) + days[row].integer();
    ASSERT_EQ(value_at(parts[0], row).integer(), date.year());
    ASSERT_EQ(value_at(parts[1], row).integer(), date.month());
    ASSERT_EQ(value_at(parts[2], row).integer(), date.day());
    ASSERT_EQ(value_at(days_of_year, row).integer(), absl::GetYearDay(date));
  }
  const auto make_date = kernel("make_date", Exprs(3, input(0, TypeId::integer)));
  EXPECT_EQ(values_of(make_date->run(parts, days.size())), days);
}

}  // namespace
}  // namespace graft
