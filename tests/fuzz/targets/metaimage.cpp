#include "fuzz/images.hpp"
#include "io/image_file.hpp"

namespace faltung::fuzz {
namespace {

void read(std::string_view input, const Path& folder) {
  const Path file = saved(folder / "input.mha", input);
  const bool is_ours = io::format_of_contents(file).value_or(io::Format::metaimage) == io::Format::metaimage;
  if (is_ours && !may_name_another_folder(input)) read_and_rewrite(file);
}

Inputs seeds(const Path& folder) {
  Inputs inputs = written_images(folder / "seed.mha");
  inputs.push_back(written_images(folder / "seed.mha", true).back());
  inputs.emplace_back(
      "NDims = 2\r\nDimSize = 2 1\r\nElementSize = 1 -2\r\nElementNumberOfChannels = 2\r\n"
      "ElementType = MET_LONG_ARRAY\r\nBinaryData = False\r\nElementDataFile = LOCAL\r\n1 -2 3 4\r\n");
  inputs.emplace_back(
      "# It is its own voxels.\nNDims = 1\nDimSize = 3\nOrigin = 4\nRotation = 1\nHeaderSize = -1\n"
      "ElementByteOrderMSB = True\nElementType = MET_USHORT\nElementDataFile = input.mha\n");
  inputs.emplace_back(
      "NDims = 2\nDimSize = 2 1\nOffset = 1 2\nDistanceUnits = um\nAnatomicalOrientation = RA\nComment = x\n"
      "ElementToIntensityFunctionSlope = 2\nElementMin = 0\nElementType = MET_UCHAR\n"
      "ElementDataFile = LOCAL\nab");
  return inputs;
}

}  // namespace

const Target metaimage{"metaimage", read, seeds};

}  // namespace faltung::fuzz
