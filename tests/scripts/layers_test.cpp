// scripts/check-layers, which the lint runs, on small made-up source trees.
#include "tests/scripts/with_scripts.hpp"

namespace idemsim::test::layers_test {
namespace {

class Layers : public WithScripts {
 protected:
  // What the script says of a tree that has only this file, with only this include.
  Output check(const std::string& file, const std::string& header) {
    std::filesystem::remove_all(folder / "tree");
    write("tree/" + file, "#include " + header + "\n");
    return run_on((folder / "tree").string());
  }

  Output run_on(const std::string& tree) { return run_script("check-layers", {tree}); }
};

TEST_F(Layers, TheProjectKeepsToThem) {
  const Output output = run_on(IDEMSIM_SOURCE_DIR);
  EXPECT_EQ(output.code, 0) << output.out;
}

TEST_F(Layers, AFolderMayIncludeThoseAboveIt) {
  EXPECT_EQ(check("models/redis/a.cpp", R"("sim/call.hpp")").code, 0);
  EXPECT_EQ(check("strategies/a.cpp", R"("idemsim/handler.hpp")").code, 0);
  EXPECT_EQ(check("harness/search/a.cpp", R"("harness/engine/executor/executor.hpp")").code, 0);
  EXPECT_EQ(check("reports/data/a.cpp", "<nlohmann/json.hpp>").code, 0);
}

TEST_F(Layers, AnIncludeAgainstThemFailsAndIsNamed) {
  for (const auto& [file, header] : std::vector<std::pair<std::string, std::string>>{
           {"sim/a.cpp", R"("models/ledger/ledger.hpp")"},
           {"sim/a.hpp", "<models/ledger/ledger.hpp>"},
           {"sim/a.cpp", R"("../models/ledger/ledger.hpp")"},
           {"strategies/recipes/a.cpp", R"("models/ledger/ledger.hpp")"},
           {"harness/search/a.cpp", R"("harness/engine/world/world.hpp")"},
           {"studies/a.cpp", R"("reports/text/run_text.hpp")"},
           {"studies/a.cpp", "<nlohmann/json.hpp>"},
           {"reports/text/a.cpp", R"("harness/engine/executor/simulated_executor.hpp")"}}) {
    const Output output = check(file, header);
    EXPECT_NE(output.code, 0) << file << " includes " << header;
    EXPECT_TRUE(has(output.out, file + ":1: "));
  }
}

TEST_F(Layers, AFileInNoLayerFails) {
  EXPECT_TRUE(has(check("harness/a.cpp", "<vector>").out, "in no layer"));
}

}  // namespace
}  // namespace idemsim::test::layers_test
