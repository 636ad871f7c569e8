#include "io/file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>

#include "core/fail.hpp"

namespace faltung::io {

InputFile::InputFile(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) reject("cannot open: {}", error.message());
  if (!is_regular_file(status))
    reject("is {}; expected a file", is_directory(status) ? "a folder" : "a stream");
  stream_.reset(std::fopen(path.c_str(), "rbe"));
  if (!stream_ && errno == ENOMEM) throw std::bad_alloc();
  if (!stream_) reject("cannot open: {}", std::strerror(errno));
  size_ = static_cast<std::int64_t>(file_size(path));
}

void InputFile::require(std::uint64_t offset, std::uint64_t bytes) const {
  const auto size = static_cast<std::uint64_t>(size_);
  if (offset > size || bytes > size - offset) {
    reject("the file is cut short: it has {} bytes, but should hold {} from byte {} on", size, bytes, offset);
  }
}

void InputFile::read(std::int64_t offset, std::int64_t bytes, void* destination) const {
  require(offset, bytes);
  for (std::int64_t done = 0; done < bytes;) {
    const auto count =
        pread(fileno(stream()), static_cast<char*>(destination) + done, bytes - done, offset + done);
    if (count < 0) fail(ErrorKind::io, "cannot read: {}", std::strerror(errno));
    if (count == 0) fail(ErrorKind::io, "the file shrank while it was being read");
    done += count;
  }
}

std::string InputFile::read_text(std::int64_t offset, std::int64_t bytes) const {
  require(offset, bytes);
  std::string text(bytes, '\0');
  read(offset, bytes, text.data());
  return text;
}

std::uint64_t InputFile::read_unsigned(std::int64_t offset, int bytes, bool big_endian) const {
  std::string digits = read_text(offset, bytes);
  if (!big_endian) std::ranges::reverse(digits);
  std::uint64_t value = 0;
  for (const unsigned char digit : digits) value = value << 8 | digit;
  return value;
}

OutputFile::OutputFile(const std::filesystem::path& path) : stream_(std::fopen(path.c_str(), "wbe")) {
  if (!stream_) fail_to_write();
}

void OutputFile::write(const void* source, std::size_t bytes) {
  if (std::fwrite(source, 1, bytes, stream()) != bytes) fail_to_write();
}

void OutputFile::close() {
  if (std::fclose(stream_.release()) != 0) fail_to_write();
}

void OutputFile::fail_to_write() { fail(ErrorKind::io, "cannot write: {}", std::strerror(errno)); }

}  // namespace faltung::io
