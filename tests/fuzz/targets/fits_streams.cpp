/// One tile: a byte for the method (0 for HCOMPRESS, or else Rice's bytes per pixel), one each for rows and
/// columns, and then its stream. CFITSIO must decode every stream that is accepted, whatever follows it.

#include <fitsio.h>
extern "C" {
#include <fitsio2.h>
}

#include "core/fail.hpp"
#include "fuzz/target.hpp"
#include "io/fits/tile_streams.hpp"

namespace faltung::fuzz {
namespace {

constexpr int block = 32;

std::vector<LONGLONG> decoded(std::string_view stream, int method, int pixels, unsigned char filling) {
  std::vector<unsigned char> bytes(stream.begin(), stream.end());
  bytes.resize(bytes.size() + 64, filling);
  const auto length = static_cast<int>(stream.size());
  std::vector<LONGLONG> values(pixels);
  const auto rice = [&]<class Pixel>(int (*decode)(unsigned char*, int, Pixel*, int, int)) {
    return decode(bytes.data(), length, reinterpret_cast<Pixel*>(values.data()), pixels, block);
  };
  int status = 0;
  int unused = 0;
  int rows = 0;
  int columns = 0;
  if (method == 0) fits_hdecompress64(bytes.data(), 0, values.data(), &columns, &rows, &unused, &status);
  if (method == 1) status = rice(fits_rdecomp_byte);
  if (method == 2) status = rice(fits_rdecomp_short);
  if (method > 2) status = rice(fits_rdecomp);
  require(status == 0);
  return values;
}

void read(std::string_view input, const Path& /*folder*/) {
  if (input.size() < 3) return;
  const int method = input[0] & 7;
  const int pixels = std::max((input[1] & 31) * (input[2] & 31), 1);
  input.remove_prefix(3);
  if (!(method == 0 ? io::fits::is_whole_hcompress_stream(input, pixels)
                    : io::fits::is_whole_rice_stream(input, pixels, block, method)))
    reject("the stream is not whole");
  require(decoded(input, method, pixels, 0) == decoded(input, method, pixels, 0xff));
}

/// The pixels are 0, but for noise in every `step`th.
std::string seed(char method, char rows, char columns, int step) {
  std::vector<int> values(static_cast<std::size_t>(rows) * columns);
  for (int place = 0; place < std::ssize(values); place += step) values[place] = place * place % 251;
  std::string stream(4096, '\0');
  long length = std::ssize(stream);
  int status = 0;
  if (method == 0) {
    fits_hcompress(values.data(), columns, rows, 0, stream.data(), &length, &status);
  } else {
    length = fits_rcomp(values.data(), static_cast<int>(values.size()),
                        reinterpret_cast<unsigned char*>(stream.data()), static_cast<int>(length), block);
  }
  return std::string{method, rows, columns} + stream.substr(0, length);
}

Inputs seeds(const Path& /*folder*/) {
  Inputs inputs;
  for (const int step : {1, 7, 100}) {
    for (const auto& [rows, columns] : {std::pair<char, char>{4, 4}, {5, 19}, {17, 6}, {31, 30}}) {
      inputs.push_back(seed(0, rows, columns, step));
      inputs.push_back(seed(4, rows, columns, step));
    }
  }
  return inputs;
}

}  // namespace

const Target fits_streams{"fits_streams", read, seeds};

}  // namespace faltung::fuzz
