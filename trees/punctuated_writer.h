#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "graft/trees/field.h"

namespace graft::detail {

// The brackets, commas and plain values that text and JSON have in common.
class PunctuatedWriter : public FieldWriter {
 public:
  explicit PunctuatedWriter(std::string_view comma) : comma_(comma) {}
  std::string take() { return std::move(text_); }

  void boolean(bool value) final { item(value ? "true" : "false"); }
  void integer(int64_t value) override { item(std::to_string(value)); }
  void begin_list() final { open("["); }
  void end_list() final { close(']'); }
  void begin_record() final { open("{"); }
  void end_record() final { close('}'); }

 protected:
  void item(std::string_view text) {
    if (std::exchange(follows_item_, true)) text_ += comma_;
    text_ += text;
  }
  // An item that takes no comma after it.
  void open(std::string_view text) {
    item(text);
    follows_item_ = false;
  }

 private:
  void close(char bracket) {
    text_ += bracket;
    follows_item_ = true;
  }

  std::string_view comma_;
  bool follows_item_ = false;
  std::string text_;
};

}  // namespace graft::detail
