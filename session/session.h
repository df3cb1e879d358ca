#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/interfaces/settings.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/rules/loader.h"
#include "graft/rules/registry.h"
#include "graft/session/job.h"
#include "graft/session/query_plans.h"
#include "graft/session/result.h"

namespace graft {

class DataFrame;
class DataFrameReader;

struct SessionOptions {
  size_t threads = 0;                    // 0 means one for each core
  std::optional<size_t> memory_limit{};  // in bytes; else default_memory_limit()
  std::filesystem::path modules = installed_modules();
  // A folder that keeps databases, tables and views across runs. It is made if it is not there.
  std::filesystem::path warehouse{};
};

// Modules, tables, settings and threads, and the way to run SQL with them:
//
//   Session session;
//   session.register_table("sales", "sales.parquet");
//   Result result = session.sql("SELECT region, sum(amount) FROM sales GROUP BY region");
//
// Failures are thrown as Errors, and a statement that fails changes nothing. Safe to use from
// several threads.
class Session {
 public:
  explicit Session(const SessionOptions& options = {});

  // Runs one statement: `sql("SELECT :n + 1", {.named = {{"n", 41}}})`.
  Result sql(std::string_view text, const Parameters& parameters = {});

  // DataFrames, for which graft/session/api.h has the rest.
  DataFrame table(std::string_view name);
  DataFrame frame(std::string_view query, const Parameters& parameters = {});
  DataFrame frame(std::shared_ptr<const Relation> relation, std::string name = "relation");
  // Objects, queried in place. The frames made from these own the rows, or share them; the rows of
  // a span are borrowed, and must outlive every query on them. None may change while a query runs.
  template <class T>
  DataFrame frame(std::vector<T> rows);
  template <class Rows>
    requires std::ranges::contiguous_range<Rows>
  DataFrame frame(std::shared_ptr<Rows> rows);
  template <class T>
  DataFrame frame(std::span<T> rows);
  // The column `id`.
  DataFrame range(int64_t end);
  DataFrame range(int64_t start, int64_t end, int64_t step = 1);
  DataFrameReader read();

  // Parses one query. Its later phases run when they are asked for.
  QueryPlans query(std::string_view text, Tracer* tracer = nullptr);
  // For a caller that parses and executes in steps of its own.
  Job start(Tracer* tracer = nullptr);
  // Makes the jobs that exist now fail with QUERY_CANCELLED. Later ones run as usual. A
  // CancelScope cancels just some.
  void cancel();

  // Functions from lambdas, for SQL and DataFrames: see graft/session/udf/. The first two give an
  // object that calls the function on Cols. Each throws if the name is taken.
  template <class F, class... Purities>
  auto register_function(const std::string& name, F f, Purities... purity);
  template <class State, class Update, class Merge, class Finish>
  auto register_aggregate(const std::string& name, State empty, Update update, Merge merge,
                          Finish finish);
  template <class F>
  void register_table_function(const std::string& name, F f);
  // Gives a class with a UserType its name in SQL. The result calls its constructor on Cols.
  template <class T>
  auto register_type();

  void load_plugin(const std::filesystem::path& path);
  void add(Module module);
  const Registry& registry() const;

  void set(std::string_view key, std::string_view value);
  // As they are now.
  std::shared_ptr<const Settings> settings() const;

  // Each creates or replaces a temporary view. The extension of a file, or of the files in a
  // folder, names the source that reads it.
  void register_table(const std::string& name, const std::filesystem::path& path);
  void register_table(const std::string& name, std::shared_ptr<const Relation> relation);

 private:
  std::shared_ptr<SessionState> state_;
};

// Four fifths of the machine's memory, or of what the process's cgroup allows if that is less.
size_t default_memory_limit();

}  // namespace graft
