#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "graft/session/secrets.h"
#include "graft/tools/cli/commands.h"
#include "graft/tools/cli/completion.h"
#include "graft/tools/cli/interrupt.h"

namespace graft::cli {
namespace {

constexpr auto banner = "Graft " GRAFT_VERSION R"(
End a statement with ;  Tab completes names, Ctrl-C cancels, and Ctrl-D or quit leaves.
)";

constexpr size_t most_choices_listed = 60;

// What the words all start with, in any letter case. It ends with a whole character.
std::string shared_start(const std::vector<std::string>& words) {
  const std::string& first = words[0];
  size_t length = first.size();
  for (const std::string& word : words) {
    const auto differs =
        std::ranges::mismatch(first, word, {}, absl::ascii_tolower, absl::ascii_tolower).in1;
    length = std::min<size_t>(length, differs - first.begin());
  }
  while (length > 0 && (first[length] & 0xC0) == 0x80) --length;
  return first.substr(0, length);
}

// Reads lines from the terminal, with editing, completion and a history in ~/.graft_history.
class LineEditor {
 public:
  explicit LineEditor(Session& session) : session_(session) {
    history(history_.get(), &event_, H_SETSIZE, 1000);
    history(history_.get(), &event_, H_SETUNIQUE, 1);
    if (const char* home = std::getenv("HOME")) path_ = std::string(home) + "/.graft_history";
    history(history_.get(), &event_, H_LOAD, path_.c_str());
    el_set(editor_.get(), EL_HIST, history, history_.get());
    el_set(editor_.get(), EL_EDITOR, "emacs");
    el_set(editor_.get(), EL_SIGNAL, 1);
    el_set(editor_.get(), EL_CLIENTDATA, this);
    el_set(editor_.get(), EL_PROMPT, +[](EditLine* editor) { return of(editor).prompt_; });
    el_set(
        editor_.get(), EL_ADDFN, "complete", "Complete a name",
        +[](EditLine* editor, int /*key*/) { return of(editor).on_tab(); });
    el_set(editor_.get(), EL_BIND, "^I", "complete", nullptr);
  }

  // `earlier` is the statement so far. Null at the end of the input, and after Ctrl-C.
  const char* read(const char* prompt, std::string_view earlier) {
    prompt_ = prompt;
    earlier_ = earlier;
    int size = 0;
    return el_gets(editor_.get(), &size);
  }

  void remember(std::string_view statement) {
    const std::string entry(absl::StripAsciiWhitespace(statement));
    history(history_.get(), &event_, H_ENTER, entry.c_str());
    history(history_.get(), &event_, H_SAVE, path_.c_str());
  }

 private:
  static LineEditor& of(EditLine* editor) {
    LineEditor* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *self;
  }

  unsigned char on_tab() {
    const LineInfo& line = *el_line(editor_.get());
    const std::string_view before(line.buffer, line.cursor);
    // A tab that indents, or that comes in pasted text, is only a tab.
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (absl::StripAsciiWhitespace(before).empty() || poll(&input, 1, 0) > 0) {
      el_insertstr(editor_.get(), "\t");
      return CC_REFRESH;
    }
    const std::string statement = std::string(earlier_).append(line.buffer, line.lastchar);
    const auto [typed, words] = complete(statement, earlier_.size() + before.size(), session_);
    if (words.empty()) return CC_ERROR;
    if (const std::string start = shared_start(words); start.size() > typed || words.size() == 1) {
      const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
      const auto characters =
          std::ranges::count_if(before.substr(before.size() - typed), starts_character);
      el_deletestr(editor_.get(), static_cast<int>(characters));
      el_insertstr(editor_.get(), start.c_str());
      return CC_REFRESH;
    }
    const auto shown = std::span(words).first(std::min(words.size(), most_choices_listed));
    std::fprintf(stderr, "\n%s%s\n", absl::StrJoin(shown, "  ").c_str(),
                 shown.size() < words.size() ? "  ..." : "");
    return CC_REDISPLAY;
  }

  Session& session_;
  std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
  // Prompts stay out of the results when those go to a file.
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{el_init("graft", stdin, stderr, stderr),
                                                         el_end};
  HistEvent event_{};
  std::string path_;
  const char* prompt_ = "";
  std::string_view earlier_;
};

bool is_quit(std::string_view line) {
  line = absl::StripSuffix(absl::StripAsciiWhitespace(line), ";");
  return absl::EqualsIgnoreCase(line, "quit") || absl::EqualsIgnoreCase(line, "exit");
}

}  // namespace

bool run_console(const Arguments& arguments, Session& session, Output& out) {
  const auto parser = sql_parser(session.registry());
  std::setlocale(LC_CTYPE, "");  // libedit decodes keys by it
  LineEditor editor(session);
  const Interrupt interrupt(session);
  std::fputs(banner, stderr);
  if (arguments.warehouse.empty()) {
    std::fputs(
        "Tables from CREATE TABLE live in memory, and are gone when you leave. "
        "--warehouse DIR keeps them.\n",
        stderr);
  } else {
    std::fprintf(stderr, "Tables from CREATE TABLE live in %s, and stay when you leave.\n",
                 std::filesystem::absolute(arguments.warehouse).c_str());
  }

  StatementSplitter splitter(parser);
  while (true) {
    const bool is_fresh = absl::StripAsciiWhitespace(splitter.pending()).empty();
    Interrupt::take();  // one that came while a statement ran has done its work
    const char* line = editor.read(is_fresh ? "graft> " : "    -> ", splitter.pending());
    const bool interrupted = Interrupt::take();
    if (!line) std::fputs("\n", stderr);
    if (line ? is_fresh && is_quit(line) : !interrupted) return true;
    if (!line || is_fresh) splitter = StatementSplitter(parser);
    if (!line) continue;

    splitter.append(line);
    while (const auto text = splitter.next()) {
      if (masked(text->sql) == text->sql) editor.remember(text->sql);
      if (!run_statement(*text, arguments.format, session, out, isatty(STDERR_FILENO))) {
        splitter = StatementSplitter(parser);
      }
    }
  }
}

}  // namespace graft::cli
