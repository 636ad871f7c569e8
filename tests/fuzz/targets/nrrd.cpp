#include "fuzz/images.hpp"
#include "io/image_file.hpp"
#include "io/medical/slicer_segments.hpp"

namespace faltung::fuzz {
namespace {

void read(std::string_view input, const Path& folder) {
  const Path file = saved(folder / "input.nrrd", input);
  const bool is_ours = io::format_of_contents(file).value_or(io::Format::nrrd) == io::Format::nrrd;
  if (!is_ours || may_name_another_folder(input)) return;
  read_and_rewrite(file);
  constexpr std::int64_t layers = 2;
  for (const io::Segment& segment : io::segments_of(io::ImageReader(file).header(), layers))
    require(!segment.name.empty() && segment.layer >= 0 && segment.layer < layers && segment.value != 0);
}

Inputs seeds(const Path& folder) {
  Inputs inputs = written_images(folder / "seed.nrrd");
  inputs.push_back(written_images(folder / "seed.nrrd", true).back());
  inputs.emplace_back(
      "NRRD0004\ntype: float\ndimension: 2\nsizes: 2 2\nkinds: complex domain\nspacings: nan 2\n"
      "units: \"\" \"cm\"\nencoding: ascii\nSegment0_Name:=liver\n\n1 -2.5, nan 4e3\n");
  inputs.emplace_back(
      "NRRD0005\ntype: short\ndimension: 1\nsizes: 2\nspace: RAS\nspace directions: (0,1,0)\n"
      "space units: \"um\" \"mm\" \"m\"\nendian: big\nencoding: hex\nline skip: 1\n\nskipped\n00ff 7F01\n");
  inputs.emplace_back(
      "NRRD0004\n# It is its own voxels.\ntype: uchar\ndimension: 1\nsizes: 4\nencoding: raw\n"
      "byte skip: -1\ndata file: input.nrrd\n");
  inputs.emplace_back(
      "NRRD0005\ntype: float\ndimension: 3\nsizes: 3 1 1\nkinds: 3-vector space time\nspace: RAST\n"
      "space directions: none (0,1,0,0) (0,0,0,2)\nspace origin: (1,2,3,4)\nencoding: ascii\n"
      "measurement frame: (0,1,0,0) (1,0,0,0) (0,0,1,0) (0,0,0,1)\nsample units: mm\ncontent: warp\n"
      "Segment0_Extent:=0 1 2 3 4 5\naxis 0 index type:=text\n\n1 2 3\n");
  inputs.emplace_back(
      "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 1\naxis mins: 1 2\naxis maxs: 5 -3\nold min: 3\n"
      "centers: node cell\nlabels: \"a \\\"b\" \"\"\nthicknesses: nan 2\nencoding: ascii\n\n1 2\n");
  inputs.emplace_back(
      "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 1\nkinds: list domain\nencoding: ascii\n"
      "Segment0_Name:=a\\nb\nSegment0_Layer:=1\nSegment0_LabelValue:=2\nSegment1_ID:=c\nSegment1_Layer:=0\n"
      "Segmentation_SourceRepresentation:=Binary labelmap\n\n1 2\n");
  return inputs;
}

}  // namespace

const Target nrrd{"nrrd", read, seeds};

}  // namespace faltung::fuzz
