#include "files/kernel_file.hpp"

#include "files/selection.hpp"
#include "io/image_file.hpp"
#include "io/naming.hpp"
#include "ops/convolve/kernels/lines.hpp"

namespace faltung::cli {

KernelFile::KernelFile(std::string name) : name_(std::move(name)) {
  if (!io::is_image_file(name_)) return;
  io::ImageReader reader(name_);
  const io::ImageHeader& header = header_.emplace(reader.header());
  Shape shape = header.shape;
  if (const std::size_t colour = header.axes.find('S'); colour != std::string::npos) shape[colour] = 1;
  io::naming(name_, [&] { kernels::require_few_enough_taps(shape); });
  require_one_whole_image(reader);
}

bool KernelFile::can_be_read_ahead() const {
  std::error_code ignored;
  return !is_other(std::filesystem::status(name_, ignored));
}

io::Kernel KernelFile::kernel(std::size_t rank) const {
  const std::lock_guard lock(turn_);
  if (!kernels_.contains(rank)) kernels_.emplace(rank, io::read_kernel(name_, rank));
  return kernels_.at(rank);
}

}  // namespace faltung::cli
