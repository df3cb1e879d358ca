#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "graft/algebra/data/memory.h"
#include "graft/files/snapshot.h"
#include "graft/trees/error.h"

namespace graft::csv {

// A file's contents as UTF-8, without a byte-order mark.
class TextFile {
 public:
  // An empty `encoding` means UTF-8. Throws if the bytes are not text in that encoding.
  TextFile(const LocalFile& file, const std::string& encoding);

  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }
  // An error that names the file, and the line of this offset.
  Error error_at(size_t offset, std::string_view cause) const;

 private:
  void transcode(const std::string& encoding);
  void check_utf8() const;

  std::string path_;
  Owner owner_;
  std::string_view text_;
};

}  // namespace graft::csv
