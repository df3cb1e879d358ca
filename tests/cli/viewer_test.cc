#include <gmock/gmock.h>

#include "graft/tests/cli/process.h"

namespace graft::cli_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr auto awkward_query =
    "SELECT k AS `</script><img src=x>` FROM (SELECT id AS k FROM range(9)) "
    "WHERE k > 20 - 17 AND CAST(k AS STRING) <> '<!--<script>{{data}}\"&lt;'";

// Uses the page as a person would, and leaves what it saw in the title.
constexpr auto visit = R"(<script>
const seen = [];
const all = (selector) => [...document.querySelectorAll(selector)];
const press = (key) => document.dispatchEvent(new KeyboardEvent("keydown", {key}));
const note = (label, value) => seen.push(`${label}=${value};`);
const texts = (selector) => all(selector).map((node) => node.textContent).join();
note("kinds", texts(".node b"));
note("measured", texts(".node small").includes("5 rows"));
note("literal", texts(".node p").includes("\x3c/script>\x3cimg src=x>"));
press("Home");
note("home", byId("position").value.split(" ")[0]);
byId("next").click();
note("next", byId("position").value.split(" ")[0]);
all("#firings button").find((entry) => entry.textContent.endsWith("FoldConstants")).click();
note("added", all(".node.added").length + texts(".node.added b").slice(0, 6));
press("b");
note("removed", texts(".node.removed p").includes("20 - 17"));
press("End");
note("end", byId("position").value);
note("images", all("img").length);
document.title = seen.join("");
</script>)";

TEST(Viewer, StepsThroughTheTraceInChromium) {
  if (Process({"chromium", "--version"}).finish().status != 0) {
    GTEST_SKIP() << "chromium is not on the PATH";
  }
  const Finished run = graft({"explain", "--analyze", "--format", "html", "-e", awkward_query});
  ASSERT_EQ(run.status, 0) << run.err;
  const Scratch scratch;
  const Finished browser =
      Process({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
               "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
               "--dump-dom", "file://" + scratch.write("plan.html", run.out + visit)})
          .finish();
  EXPECT_THAT(browser.out.substr(0, browser.out.find("</title>")),
              HasSubstr("kinds=ProjectExec,FilterExec,ScanExec;measured=true;literal=true;home=1;"
                        "next=2;added=1Filter;removed=true;end=final;images=0;"))
      << browser.err;
}

TEST(Viewer, KeepsTextOutOfTheMarkup) {
  EXPECT_THAT(graft({"explain", "--format", "html", "-e", awkward_query}).out,
              AllOf(HasSubstr("img src=x"), Not(HasSubstr("<img")), Not(HasSubstr("<!--"))));
  EXPECT_THAT(graft({"explain", "--format", "dot", "-e", awkward_query}).out,
              AllOf(HasSubstr("n0 -> n1;"), HasSubstr(R"(\"&amp;lt;)")));
}

}  // namespace
}  // namespace graft::cli_test
