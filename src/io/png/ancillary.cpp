#include "io/png/ancillary.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace faltung::io::png {
namespace {

bool is_named(const Chunk& chunk, std::string_view names) {
  return std::ranges::count(words_of(names), chunk.name) > 0;
}

/// The standard lets an editor that changes the pixels copy the chunks that it knows, and the safe ones.
bool holds(const Chunk& chunk, const Layout& before, const Difference& difference) {
  const Changes& changes = difference.changes;
  const bool keeps_depth = before.bits == difference.layout.bits;
  if (is_named(chunk, "IHDR IDAT acTL fcTL fdAT")) return false;
  if (is_named(chunk, "PLTE tRNS hIST sBIT sPLT cLLI")) return !difference.is_expanded;
  if (is_named(chunk, "iCCP sRGB gAMA cHRM cICP mDCV"))
    return before.has_colour() == difference.layout.has_colour();
  if (is_named(chunk, "pHYs sCAL oFFs sTER")) return !difference.is_moved;
  if (chunk.name == "eXIf") return !difference.is_turned;  // It says which side is up.
  if (chunk.name == "pCAL")
    return keeps_depth && !changes.unit && (!before.is_indexed() || !difference.is_expanded);
  if (chunk.name == "bKGD") return !difference.is_expanded;
  return chunk.is_safe_to_copy();
}

/// The background is given as a pixel is stored, but with 16 bits a sample.
std::string expanded_background(const Source& source, const Layout& after) {
  const Layout& before = source.layout();
  const std::string data = source.leading("bKGD");
  const std::string palette = source.leading("PLTE");
  std::vector<std::int64_t> samples;
  if (before.is_indexed() && data.size() == 1 && 3 * number_at(data, 0, 1) + 3 <= palette.size()) {
    for (std::size_t channel = 0; channel < 3; ++channel)
      samples.push_back(number_at(palette, 3 * number_at(data, 0, 1) + channel, 1));
  }
  for (std::size_t at = 0; at + 2 <= data.size() && !before.is_indexed(); at += 2)
    samples.push_back(number_at(data, at, 2) * (before.bits < 8 ? 255 / ((1 << before.bits) - 1) : 1));
  if (samples.size() != (after.has_colour() ? 3 : 1) || before.type() != after.type()) return {};
  std::string bytes;
  for (const std::int64_t sample : samples) bytes += number_bytes(sample, 2);
  return chunk_bytes("bKGD", bytes);
}

}  // namespace

void copy_ancillary(const Source& source, const Difference& difference, Side side, OutputFile& file) {
  Side current = Side::before_pixels;
  for (const Chunk& chunk : source.chunks()) {
    if (chunk.name == "IDAT") current = Side::after_pixels;
    if (current == side && holds(chunk, source.layout(), difference))
      copy_bytes(source.file(), chunk.offset, chunk_overhead + chunk.length, file);
  }
  if (side == Side::after_pixels || !difference.is_expanded) return;
  const std::string background = expanded_background(source, difference.layout);
  file.write(background.data(), background.size());
}

}  // namespace faltung::io::png
