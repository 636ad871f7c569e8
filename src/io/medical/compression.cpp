#include "io/medical/compression.hpp"

#define ZLIB_CONST
#include <bzlib.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/fail.hpp"

namespace faltung::io {

class Decompressor::Engine {
 public:
  virtual ~Engine() = default;

  /// Drops what it has used from the front of both, and returns whether the stream has ended.
  virtual bool step(std::string_view& input, std::span<char>& output) = 0;
};

namespace {

constexpr std::int64_t buffer_bytes = 1 << 16;
constexpr std::int64_t longest_step = 1 << 30;  // Both libraries count in 32 bits.
constexpr int gzip_wrapper = 16;
constexpr int either_wrapper = 32;

class Inflate final : public Decompressor::Engine {
 public:
  Inflate() {
    if (inflateInit2(&stream_, MAX_WBITS + either_wrapper) != Z_OK) throw std::bad_alloc();
  }
  ~Inflate() override { inflateEnd(&stream_); }

  bool step(std::string_view& input, std::span<char>& output) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = output.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      reject("the compressed data is damaged: {}", stream_.msg != nullptr ? stream_.msg : zError(status));
    input.remove_prefix(input.size() - stream_.avail_in);
    output = output.last(stream_.avail_out);
    return status == Z_STREAM_END;
  }

 private:
  z_stream stream_{};
};

class Bunzip final : public Decompressor::Engine {
 public:
  Bunzip() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bunzip() override { BZ2_bzDecompressEnd(&stream_); }

  bool step(std::string_view& input, std::span<char>& output) override {
    stream_.next_in = const_cast<char*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = output.data();
    stream_.avail_out = output.size();
    const int status = BZ2_bzDecompress(&stream_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status != BZ_OK && status != BZ_STREAM_END) reject("the compressed data is damaged, or is not bzip2");
    input.remove_prefix(input.size() - stream_.avail_in);
    output = output.last(stream_.avail_out);
    return status == BZ_STREAM_END;
  }

 private:
  bz_stream stream_{};
};

std::unique_ptr<Decompressor::Engine> make_engine(Compression compression) {
  if (compression == Compression::bzip2) return std::make_unique<Bunzip>();
  return std::make_unique<Inflate>();
}

}  // namespace

Decompressor::Decompressor(const InputFile& file, std::int64_t offset, Compression compression)
    : file_(file),
      offset_(offset),
      compression_(compression),
      engine_(make_engine(compression)),
      buffer_(buffer_bytes) {}

Decompressor::~Decompressor() = default;

std::int64_t Decompressor::read(void* destination, std::int64_t bytes) {
  std::int64_t done = 0;
  while (done < bytes && (engine_ || start_next_stream())) {
    if (input_.empty()) {
      const std::int64_t count = std::min(buffer_bytes, file_.size() - offset_);
      file_.read(offset_, count, buffer_.data());
      input_ = {buffer_.data(), static_cast<std::size_t>(count)};
      offset_ += count;
    }
    const bool has_input = !input_.empty();
    const std::int64_t room = std::min(bytes - done, longest_step);
    std::span output(static_cast<char*>(destination) + done, room);
    if (engine_->step(input_, output)) engine_.reset();
    if (engine_ && !has_input && std::ssize(output) == room)
      reject("the file is cut short: its compressed data breaks off after {} bytes", file_.size());
    done += room - std::ssize(output);
  }
  return done;
}

std::int64_t Decompressor::skip(std::int64_t bytes) {
  std::vector<char> ignored(buffer_bytes);
  std::int64_t done = 0;
  while (const std::int64_t count = read(ignored.data(), std::min(buffer_bytes, bytes - done))) done += count;
  return done;
}

/// Anything else after a stream is padding, as it is to gzip.
bool Decompressor::start_next_stream() {
  const std::int64_t next = offset_ - std::ssize(input_);
  const std::string_view signature = compression_ == Compression::bzip2 ? "BZ" : gzip_signature;
  if (file_.size() - next < 2 || file_.read_text(next, 2) != signature) return false;
  engine_ = make_engine(compression_);
  return true;
}

struct Compressor::State {
  z_stream stream{};
  std::array<Bytef, buffer_bytes> buffer;
};

Compressor::Compressor(OutputFile& file, Compression compression)
    : file_(file), state_(std::make_unique<State>()) {
  // Higher levels take several times as long, and gain little on scans.
  const int window = MAX_WBITS + (compression == Compression::gzip ? gzip_wrapper : 0);
  if (deflateInit2(&state_->stream, 2, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
}

Compressor::~Compressor() { deflateEnd(&state_->stream); }

void Compressor::write(const void* source, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += longest_step) {
    state_->stream.next_in = static_cast<const Bytef*>(source) + done;
    state_->stream.avail_in = std::min<std::size_t>(bytes - done, longest_step);
    drain(Z_NO_FLUSH);
  }
}

std::int64_t Compressor::finish() {
  drain(Z_FINISH);
  return static_cast<std::int64_t>(state_->stream.total_out);
}

void Compressor::drain(int flush) {
  z_stream& stream = state_->stream;
  do {
    stream.next_out = state_->buffer.data();
    stream.avail_out = buffer_bytes;
    deflate(&stream, flush);
    file_.write(state_->buffer.data(), buffer_bytes - stream.avail_out);
  } while (stream.avail_out == 0);
}

}  // namespace faltung::io
