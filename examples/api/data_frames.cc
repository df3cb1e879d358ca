// The paper's first queries, as DataFrames, mixed with SQL.

#include <iostream>

#include "graft/session/api.h"

using namespace graft;
using fn::count;

int main() try {
  Session session;
  const DataFrame employees = session.frame(R"(
    VALUES (1, 'Ada', 'female', 36, 10, NULL), (2, 'Bo', 'male', 20, 10, 1),
           (3, 'Cy', 'female', 19, 20, 1), (4, 'Di', 'female', 52, 10, 3)
    AS t(id, name, gender, age, deptId, bossId))");
  const DataFrame dept = session.frame("VALUES (10, 'Sales'), (20, 'Tools') AS t(id, title)");

  employees.join(dept, employees["deptId"] == dept["id"])
      .where(employees["gender"] == "female")
      .group_by(dept["id"], dept["title"])
      .agg(count("name"))
      .order_by("id")
      .show();

  // A self-join: each frame's columns mean its own side.
  const DataFrame young = employees.where(employees["age"] < 21);
  young.join(employees, young["bossId"] == employees["id"])
      .select(young["name"], employees["name"].as("boss"))
      .order_by("name")
      .show();

  // SQL reads a frame as a view, and the two are optimized as one query.
  young.create_view("young");
  session.frame("SELECT count(*), avg(age) FROM young").show();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
