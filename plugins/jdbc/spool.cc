#include "graft/plugins/jdbc/spool.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <string>

#include "graft/algebra/data/column_builder.h"
#include "graft/trees/error.h"

namespace graft::jdbc {
namespace {

void require(bool succeeded) {
  if (succeeded) return;
  throw Error("TASK_WRITE_FAILED",
              fmt::format("Cannot keep the rows to write in a temporary file (see TMPDIR): {}.",
                          std::strerror(errno)));
}

template <class T>
void put(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T get(const char*& in) {
  T value;
  std::memcpy(&value, std::exchange(in, in + sizeof value), sizeof value);
  return value;
}

// The column is plain.
void encode(std::string& out, const ColumnData& column, size_t row) {
  put(out, column.is_null(row));
  if (column.is_null(row)) return;
  const Storage storage = column.type.storage();
  if (storage == Storage::list) {
    const ListRange range = column.slots<ListRange>()[row];
    put(out, range.size);
    const Column elements = flatten(slice(column.children[0], range.offset, range.size));
    for (size_t i = 0; i < range.size; ++i) encode(out, *elements, i);
  } else if (storage == Storage::string) {
    const std::string_view text = column.slots<StringRef>()[row].view();
    put(out, static_cast<uint32_t>(text.size()));
    out += text;
  } else {
    out.append(column.slots<char>() + row * slot_size(storage), slot_size(storage));
  }
}

void decode(const char*& in, ColumnBuilder& column) {
  if (get<bool>(in)) return column.append_null();
  const Storage storage = column.type().storage();
  if (storage == Storage::list) {
    for (auto left = get<uint32_t>(in); left > 0; --left) decode(in, column.child(0));
    column.close_row();
  } else if (storage == Storage::string) {
    const auto size = get<uint32_t>(in);
    column.append_string({std::exchange(in, in + size), size});
  } else {
    column.append_slot(std::exchange(in, in + slot_size(storage)));
  }
}

struct Header {
  size_t rows;
  size_t bytes;
};

}  // namespace

void Spool::add(const Batch& batch) {
  if (!file_) {
    std::string path = std::filesystem::temp_directory_path() / "graft-rows-XXXXXX";
    const int descriptor = mkstemp(path.data());
    require(descriptor >= 0 && unlink(path.c_str()) == 0);
    file_.reset(fdopen(descriptor, "w+"));
  }
  std::string bytes;
  for (const Column& column : batch.columns) {
    const Column plain = flatten(column);
    for (size_t row = 0; row < batch.size; ++row) encode(bytes, *plain, row);
  }
  const Header header{batch.size, bytes.size()};
  require(std::fwrite(&header, sizeof header, 1, file_.get()) == 1 &&
          std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
  ++added_;
}

std::optional<Batch> Spool::take(const Schema& schema) {
  if (taken_ == added_) return std::nullopt;
  if (taken_++ == 0) require(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  Header header{};
  require(std::fread(&header, sizeof header, 1, file_.get()) == 1);
  std::string bytes(header.bytes, '\0');
  require(std::fread(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());

  Batch batch{{}, header.rows};
  const char* in = bytes.data();
  for (const Field& field : schema) {
    ColumnBuilder column(field.type);
    for (size_t row = 0; row < header.rows; ++row) decode(in, column);
    batch.columns.push_back(column.finish());
  }
  return batch;
}

}  // namespace graft::jdbc
