/// The row of HDUs in a file, and what a moved result makes of each. Pixels are CFITSIO's to read, and are
/// left out.

#include <algorithm>

#include "core/arithmetic.hpp"
#include "fuzz/target.hpp"
#include "io/fits/parts.hpp"
#include "io/fits/storage.hpp"
#include "io/text.hpp"

namespace faltung::fuzz {
namespace {

using namespace io::fits;

/// Whole blocks would be mostly spaces. In the input a line is a card, and END fills up its block. A line of
/// "#" is a block of data.
std::string expanded(std::string_view input) {
  std::string bytes;
  for (const std::string_view line : io::split(input, "\n")) {
    bytes += line;
    const auto unit = static_cast<std::int64_t>(line == "END" || line == "#" ? block_bytes : card_length);
    bytes.resize(round_up(std::ssize(bytes), unit), ' ');
  }
  return bytes;
}

void read(std::string_view input, const Path& folder) {
  const Path path = saved(folder / "input.fits", expanded(input));
  const auto file = std::make_shared<const File>(path);
  std::int64_t end = 0;
  for (const Hdu& hdu : file->hdus()) require(hdu.start == std::exchange(end, hdu.end) && hdu.start < end);
  require(end <= file->size() && file->is_peer_of_first(file->images().front()));

  io::ImageHeader image = stored_header(file->hdus()[file->images().front()]);
  image.metadata = Origin{file, file->images().front()};
  image.changes = {.offset = Shape(image.shape.size(), -1), .filtered = {0}, .values = true};
  const std::vector<Part> parts = parts_of(file, {{image}, path, {0}});
  require(std::ranges::count(parts, Part::Kind::result, &Part::kind) == 1);
  for (const Part& part : parts) {
    require(
        std::ranges::all_of(part.cards, [](const std::string& card) { return card.size() == card_length; }));
  }
}

Inputs seeds(const Path& /*folder*/) {
  const std::string primary = "SIMPLE  = T\nBITPIX  = 8\nNAXIS   = 0\nNEXTEND = 4\nBMAJ    = 1\nEND\n";
  const auto image = [](const std::string& cards) {
    return "XTENSION= 'IMAGE'\nBITPIX  = 16\nNAXIS   = 1\nNAXIS1  = 3\n" + cards + "\nEND\n#\n";
  };
  const std::string table = "XTENSION= 'BINTABLE'\nBITPIX  = 8\nNAXIS   = 1\nNAXIS1  = 8\nPCOUNT  = 9\n";
  return {"SIMPLE  = T\nBITPIX  = 64\nNAXIS   = 1\nNAXIS1  = 2\nBZERO   = 2.5\nBLANK   = -7\nEND\n#\nrest",
          primary + image("EXTNAME = 'SCI'\nINHERIT = T\nCPDIS1  = 'Lookup'\nBZERO   = 32768") +
              image("EXTNAME = 'DQ'") + image("EXTNAME = 'WCSDVARR'") + table + "EXTNAME = 'BEAMS'\nEND\n#",
          primary + table + "ZIMAGE  = T\nZBITPIX = 32\nZNAXIS  = 1\nZNAXIS1 = 5\nZBLANK  = 3\nEND\n#"};
}

}  // namespace

const Target fits{"fits", read, seeds};

}  // namespace faltung::fuzz
