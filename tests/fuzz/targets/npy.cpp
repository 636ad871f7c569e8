#include "fuzz/images.hpp"
#include "io/image_file.hpp"

namespace faltung::fuzz {
namespace {

void read(std::string_view input, const Path& folder) {
  const Path file = saved(folder / "input.npy", input);
  if (io::format_of_contents(file) == io::Format::npy) read_and_rewrite(file);
}

Inputs seeds(const Path& folder) {
  using namespace std::string_literals;
  Inputs inputs = written_images(folder / "seed.npy");
  inputs.push_back(
      "\x93NUMPY\2\0\x3b\0\0\0{'descr': '>c8', 'fortran_order': True, 'shape': (2L, 1L)}\n0123456789abcdef"s);
  inputs.push_back("\x93NUMPY\1\0\x36\0{'descr': '|b1', 'fortran_order': False, 'shape': ()}\n\1"s);
  return inputs;
}

}  // namespace

const Target npy{"npy", read, seeds};

}  // namespace faltung::fuzz
