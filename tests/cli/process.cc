#include "graft/tests/cli/process.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace graft::cli_test {
namespace {

namespace fs = std::filesystem;

// Only so that a hung program fails its test.
constexpr int patience_ms = 120'000;

void require(bool succeeded, const std::string& what) {
  if (!succeeded) throw std::runtime_error("failed to " + what);
}

}  // namespace

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "graft-test-XXXXXX";
  require(mkdtemp(name.data()), "make a folder");
  path = name;
}

Scratch::~Scratch() { fs::remove_all(path); }

std::string Scratch::write(const std::string& name, std::string_view content) const {
  fs::create_directories((path / name).parent_path());
  std::ofstream(path / name) << content;
  return path / name;
}

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Process::Process(const Words& command, Wiring wiring, const fs::path& folder) {
  if (wiring == Wiring::terminal) {
    id_ = forkpty(&input_, nullptr, nullptr, nullptr);
    output_ = dup(input_);
  } else {
    int in[2];
    int out[2];
    require(pipe2(in, O_CLOEXEC) == 0 && pipe2(out, O_CLOEXEC) == 0, "make pipes");
    id_ = fork();
    if (id_ == 0) {
      dup2(in[0], STDIN_FILENO);
      dup2(out[1], STDOUT_FILENO);
      dup2(creat((home_.path / "stderr").c_str(), 0600), STDERR_FILENO);
    }
    close(in[0]);
    close(out[1]);
    input_ = in[1];
    output_ = out[0];
  }
  require(id_ >= 0, "fork");
  if (id_ > 0) return;

  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  setenv("HOME", home_.path.c_str(), 1);
  setenv("TERM", "dumb", 1);
  if (chdir((folder.empty() ? home_.path : folder).c_str()) == 0) {
    execvp(arguments[0], arguments.data());
  }
  _exit(127);
}

Process::~Process() {
  if (id_ > 0) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  close(input_);
  close(output_);
}

void Process::send(std::string_view text) const {
  require(write(input_, text.data(), text.size()) == std::ssize(text), "send");
}

bool Process::read_more() {
  if (output_ < 0) return false;
  pollfd output{.fd = output_, .events = POLLIN};
  require(poll(&output, 1, patience_ms) > 0, "get more after: " + unread_.substr(0, 1000));
  char piece[1 << 16];
  const ssize_t size = read(output_, piece, sizeof piece);
  if (size > 0) unread_.append(piece, size);
  return size > 0;
}

std::string Process::read_until(std::string_view end) {
  while (unread_.find(end) == std::string::npos) {
    require(read_more(), "get " + std::string(end) + " after: " + unread_);
  }
  std::string text = unread_.substr(0, unread_.find(end) + end.size());
  unread_.erase(0, text.size());
  return text;
}

void Process::close_output() { close(std::exchange(output_, -1)); }

Finished Process::finish() {
  close(std::exchange(input_, -1));
  while (read_more()) {
  }
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), unread_,
          read_file(home_.path / "stderr")};
}

Finished graft(Words arguments, std::string_view input) {
  arguments.insert(arguments.begin(), GRAFT_COMMAND);
  Process process(arguments, Process::Wiring::pipes, SOURCE_FOLDER);
  if (!input.empty()) process.send(input);
  return process.finish();
}

}  // namespace graft::cli_test
