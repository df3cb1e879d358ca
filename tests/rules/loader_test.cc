#include "graft/rules/loader.h"

#include <cstdlib>
#include <fstream>
#include <map>

#include "graft/tests/rules/modules.h"

namespace toy {
namespace {

namespace fs = std::filesystem;

struct Format : Extension {
  static constexpr auto category = "format";
};

// What the copies of libscripted.so are, by module name.
std::map<std::string, std::function<void(Module&)>> scripts;
std::vector<std::string> loads;
ModuleEntry entry;

extern "C" const ModuleEntry* scripted_entry() { return &entry; }

fs::path built(const std::string& name) { return fs::path(PLUGIN_FOLDER) / ("lib" + name + ".so"); }

class Loader : public testing::Test {
 protected:
  Loader() {
    std::string name = testing::TempDir() + "graft-XXXXXX";
    folder = mkdtemp(name.data());
    loads.clear();
    entry = {abi_version, standard_library, abseil_version, [](Module& module) {
               loads.push_back(module.name());
               scripts.at(module.name())(module);
             }};
  }
  ~Loader() override { fs::remove_all(folder); }

  // Puts a module and its manifest in the folder.
  fs::path install(const std::string& name, const std::function<void(Module&)>& script) {
    Module module(name);
    script(module);
    scripts[name] = script;
    std::ofstream(folder / ("lib" + name + ".manifest")) << absl::StrJoin(manifest(module), "\n");
    fs::path library = folder / ("lib" + name + ".so");
    fs::copy_file(built("scripted"), library);
    return library;
  }
  fs::path install_csv() {
    return install("csv",
                   [](Module& module) { module.provide("CSV", std::make_shared<Format>()); });
  }
  fs::path install_codegen() {
    return install("codegen", [](Module& module) {
      module.phase("codegen", {{"Lower", Strategy::on_demand}});
    });
  }
  static std::string refusal(const fs::path& path) {
    const Error error = error_of([&] { load_module(path); });
    EXPECT_EQ(error.error_class(), "CANNOT_LOAD_PLUGIN");
    EXPECT_THAT(error.what(), HasSubstr(path.string()));
    return error.what();
  }

  fs::path folder;
  Registry registry;
};

TEST_F(Loader, APluginRewritesItsHostsTrees) {
  const Module module = load_module(built("doubling"));
  EXPECT_EQ(module.name(), "doubling");
  registry.add(module);
  registry.add(optimizer());
  Context context;
  const Expr result(registry.phase("optimizer")->run(Add(Column("a"), Column("a")), context));
  EXPECT_EQ(to_string(result), "Twice(Column(a))");
  EXPECT_EQ(result.facts().type, "even");
  EXPECT_EQ(to_string(renaming("Rename", "a", "b")(result)), "Twice(Column(b))");
}

TEST_F(Loader, RefusesWhatIsNoPlugin) {
  EXPECT_THAT(refusal(folder / "missing.so"), HasSubstr("no such file"));
  EXPECT_THAT(refusal(folder), HasSubstr("not a file"));
  std::ofstream(folder / "text.so") << std::string(100, 'x');
  EXPECT_THAT(refusal(folder / "text.so"), HasSubstr("not a shared library"));
  EXPECT_THAT(refusal(built("no_entry")), HasSubstr("no GRAFT_PLUGIN"));
  const fs::path cut = install_csv();
  fs::resize_file(cut, fs::file_size(cut) / 2);
  EXPECT_THAT(refusal(cut), HasSubstr("truncated"));
}

TEST_F(Loader, RefusesOtherVersionsBeforeRunningThePlugin) {
  const fs::path library = install_csv();
  entry.abseil_version = 20200225;
  EXPECT_THAT(refusal(library),
              HasSubstr("built with Abseil 20200225, and this Graft with Abseil"));
  entry.standard_library = "another library";
  EXPECT_THAT(refusal(library), HasSubstr("built with another library"));
  entry.abi_version = 0;
  EXPECT_THAT(refusal(library), HasSubstr("built with plugin ABI 0"));
  EXPECT_TRUE(loads.empty());
}

TEST_F(Loader, ABareNameIsInTheWorkingDirectory) {
  install_csv();
  const fs::path previous = fs::current_path();
  fs::current_path(folder);
  EXPECT_EQ(load_module("libcsv.so").name(), "csv");
  EXPECT_THAT(refusal("libm.so.6"), HasSubstr("no such file"));
  fs::current_path(previous);
}

TEST_F(Loader, AnExtensionLoadsItsModuleOnFirstUse) {
  install_csv();
  install_codegen();
  registry.discover(folder);
  registry.discover(folder);
  EXPECT_THAT(registry.names<Format>(), ElementsAre("csv"));
  EXPECT_THAT(registry.phase_names(), ElementsAre("codegen"));
  EXPECT_EQ(registry.find<Format>("json"), nullptr);
  EXPECT_TRUE(loads.empty());
  EXPECT_NE(registry.find<Format>("Csv"), nullptr);
  EXPECT_EQ(registry.find<Format>("csv"), registry.find<Format>("CSV"));
  EXPECT_THAT(loads, ElementsAre("csv"));
}

TEST_F(Loader, APhaseLoadsOnlyTheModulesThatAddToIt) {
  install_csv();
  install_codegen();
  install("optimizer", declare_optimizer);
  install("x", [](Module& module) { module.rule(idle("X")); });
  install("y", [](Module& module) { module.rule(idle("Y"), before("X")); });
  install("lowering", [](Module& module) { module.rule(idle("L"), inside("Lower")); });
  install("checks", [](Module& module) {
    module.contract("optimizer", [](const Tree&, const Tree&) { return std::nullopt; });
  });
  Module mine("mine");
  mine.rule(idle("Z"), after("Y"));
  mine.rule(idle("M"), after("L"));
  registry.add(mine);
  registry.discover(folder);

  EXPECT_EQ(layout(registry), "First[A B] Main[C A Y Z X] Last[D]");
  EXPECT_EQ(registry.phase("optimizer")->contracts.size(), 1);
  EXPECT_THAT(loads, testing::UnorderedElementsAre("optimizer", "x", "y", "checks"));
  EXPECT_EQ(layout(registry, "codegen"), "Lower[L M]");
}

TEST_F(Loader, AManifestWithoutItsLibraryCountsAsAbsent) {
  install("optimizer", declare_optimizer);
  install("both", [](Module& module) {
    module.rule(idle("X"));
    module.rule(idle("L"), inside("Lower"));
  });
  fs::remove(install_codegen());
  const fs::path csv = install_csv();
  registry.discover(folder);
  fs::remove(csv);

  EXPECT_EQ(registry.phase("codegen"), nullptr);
  EXPECT_THAT(registry.phase_names(), ElementsAre("optimizer"));
  EXPECT_EQ(registry.find<Format>("csv"), nullptr);
  EXPECT_EQ(layout(registry), "First[A B] Main[C A X] Last[D]");
}

TEST_F(Loader, AModuleMustMatchItsManifest) {
  install_csv();
  scripts["csv"] = [](Module& /*module*/) {};
  registry.discover(folder);
  EXPECT_THAT(message_of([&] { registry.find<Format>("csv"); }), HasSubstr("does not match"));
}

TEST_F(Loader, AModuleClashesWithOneThatIsNotLoadedYet) {
  install_csv();
  registry.discover(folder);
  Module mine("mine");
  mine.provide("csv", std::make_shared<Format>());
  EXPECT_EQ(message_of([&] { registry.add(mine); }),
            "The format csv is defined both by module csv and by module mine.");
}

TEST(InstalledModules, AreBesideTheLibrary) {
  EXPECT_EQ(installed_modules().filename(), "graft");
  EXPECT_TRUE(fs::exists(installed_modules().parent_path() / "libgraft_toy.so"));
}

}  // namespace
}  // namespace toy
