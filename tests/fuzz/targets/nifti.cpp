#include "fuzz/images.hpp"
#include "io/image_file.hpp"
#include "io/medical/nifti_header.hpp"

namespace faltung::fuzz {
namespace {

/// The name lets a header be one of a pair.
void read(std::string_view input, const Path& folder) {
  saved(folder / "input.img.nii", input);
  const Path file = saved(folder / "input.hdr.nii", input);
  if (io::format_of_contents(file) == io::Format::nifti) read_and_rewrite(file);
}

Inputs seeds(const Path& folder) {
  Inputs inputs = written_images(folder / "seed.nii");
  inputs.push_back(written_images(folder / "seed.nii.gz").back());
  const io::nifti::Header scaled{.version = 2,
                                 .dim = {2, 3, 2},
                                 .pixdim = {-1, 1, 2, 3},
                                 .datatype = 4,
                                 .scl_slope = 0.5,
                                 .scl_inter = -3,
                                 .qform_code = 1,
                                 .quatern = {0, 1, 0}};
  inputs.push_back(io::nifti::serialize(scaled) + "0123456789ab");
  const io::nifti::Header field{.dim = {5, 2, 1, 1, 1, 2},
                                .pixdim = {1, 1, 2, 3},
                                .datatype = 16,
                                .intent_code = io::nifti::displacement_intent,
                                .sform_code = 2,
                                .srow = {0, 1, 0, 4, 2, 0, 0, 5, 0, 0, 3, 6},
                                .dim_info = 57,
                                .descrip = "a warp",
                                .extensions = {{6, "a comment"}, {4, "<AFNI_attributes/>"}}};
  inputs.push_back(io::nifti::serialize(field) + "0123456789abcdef");
  return inputs;
}

}  // namespace

const Target nifti{"nifti", read, seeds};

}  // namespace faltung::fuzz
