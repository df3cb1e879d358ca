#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "graft/files/file_system.h"

namespace graft::files {

// The sole right to write a path, and a hidden folder beside it in which its next state is
// prepared. Nothing at the path changes until publish().
class Staging {
 public:
  // Waits for other writers, and clears away what a killed one has left.
  Staging(const std::string& path, Context& context);
  Staging(const Staging&) = delete;
  ~Staging();

  const FileSystem& system() const { return *system_; }
  // The path, with links followed.
  const std::string& target() const { return target_; }

  // Makes the hidden folder. The functions below need it.
  void begin();
  // Where to put what is to be at this path within the target.
  std::string staged(std::string_view relative) const;
  // For a file that is not to be published.
  std::string scratch(std::string_view name) const;
  // Replaces the target, or one file or folder within it, with what is staged for that.
  void publish(std::string_view relative) const;

 private:
  std::shared_ptr<const FileSystem> system_;
  std::string target_;
  std::string table_;
  std::string folder_;
  Owner lock_;
};

}  // namespace graft::files
