#include <zlib.h>

#include <algorithm>

#include "core/layout.hpp"
#include "fuzz/images.hpp"
#include "io/image_file.hpp"
#include "io/png/chunks.hpp"

namespace faltung::fuzz {
namespace {

using namespace std::string_literals;
using io::png::number_bytes;

constexpr std::int64_t most_samples = 1 << 12;

/// Checksums would stop nearly every change, so the input is chunks without them: a name, a length of one
/// byte and the data. Pixel data is not yet compressed.
std::string file_from(std::string_view input) {
  std::string file(io::png::signature);
  while (input.size() >= 5) {
    const std::string_view name = input.substr(0, 4);
    std::string data(input.substr(5, io::png::number_at(input, 4, 1)));
    input.remove_prefix(5 + data.size());
    if (const std::size_t kept = name == "fdAT" ? 4 : 0;
        (name == "IDAT" || name == "fdAT") && data.size() > kept) {
      std::array<Bytef, 512> packed{};
      uLongf length = packed.size();
      compress(packed.data(), &length, reinterpret_cast<const Bytef*>(&data[kept]), data.size() - kept);
      data.replace(kept, data.size(), reinterpret_cast<const char*>(packed.data()), length);
    }
    file += io::png::chunk_bytes(name, data);
  }
  return file + io::png::chunk_bytes("IEND", {});
}

std::vector<Array> frames_of(const Path& file, io::Palette palette) {
  io::ImageReader reader(file, {}, palette);
  std::vector<Array> frames;
  for (std::size_t frame = 0; frame < reader.images().size(); ++frame) {
    reader.select(frame);
    const Shape& shape = reader.header().shape;
    reader.read(Shape(shape.size(), 0), frames.emplace_back(reader.header().type, shape));
  }
  return frames;
}

/// With the last frame as a result, all must come back.
void require_same_frames(const Path& file, io::ImageHeader header) {
  const std::vector<Array> frames = frames_of(file, io::Palette::colours);
  const Path copy = file.parent_path() / "frames.png";
  remove(copy);
  header.changes.values = true;
  io::ImageWriter writer(copy, io::Contents{{header}, file, {frames.size() - 1}});
  writer.write(frames.back());
  writer.commit();
  const auto is_same = [](const Array& a, const Array& b) {
    return a.shape() == b.shape() && std::equal(a.data(), a.data() + a.size() * size_of(a.type()), b.data());
  };
  require(std::ranges::equal(without_error([&] { return frames_of(copy, io::Palette::colours); }), frames,
                             is_same));
}

void read(std::string_view input, const Path& folder) {
  const Path file =
      saved(folder / "input.png", input.starts_with("\x89PNG") ? std::string(input) : file_from(input));
  const io::ImageHeader header = io::ImageReader(file).header();
  if (element_count(header.shape) > most_samples) return;
  read_and_rewrite(file);
  frames_of(file, io::Palette::indices);
  require_same_frames(file, header);
}

std::string chunk(const std::string& name, const std::string& data) {
  return name + number_bytes(std::ssize(data), 1) + data;
}

std::string frame(int sequence, int side, char disposal) {
  return chunk("fcTL", number_bytes(sequence) + number_bytes(side) + number_bytes(side) +
                           std::string(8, '\0') + "\0\1\0\5"s + disposal + '\1');
}

Inputs seeds(const Path& /*folder*/) {
  const auto start = [](char bits, char colour_type) {
    return chunk("IHDR", number_bytes(2) + number_bytes(2) + bits + colour_type + "\0\0\0"s);
  };
  const std::string two_frames = chunk("acTL", number_bytes(2) + number_bytes(3));
  const std::string sizes = chunk("pHYs", number_bytes(2835) + number_bytes(300) + '\1') +
                            chunk("oFFs", number_bytes(-4) + number_bytes(7) + '\1');
  return {start(8, 4) + sizes + two_frames + frame(0, 2, 0) + chunk("IDAT", "\0abcd\0efgh"s) +
              frame(1, 1, 2) + chunk("fdAT", number_bytes(2) + "\0ij"s) + chunk("tEXt", "key\0value"s),
          start(2, 3) + chunk("PLTE", "abcdefghijkl") + chunk("tRNS", "\0\x80"s) + chunk("bKGD", "\1") +
              two_frames + chunk("IDAT", "\0\x1b\0\xe4"s) + frame(0, 1, 1) +
              chunk("fdAT", number_bytes(1) + "\0\x40"s) + frame(2, 2, 0) +
              chunk("fdAT", number_bytes(3) + "\0\x1b\0\x40"s),
          file_from(start(16, 0) + chunk("sCAL", "\0011e-6\0002.5e-6"s) + chunk("tRNS", "ab") +
                    chunk("IDAT", "\0abcd\1efgh"s))};
}

}  // namespace

const Target png{"png", read, seeds};

}  // namespace faltung::fuzz
