#pragma once

// GoogleTest tests that check a source's pushdown against its own full scan.
//
//   GRAFT_SOURCE_SUITE(Logs) {
//     session.load_plugin(PLUGIN_PATH);
//     session.sql("CREATE TEMPORARY VIEW t USING logs OPTIONS (path 'sample.log')");
//   }

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graft/session/session.h"

namespace graft::test {

GRAFT_ENUM(Aspect, columns, filters, fields, limits, top_rows, aggregates, joins, early_stop,
           partitions, running_filters);

// Tries queries and scans that are derived from the table's own rows, all of which it holds in
// memory. Describes the first that goes wrong, made as small as it can be.
std::optional<std::string> find_fault(Session& session, std::string_view table, Aspect aspect,
                                      uint64_t seed = 0);

struct SourceCase {
  void (*set_up)(Session& session);
  Aspect aspect;
};
void PrintTo(const SourceCase& test, std::ostream* out);
std::vector<SourceCase> source_cases(void (*set_up)(Session& session));

class SourceSuite : public ::testing::TestWithParam<SourceCase> {};

}  // namespace graft::test

// Defines a test for each Aspect. The block that follows runs before each, and makes the table `t`
// in `session`. `--gtest_random_seed` picks other queries.
#define GRAFT_SOURCE_SUITE(Name)                                                   \
  static void graft_set_up_##Name(::graft::Session& session);                      \
  namespace graft::test {                                                          \
  INSTANTIATE_TEST_SUITE_P(Name, SourceSuite,                                      \
                           ::testing::ValuesIn(source_cases(graft_set_up_##Name)), \
                           ::testing::PrintToStringParamName());                   \
  }                                                                                \
  static void graft_set_up_##Name(::graft::Session& session)
