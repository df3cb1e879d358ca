// The built-in file formats, held to their full scans.

#include <unistd.h>

#include <filesystem>

#include "graft/testing/source_suite.h"
#include "graft/tests/interface/server.h"

namespace {

// Lasts as long as the program.
struct Folder {
  ~Folder() { std::filesystem::remove_all(path); }
  std::string path = fmt::format("{}graft-formats-{}", testing::TempDir(), getpid());
};

// Three partition folders, one of them for NULL.
void write_table(graft::Session& session, std::string_view format, std::string_view columns) {
  static const Folder folder;
  static int tables = 0;
  session.sql(
      fmt::format("CREATE TABLE t USING {} OPTIONS (path '{}/{}') PARTITIONED BY (part) AS "
                  "SELECT {}, nullif(int(id div 20), 1) AS part FROM ({})",
                  format, folder.path, ++tables, columns, graft::awkward_rows));
}

}  // namespace

GRAFT_SOURCE_SUITE(Parquet) { write_table(session, "parquet", "*"); }
GRAFT_SOURCE_SUITE(Json) { write_table(session, "json", "*"); }
GRAFT_SOURCE_SUITE(Avro) { write_table(session, "avro", "*"); }
GRAFT_SOURCE_SUITE(Csv) { write_table(session, "csv", "* EXCEPT (r, l, e)"); }
GRAFT_SOURCE_SUITE(Text) { write_table(session, "text", "s"); }
