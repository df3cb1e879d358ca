#include <unistd.h>

#include <filesystem>

#include "graft/tests/frames/testing.h"

namespace graft {
namespace {

namespace fs = std::filesystem;

class Sources : public Frames {
 protected:
  Sources() { fs::create_directories(folder); }
  ~Sources() override { fs::remove_all(folder); }

  size_t data_files() const {
    return std::ranges::count_if(fs::recursive_directory_iterator(path), [](const auto& entry) {
      return entry.path().filename().string().starts_with("part-");
    });
  }

  fs::path folder = fs::temp_directory_path() / fmt::format("graft-frames-{}", getpid());
  std::string path = folder / "out";
  DataFrame sales = depts.where("dept = 10");
};

TEST_F(Sources, ReadsWhatItWroteInEachFormat) {
  for (const char* format : {"parquet", "csv", "json", "avro"}) {
    staff.write().format(format).mode(SaveMode::overwrite).save(path);
    EXPECT_EQ(sorted(session.read().format(format).schema(staff.schema()).load(path)),
              sorted(staff))
        << format;
  }
  depts.select("name").write().mode(SaveMode::overwrite).text(path);
  EXPECT_EQ(sorted(session.read().text(path)), (Lines{"Law", "Sales", "Tools"}));
}

TEST_F(Sources, TakesOptionsAndSchemasOrWorksThemOut) {
  depts.write().option("header", true).option("sep", ';').csv(path);
  auto reader = session.read().option("HEADER", true).option("sep", ";");
  EXPECT_EQ(reader.csv(path).columns(), depts.columns());
  EXPECT_EQ(lines(reader.schema("a INT, b STRING").csv(path).agg(fn::sum("a"))), Lines{"60"});
  EXPECT_EQ(sorted(session.read().load(path)), sorted(depts));
}

TEST_F(Sources, SaysWhatIsWrong) {
  EXPECT_EQ(failure([&] { session.read().parquet(path); }), "PATH_NOT_FOUND");
  EXPECT_EQ(failure([&] { session.read().format("xls").load(path); }), "DATA_SOURCE_NOT_FOUND");
  EXPECT_EQ(failure([&] { depts.write().save(); }), "INVALID_OPTIONS");
  EXPECT_EQ(failure([&] { depts.write().partition_by("day").save(path); }),
            "PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA");
  EXPECT_FALSE(fs::exists(path));
}

TEST_F(Sources, SavesFilesInEachMode) {
  depts.write().parquet(path);
  const DataFrame saved = session.read().parquet(path);
  EXPECT_EQ(failure([&] { sales.write().parquet(path); }), "PATH_ALREADY_EXISTS");
  sales.write().mode(SaveMode::ignore).parquet(path);
  EXPECT_EQ(saved.count(), 3);
  sales.write().mode(SaveMode::append).parquet(path);
  EXPECT_EQ(saved.count(), 4);
  saved.where("dept < 20").write().mode(SaveMode::overwrite).parquet(path);
  EXPECT_EQ(lines(saved), (Lines{"10,Sales", "10,Sales"}));

  const DataFrame failing = depts.select(1 / (col("dept") - 30));
  EXPECT_EQ(failure([&] { failing.write().mode(SaveMode::overwrite).parquet(path); }),
            "DIVIDE_BY_ZERO");
  EXPECT_EQ(saved.count(), 2);
}

TEST_F(Sources, PartitionsFiles) {
  depts.write().partition_by("DEPT").parquet(path);
  EXPECT_TRUE(fs::exists(path + "/dept=20"));
  auto writer = sales.with_column("name", "Shop").write();
  writer.mode(SaveMode::overwrite).partition_by("dept");
  writer.option("partitionOverwriteMode", "dynamic").parquet(path);
  EXPECT_EQ(sorted(session.read().parquet(path)), (Lines{"Law,30", "Shop,10", "Tools,20"}));
  writer.option("partitionOverwriteMode", "static").parquet(path);
  EXPECT_EQ(lines(session.read().parquet(path)), Lines{"Shop,10"});
}

TEST_F(Sources, OnePartitionMakesOneFileInOrder) {
  const DataFrame falling = session.range(20'000).order_by(fn::desc("id"));
  falling.repartition(1).write().json(path);
  EXPECT_EQ(data_files(), 1);
  EXPECT_EQ(lines(session.read().json(path)), lines(falling));
}

TEST_F(Sources, SavesTablesInEachMode) {
  depts.write().mode(SaveMode::append).save_as_table("t");
  EXPECT_EQ(failure([&] { sales.write().save_as_table("t"); }), "TABLE_OR_VIEW_ALREADY_EXISTS");
  sales.write().mode(SaveMode::ignore).save_as_table("t");
  sales.select("name", "dept").write().mode(SaveMode::append).format("parquet").save_as_table("T");
  EXPECT_EQ(sorted(session.table("t")), (Lines{"10,Sales", "10,Sales", "20,Tools", "30,Law"}));
  session.table("t")
      .agg(fn::max("name").as("m"))
      .write()
      .mode(SaveMode::overwrite)
      .save_as_table("t");
  EXPECT_EQ(lines(session.table("t")), Lines{"Tools"});
}

TEST_F(Sources, AnAppendMustAgreeWithItsTable) {
  const auto append = [&] { return sales.write().mode(SaveMode::append); };
  for (int i = 0; i < 2; ++i) {
    append().format("JSON").partition_by("dept").option("path", path).save_as_table("t");
  }
  append().save_as_table("t");
  for (const auto& other : {append().format("csv"), append().partition_by("name"),
                            append().option("path", path + "2")}) {
    EXPECT_EQ(failure([&] { other.save_as_table("t"); }), "INVALID_OPTIONS");
  }
  EXPECT_EQ(data_files(), 3);
  EXPECT_EQ(lines(session.table("t")), Lines(3, "Sales,10"));
}

TEST_F(Sources, InsertsByPosition) {
  EXPECT_EQ(failure([&] { sales.write().insert_into("t"); }), "TABLE_OR_VIEW_NOT_FOUND");
  session.sql("CREATE TABLE t (name BIGINT, dept STRING)");
  depts.write().insert_into("t");
  sales.write().insert_into("t");
  EXPECT_EQ(session.table("t").where("name = 10").count(), 2);
  sales.write().mode(SaveMode::overwrite).insert_into("t");
  EXPECT_EQ(lines(session.table("t")), Lines{"10,Sales"});
  EXPECT_EQ(failure([&] { sales.write().partition_by("dept").insert_into("t"); }),
            "INVALID_OPTIONS");
}

}  // namespace
}  // namespace graft
