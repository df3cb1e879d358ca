#include "graft/files/text_encoding.h"

#include <absl/strings/match.h>
#include <fmt/format.h>
#include <iconv.h>
#include <simdjson.h>
#include <utf8proc.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <utility>
#include <vector>

#include "graft/trees/error.h"

namespace graft {
namespace {

constexpr size_t buffer_size = size_t{64} << 10;

class Converter {
 public:
  enum class Stop : uint8_t { needs_input, needs_room, invalid };

  Converter(const std::string& from, const std::string& to)
      : handle_(iconv_open(to.c_str(), from.c_str())) {
    if (reinterpret_cast<intptr_t>(handle_) == -1) {
      throw Error("INVALID_OPTIONS",
                  "The option `encoding` names no known encoding, such as 'windows-1252'.");
    }
  }
  Converter(const Converter&) = delete;
  ~Converter() { iconv_close(handle_); }

  // Takes what it converts off the front of `input`, and what it fills off the front of `room`.
  // Without input, it gives what it has held back.
  Stop convert(std::string_view* input, std::span<char>& room) {
    char* from = input ? const_cast<char*>(input->data()) : nullptr;
    size_t input_left = input ? input->size() : 0;
    char* to = room.data();
    size_t room_left = room.size();
    const bool stopped = iconv(handle_, &from, &input_left, &to, &room_left) == SIZE_MAX;
    if (input) *input = {from, input_left};
    room = {to, room_left};
    if (!stopped || errno == EINVAL) return Stop::needs_input;
    return errno == E2BIG ? Stop::needs_room : Stop::invalid;
  }

 private:
  iconv_t handle_;
};

class DecodedStream final : public InputStream {
 public:
  DecodedStream(std::unique_ptr<InputStream> bytes, const std::string& encoding)
      : bytes_(std::move(bytes)), converter_(encoding, "UTF-8") {}

  size_t read(std::span<char> into) override {
    size_t size = 0;
    while (size < into.size() && (!ready_.empty() || bytes_)) {
      if (ready_.empty()) convert();
      const size_t copied = ready_.copy(into.data() + size, into.size() - size);
      ready_.remove_prefix(copied);
      size += copied;
    }
    return size;
  }

 private:
  void convert() {
    const size_t kept = std::ranges::copy(waiting_, input_.data()).out - input_.data();
    const size_t added = bytes_->read(std::span(input_).subspan(kept));
    waiting_ = {input_.data(), kept + added};
    std::span<char> room(output_.data(), output_.size() - 1);
    const auto stop = converter_.convert(waiting_.empty() ? nullptr : &waiting_, room);
    const bool is_invalid =
        stop == Converter::Stop::invalid || (added == 0 && kept != 0 && waiting_.size() == kept);
    ready_ = {output_.data(), room.data()};
    if (is_invalid) {
      output_[ready_.size()] = '\xFF';
      ready_ = {output_.data(), ready_.size() + 1};
    }
    if (is_invalid || kept + added == 0) bytes_.reset();
  }

  std::unique_ptr<InputStream> bytes_;  // null after its end
  Converter converter_;
  std::vector<char> input_ = std::vector<char>(buffer_size);
  std::vector<char> output_ = std::vector<char>(2 * buffer_size);
  std::string_view waiting_;  // of the input
  std::string_view ready_;    // of the output
};

// A string may hold any bytes, but readers refuse a file that is not UTF-8.
class Utf8File final : public OutputFile {
 public:
  explicit Utf8File(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  void write(std::string_view text) override {
    if (const size_t valid = valid_utf8_prefix(text); valid != text.size()) {
      throw Error("MALFORMED_CHARACTER_CODING",
                  fmt::format("The text that starts {:?} is not UTF-8, so it cannot be written.",
                              text.substr(valid, 12)));
    }
    file_->write(text);
  }
  void close() override { file_->close(); }

 private:
  std::unique_ptr<OutputFile> file_;
};

class EncodedFile final : public OutputFile {
 public:
  EncodedFile(std::unique_ptr<OutputFile> file, const std::string& encoding)
      : file_(std::move(file)), converter_("UTF-8", encoding) {}

  void write(std::string_view text) override {
    while (!text.empty()) {
      if (pass_on(&text) == Converter::Stop::needs_room || text.empty()) continue;
      throw Error("MALFORMED_CHARACTER_CODING",
                  fmt::format("The text that starts {:?} cannot be written in the encoding that "
                              "the option `encoding` names.",
                              text.substr(0, 12)));
    }
  }
  void close() override {
    pass_on(nullptr);
    file_->close();
  }

 private:
  Converter::Stop pass_on(std::string_view* text) {
    std::span<char> room(output_);
    const auto stop = converter_.convert(text, room);
    file_->write({output_.data(), room.data()});
    return stop;
  }

  std::unique_ptr<OutputFile> file_;
  Converter converter_;
  std::vector<char> output_ = std::vector<char>(buffer_size);
};

}  // namespace

std::string checked_encoding(std::string_view name) {
  if (name.empty() || absl::EqualsIgnoreCase(name, "UTF-8") ||
      absl::EqualsIgnoreCase(name, "UTF8")) {
    return {};
  }
  // After a slash come iconv's switches, such as //IGNORE, which would drop text in silence.
  std::string encoding(name.substr(0, name.find('/')));
  const Converter exists(encoding, "UTF-8");
  return encoding;
}

size_t valid_utf8_prefix(std::string_view bytes) {
  if (simdjson::validate_utf8(bytes)) return bytes.size();
  const auto* start = reinterpret_cast<const utf8proc_uint8_t*>(bytes.data());
  utf8proc_ssize_t at = 0;
  for (utf8proc_int32_t character = 0;;) {
    const auto length = utf8proc_iterate(start + at, std::ssize(bytes) - at, &character);
    if (length <= 0) return at;
    at += length;
  }
}

std::unique_ptr<InputStream> decoded(std::unique_ptr<InputStream> bytes,
                                     const std::string& encoding) {
  if (encoding.empty()) return bytes;
  return std::make_unique<DecodedStream>(std::move(bytes), encoding);
}

std::unique_ptr<OutputFile> encoded(std::unique_ptr<OutputFile> file, const std::string& encoding) {
  if (encoding.empty()) return std::make_unique<Utf8File>(std::move(file));
  return std::make_unique<EncodedFile>(std::move(file), encoding);
}

}  // namespace graft
