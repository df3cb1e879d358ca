#include "graft/tools/cli/script.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace graft::cli {

Script::Script(const Arguments& arguments, const Session& session)
    : splitter_(sql_parser(session.registry())), name_(arguments.file.value_or("standard input")) {
  if (arguments.sql) {
    splitter_.append(*arguments.sql);
    splitter_.finish();
    descriptor_ = -1;
  } else if (arguments.file) {
    descriptor_ = open(name_.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor_ < 0) throw unreadable(name_);
  }
}

Script::~Script() {
  if (descriptor_ > STDIN_FILENO) close(descriptor_);
}

std::optional<StatementText> Script::next() {
  while (true) {
    auto statement = splitter_.next();
    if (statement || descriptor_ < 0) return statement;
    read_more();
  }
}

// Each search for a statement's end starts over. To keep that linear, this goes on reading until
// the text has doubled, or has paused for about as long as a search takes.
void Script::read_more() {
  const size_t searched = splitter_.pending().size();
  const int patience_ms = static_cast<int>(searched / 100'000);
  pollfd input{.fd = descriptor_, .events = POLLIN};
  do {
    char piece[1 << 16];
    const ssize_t size = read(descriptor_, piece, sizeof piece);
    if (size < 0) throw unreadable(name_);
    if (size == 0) {
      if (descriptor_ != STDIN_FILENO) close(descriptor_);
      descriptor_ = -1;
      return splitter_.finish();
    }
    splitter_.append({piece, static_cast<size_t>(size)});
  } while (splitter_.pending().size() < 2 * searched && poll(&input, 1, patience_ms) > 0);
}

Error unreadable(const std::string& file) {
  const int code = errno;
  return Error(code == ENOENT ? "PATH_NOT_FOUND" : "FAILED_READ_FILE",
               fmt::format("Cannot read {}: {}.", file, std::generic_category().message(code)));
}

}  // namespace graft::cli
