#include "files/selection.hpp"

#include "core/fail.hpp"
#include "files/samples.hpp"

namespace faltung::cli {

void require_one_whole_image(io::ImageReader& reader) {
  const std::vector<std::size_t> images = chosen_images(reader, {});
  if (images.size() > 1) {
    reject("{}: holds the images {}; expected one, which 'faltung convert --image N' saves as .npy",
           reader.path().string(), list_images(reader, images));
  }
  refuse_gaps(reader);
}

}  // namespace faltung::cli
