#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>
#include <histedit.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "graft/tools/cli/commands.h"
#include "graft/tools/cli/interrupt.h"

namespace graft::cli {
namespace {

constexpr auto banner = "Graft " GRAFT_VERSION R"(
End a statement with ;  Ctrl-C cancels it, and Ctrl-D or quit leaves.
Tables from CREATE TABLE live in memory, and are gone when you leave.
)";

// Reads lines from the terminal, with editing and a history in ~/.graft_history.
class LineEditor {
 public:
  LineEditor() {
    history(history_.get(), &event_, H_SETSIZE, 1000);
    history(history_.get(), &event_, H_SETUNIQUE, 1);
    if (const char* home = std::getenv("HOME")) path_ = std::string(home) + "/.graft_history";
    history(history_.get(), &event_, H_LOAD, path_.c_str());
    el_set(editor_.get(), EL_HIST, history, history_.get());
    el_set(editor_.get(), EL_EDITOR, "emacs");
    el_set(editor_.get(), EL_SIGNAL, 1);
    el_set(editor_.get(), EL_CLIENTDATA, this);
    el_set(
        editor_.get(), EL_PROMPT, +[](EditLine* editor) {
          LineEditor* self = nullptr;
          el_get(editor, EL_CLIENTDATA, &self);
          return self->prompt_;
        });
  }

  // Null at the end of the input, and after Ctrl-C.
  const char* read(const char* prompt) {
    prompt_ = prompt;
    int size = 0;
    return el_gets(editor_.get(), &size);
  }

  void remember(std::string_view statement) {
    const std::string entry(absl::StripAsciiWhitespace(statement));
    history(history_.get(), &event_, H_ENTER, entry.c_str());
    history(history_.get(), &event_, H_SAVE, path_.c_str());
  }

 private:
  std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
  // Prompts stay out of the results when those go to a file.
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{el_init("graft", stdin, stderr, stderr),
                                                         el_end};
  HistEvent event_{};
  std::string path_;
  const char* prompt_ = "";
};

bool is_quit(std::string_view line) {
  line = absl::StripSuffix(absl::StripAsciiWhitespace(line), ";");
  return absl::EqualsIgnoreCase(line, "quit") || absl::EqualsIgnoreCase(line, "exit");
}

}  // namespace

bool run_console(const Arguments& arguments, Session& session, Output& out) {
  const auto parser = sql_parser(session.registry());
  std::setlocale(LC_CTYPE, "");  // libedit decodes keys by it
  LineEditor editor;
  const Interrupt interrupt(session);
  std::fputs(banner, stderr);

  StatementSplitter splitter(parser);
  while (true) {
    const bool is_fresh = absl::StripAsciiWhitespace(splitter.pending()).empty();
    Interrupt::take();  // one that came while a statement ran has done its work
    const char* line = editor.read(is_fresh ? "graft> " : "    -> ");
    const bool interrupted = Interrupt::take();
    if (!line) std::fputs("\n", stderr);
    if (line ? is_fresh && is_quit(line) : !interrupted) return true;
    if (!line || is_fresh) splitter = StatementSplitter(parser);
    if (!line) continue;

    splitter.append(line);
    while (const auto text = splitter.next()) {
      editor.remember(text->sql);
      if (!run_statement(*text, arguments.format, session, out))
        splitter = StatementSplitter(parser);
    }
  }
}

}  // namespace graft::cli
