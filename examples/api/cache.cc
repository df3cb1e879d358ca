// A frame is computed once, and then serves both frames and SQL until its table is written to.

#include <iostream>

#include "graft/session/api.h"

using namespace graft;

int main() try {
  Session session;
  session.sql(R"(
    CREATE TABLE visits AS
    SELECT id, id DIV 50000 AS day, concat('/page/', id % 7) AS page, id * 7919 % 1000 AS millis
    FROM range(200000))");

  const auto slow = session.table("visits").where(col("millis") >= 500).cache();
  slow.group_by("day").count().order_by("day").show();
  session.sql("SELECT max(id) FROM (SELECT * FROM visits WHERE millis >= 500)");

  const CacheUsage usage = slow.cache_usage().value_or(CacheUsage{});
  std::cout << usage.rows << " rows\n";
  for (const ColumnUsage& column : usage.columns) {
    std::cout << column.name << ": " << column.encodings.begin()->first << '\n';
  }

  session.sql("INSERT INTO visits VALUES (200000, 4, '/page/0', 900)");
  std::cout << std::boolalpha << "cached after a write: " << slow.is_cached() << '\n'
            << slow.count() << " rows\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
