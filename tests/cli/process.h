#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace graft::cli_test {

using Words = std::vector<std::string>;

// A folder that lasts as long as this does.
struct Scratch {
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch();

  // Returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;

  std::filesystem::path path;
};

std::string read_file(const std::filesystem::path& path);

struct Finished {
  int status;  // negative if a signal ended it
  std::string out;
  std::string err;
};

// A running program, whose home and working folder is a scratch one unless `folder` says otherwise.
class Process {
 public:
  enum class Wiring { pipes, terminal };

  explicit Process(const Words& command, Wiring wiring = Wiring::pipes,
                   const std::filesystem::path& folder = {});
  Process(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  void send(std::string_view text) const;
  // The output up to and with `end`. Throws if that never comes.
  std::string read_until(std::string_view end);
  void close_output();
  // Closes its input, and waits.
  Finished finish();

 private:
  bool read_more();

  Scratch home_;
  pid_t id_ = 0;
  int input_ = -1;
  int output_ = -1;
  std::string unread_;
};

// Runs `graft` in the project's folder.
Finished graft(Words arguments, std::string_view input = {});

}  // namespace graft::cli_test
