#include <gmock/gmock.h>

#include "graft/tests/cli/process.h"

namespace graft::cli_test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

void run(const Words& command) {
  const Finished result = Process(command).finish();
  ASSERT_EQ(result.status, 0) << result.out << result.err;
}

// Without the copies of the toolchain's libraries, which are large.
class Installation : public testing::Test {
 protected:
  void SetUp() override {
    run({CMAKE_COMMAND, "--install", BUILD_FOLDER, "--component", "Unspecified", "--prefix",
         prefix_.path});
  }

  void remove_module(const std::string& name) const {
    ASSERT_TRUE(fs::remove(prefix_.path / "lib/graft" / ("lib" + name + ".so")));
  }

  // What the command has mapped once it has run a query that is large enough to compile.
  std::string libraries_after_query(const std::string& codegen) const {
    Process process({command_, "sql", "--format", "csv", "--set", "graft.codegen=" + codegen});
    process.send("SELECT sum(id * 2 + 1) s FROM range(5000000) WHERE id % 2 = 0;");
    EXPECT_EQ(process.read_until("\n"), "s\n");
    EXPECT_EQ(process.read_until("\n"), "12499997500000\n");
    return read_file(fmt::format("/proc/{}/maps", process.id()));
  }

  Scratch prefix_;
  std::string command_ = prefix_.path / "bin/graft";
};

TEST_F(Installation, LoadsOnlyItsOwnModulesAndOnlyWhenNeeded) {
  const std::string libraries = libraries_after_query("never");
  EXPECT_THAT(libraries, HasSubstr(prefix_.path / "lib/graft/libanalyzer.so"));
  EXPECT_THAT(libraries, Not(HasSubstr(BUILD_FOLDER)));
  EXPECT_THAT(libraries, Not(HasSubstr("libcodegen.so")));
  EXPECT_THAT(libraries, Not(HasSubstr("libarrow")));
}

TEST_F(Installation, RunsInterpretedWithoutTheCodegenModule) {
  EXPECT_THAT(libraries_after_query("always"), HasSubstr("libcodegen.so"));
  remove_module("codegen");
  for (const std::string codegen : {"auto", "always"}) {
    const std::string libraries = libraries_after_query(codegen);
    EXPECT_THAT(libraries, Not(HasSubstr("libcodegen.so")));
    EXPECT_THAT(libraries, Not(HasSubstr("LLVM")));
  }
}

TEST_F(Installation, SaysSoIfTheAnalyzerIsMissing) {
  remove_module("analyzer");
  const Finished result = Process({command_, "sql", "-e", "SELECT 1"}).finish();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("lacks the analyzer module"));
}

TEST_F(Installation, ServesFindPackage) {
  const Scratch project;
  std::filesystem::copy(SOURCE_FOLDER "/examples/api", project.path);
  run({CMAKE_COMMAND, "-GNinja", "-S", project.path, "-B", project.path / "build",
       std::string("-DCMAKE_CXX_COMPILER=") + COMPILER, "-DCMAKE_CXX_SCAN_FOR_MODULES=OFF",
       "-DCMAKE_PREFIX_PATH=" + prefix_.path.string()});
  run({CMAKE_COMMAND, "--build", project.path / "build"});
  run({CTEST_COMMAND, "--test-dir", project.path / "build", "--no-tests=error"});
}

}  // namespace
}  // namespace graft::cli_test
