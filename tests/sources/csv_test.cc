// CSV files that are given by their path alone. tests/sql/sources covers the options.

#include <absl/strings/str_replace.h>

#include <random>

#include "graft/tests/sources/testing.h"

namespace graft::test {
namespace {

using testing::HasSubstr;

class CsvTest : public SourceTest {
 protected:
  std::string read_text(std::string_view text) {
    return read(write(fmt::format("{}.csv", files_++), text));
  }
  int files_ = 0;
};

TEST_F(CsvTest, FilesAsPeopleSaveThem) {
  for (const char* text : {
           "id,amount,day\n1,1234.5,2024-01-31\n2,-0.25,2024-02-01\n",
           "id,amount,day\r1,1234.5,2024-01-31\r2,-0.25,2024-02-01",
           "\xEF\xBB\xBFid,amount,day\r\n\r\n1,1234.5,2024-01-31\r\n,,\r\n2,-0.25,2024-02-01\r\n",
           "id;amount;day\n1;1.234,5;31.01.2024\n2;-0,25;01.02.2024\n",
           "sep=|\nid|amount|day\n1|1 234.5|31 Jan 2024\n2|\u22120.25|1 Feb 2024\n",
           "id\tamount\tday\n1\t1,234.5\t01/31/2024\n2\t-0.25\t02/01/2024\n",
           "id, amount, day\n1, 1234.5, 2024/01/31\n2, -0.25, 2024/02/01\n",
           "Sales,,\n\nid,amount,day\n1,\"1,234.5\",2024-01-31\n2,-0.25,2024-02-01\n",
           ",id,amount,day,\n,1,1234.5,2024-01-31,\n,2,-0.25,2024-02-01,\n",
       }) {
    EXPECT_EQ(read_text(text),
              "id:int|amount:double|day:date\n1|1234.5|2024-01-31\n2|-0.25|2024-02-01")
        << text;
  }
}

TEST_F(CsvTest, InfersTheNarrowestTypeThatLosesNothing) {
  const std::pair<const char*, const char*> cases[] = {
      {"TRUE\nfalse", "boolean\ntrue\nfalse"},
      {"2147483647\n-2147483648", "int\n2147483647\n-2147483648"},
      {"1\n2147483648", "bigint\n1\n2147483648"},
      {"1\n9223372036854775808", "decimal(38,0)\n1\n9223372036854775808"},
      {"1\n1e3\nNaN", "double\n1.0\n1000.0\nNaN"},
      {"1\n007", "string\n1\n007"},
      {"2024-02-29\n0001-01-01", "date\n2024-02-29\n0001-01-01"},
      {"2024-02-29\n2023-02-29", "string\n2024-02-29\n2023-02-29"},
      {"01/02/2024\n03/04/2024", "string\n01/02/2024\n03/04/2024"},
      {"2024-01-31\n2024-01-31T10:00:00+01:00",
       "timestamp\n2024-01-31 00:00:00\n2024-01-31 09:00:00"},
  };
  for (const auto& [cells, expected] : cases) {
    EXPECT_EQ(read_text(fmt::format("c\n{}\n", cells)), fmt::format("c:{}", expected));
  }
}

TEST_F(CsvTest, NamesColumns) {
  EXPECT_EQ(read_text("1,x\n2,y\n"), "_c0:int|_c1:string\n1|x\n2|y");
  EXPECT_EQ(read_text("a,A,\n1,2,3\n"), "a0:int|A1:int|_c2:int\n1|2|3");
  EXPECT_EQ(read_text("a,b\n"), "a:string|b:string");
}

TEST_F(CsvTest, ErrorsNameTheLineAndTheCause) {
  using namespace std::string_view_literals;
  const std::pair<std::string_view, const char*> cases[] = {
      {"a,b\n1,2\n3,4\n5\n", "line 4: expected 2 values"},
      {"a,b\n1,2\n3,\"4\n", "line 3: a quote is never closed"},
      {"a,b\n1,2\n3,\"x\"y\n", "line 3: text follows a closing quote"},
      {"a,b\n1,\xE9\n", "line 2: the text is not UTF-8"},
      {"a,b\n1,\0\n"sv, "line 2: the text has a zero byte"},
      {"a,b\nx,1\ny,2\nTotal,3\n", "line 4: this looks like a row of totals"},
      {"a,b\n,kg\nx,1\ny,2\n", "line 2: this looks like a row of units"},
      {"", "has no columns"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(read_text(text), HasSubstr(message));
  EXPECT_EQ(read_text("a,b\nx,NA\ntotal,1\nz,2\n"), "a:string|b:string\nx|NA\ntotal|1\nz|2");
}

TEST_F(CsvTest, RandomCellsComeBackAcrossPartitions) {
  std::mt19937 random(1);
  std::string text = "n,s\n";
  std::string expected = "n:int|s:string";
  for (int row = 0; row < 40000; ++row) {
    std::string cell(1 + random() % 20, ' ');
    const size_t letters = row % 2 == 0 ? 2 : 8;
    for (char& c : cell) c = "ab ,;\"\n\r"[random() % letters];
    const std::string quoted = '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
    text += fmt::format("{},{}\n", row, letters == 2 ? cell : quoted);
    expected += fmt::format("\n{}|{}", row, cell);
  }
  EXPECT_TRUE(read_text(text) == expected);
}

TEST_F(CsvTest, AFolderIsOneTableAndChangesAreSeen) {
  write("_SUCCESS", "");
  write("a.csv", "n,s\n1,x\n");
  write("b.csv", "N;S\n2.5;y\n");
  EXPECT_EQ(read(folder_), "n:double|s:string\n1.0|x\n2.5|y");
  write("c.csv", "n,s\n3,z\n");
  EXPECT_EQ(ask("SELECT sum(n) AS n FROM t"), "n:double\n6.5");
  write("d.csv", "s,n\nw,4\n");
  EXPECT_THAT(read(folder_), HasSubstr("d.csv, line 1: the header is not"));
}

}  // namespace
}  // namespace graft::test
