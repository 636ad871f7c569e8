#include "io/png/chunks.hpp"

#include <zlib.h>

#include <algorithm>

#include "core/fail.hpp"
#include "io/text.hpp"

namespace faltung::io::png {
namespace {

std::uint32_t checksum_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

std::vector<Chunk> list_chunks(const InputFile& file) {
  if (file.read_text(0, signature.size()) != signature)
    reject("the PNG file is damaged: its signature is wrong");
  std::vector<Chunk> chunks;
  for (std::int64_t offset = signature.size();; offset += chunk_overhead + chunks.back().length) {
    const std::string start = file.read_text(offset, chunk_overhead);
    const Chunk chunk{start.substr(4, 4), offset, number_at(start, 0)};
    if ((chunk.name == "IHDR") != chunks.empty())
      reject("the PNG file is damaged: it must start with its one IHDR chunk");
    if (chunk.is_critical() && chunk.name != "IDAT" && chunk.name != "IHDR" && chunk.name != "PLTE" &&
        chunk.name != "IEND")
      reject("the PNG file is damaged, or needs a reader that knows its chunk '{}'", excerpt(chunk.name));
    file.require(offset, chunk_overhead + chunk.length);
    if (chunk.name == "IEND") {
      static_cast<void>(data_of(file, chunk));
      return chunks;
    }
    chunks.push_back(chunk);
  }
}

std::string data_of(const InputFile& file, const Chunk& chunk) {
  std::string bytes = file.read_text(chunk.offset + 4, 4 + chunk.length);
  if (checksum_of(bytes) != file.read_unsigned(chunk.offset + 8 + chunk.length, 4, true))
    reject("the PNG file is damaged: the checksum of its chunk '{}' is wrong", excerpt(chunk.name));
  bytes.erase(0, 4);
  return bytes;
}

std::string chunk_bytes(std::string_view name, std::string_view data) {
  std::string bytes = number_bytes(std::ssize(data));
  bytes.append(name).append(data);
  bytes += number_bytes(checksum_of(std::string_view(bytes).substr(4)));
  return bytes;
}

void copy_bytes(const InputFile& source, std::int64_t offset, std::int64_t bytes, OutputFile& destination) {
  constexpr std::int64_t piece_bytes = 1 << 20;
  for (std::int64_t done = 0; done < bytes; done += piece_bytes) {
    const std::string piece = source.read_text(offset + done, std::min(piece_bytes, bytes - done));
    destination.write(piece.data(), piece.size());
  }
}

std::uint32_t number_at(std::string_view bytes, std::size_t offset, std::size_t width) {
  std::uint32_t number = 0;
  for (const unsigned char digit : bytes.substr(offset, width)) number = number << 8 | digit;
  return number;
}

std::string number_bytes(std::int64_t number, std::size_t width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(number >> (8 * width));
  return bytes;
}

}  // namespace faltung::io::png
