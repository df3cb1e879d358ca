#include "graft/session/error_text.h"

#include <gmock/gmock.h>

namespace graft {
namespace {

std::string text_at(std::string_view sql, size_t begin, size_t end, size_t first_line = 1) {
  const Origin origin{source_id(sql), static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
  return error_text({"BAD", "It is bad.", origin}, sql, first_line);
}

TEST(ErrorText, MarksTheOriginOnItsLine) {
  EXPECT_EQ(text_at("SELECT\r\n\t'日本', xy\r\nFROM t", 19, 29, 9),
            "[BAD] It is bad.\n"
            "line 10:  '日本', xy\n"
            "                  ^^");
}

TEST(ErrorText, MarksTheEndOfTheInput) {
  EXPECT_EQ(text_at("SELECT 1 +\n", 11, 11),
            "[BAD] It is bad.\n"
            "line 1: SELECT 1 +\n"
            "                  ^");
}

TEST(ErrorText, ShowsNoLineOfAnotherText) {
  EXPECT_EQ(error_text({"BAD", "It is bad.", {source_id("a view"), 0, 1}}, "SELECT 1"),
            "[BAD] It is bad.");
}

TEST(ErrorText, CutsALongLine) {
  const std::string sql = std::string(5000, 'a') + '!' + std::string(5000, 'b');
  EXPECT_EQ(text_at(sql, 5000, 5001),
            fmt::format("[BAD] It is bad.\nline 1: ...{}...\n{:>112}", sql.substr(4900, 200), '^'));
}

}  // namespace
}  // namespace graft
