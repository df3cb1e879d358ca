#include <gmock/gmock.h>

#include "graft/tests/cli/process.h"

namespace graft::cli_test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

void run(const Words& command) {
  const Finished result = Process(command).finish();
  ASSERT_EQ(result.status, 0) << result.out << result.err;
}

class NewPluginKind : public testing::TestWithParam<std::string> {};

TEST_P(NewPluginKind, BuildsAgainstAnInstallationAndPassesItsTests) {
  const Scratch scratch;
  const fs::path project = scratch.path / "my plugin.v2";
  const fs::path build = project / "build";
  run({CMAKE_COMMAND, "--install", BUILD_FOLDER, "--component", "Unspecified", "--prefix",
       scratch.path});
  run({scratch.path / "bin/graft", "new-plugin", project / "", "--kind", GetParam()});
  run({CMAKE_COMMAND, "-GNinja", "-S", project, "-B", build});
  run({CMAKE_COMMAND, "--build", build});
  run({CMAKE_COMMAND, "--build", build, "--target", "test"});
  EXPECT_TRUE(fs::exists(build / "libmy plugin.v2.so"));
}

INSTANTIATE_TEST_SUITE_P(, NewPluginKind, testing::Values("rule", "source", "type"));

TEST(NewPlugin, OverwritesNothing) {
  const Scratch scratch;
  const std::string mine = scratch.write("plugin.cc", "mine");
  EXPECT_THAT(graft({"new-plugin", scratch.path}).err, HasSubstr("not empty"));
  EXPECT_EQ(graft({"new-plugin", mine}).status, 1);
  EXPECT_EQ(read_file(mine), "mine");
}

TEST(NewPlugin, RefusesANameThatCannotWork) {
  const Scratch scratch;
  for (const char* name : {"a;b", "a\"b", "${x}", "csv", "graft"}) {
    EXPECT_THAT(graft({"new-plugin", scratch.path / name}).err, HasSubstr("name"));
  }
  EXPECT_TRUE(fs::is_empty(scratch.path));
}

TEST(NewPlugin, SaysSoIfTheCompilerDoesNotSuit) {
  const Scratch scratch;
  run({GRAFT_COMMAND, "new-plugin", scratch.path});
  const Finished result = Process({CMAKE_COMMAND, "-S", scratch.path, "-B", scratch.path / "build",
                                   "-DCMAKE_CXX_FLAGS=-D_GLIBCXX_USE_CXX11_ABI=0"})
                              .finish();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("libstdc++"));
}

}  // namespace
}  // namespace graft::cli_test
