#include "deconvolve/psf_argument.hpp"

#include <algorithm>

#include "convolve/channels.hpp"
#include "core/axes.hpp"
#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "deconvolve/psf_spacing.hpp"
#include "io/kernel/lengths.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"
#include "ops/convolve/default_axes.hpp"

namespace faltung::cli {
namespace {

constexpr std::size_t most_axes = 3;

std::vector<int> last_of(const std::vector<int>& axes, std::size_t count) {
  return {axes.end() - static_cast<std::ptrdiff_t>(std::min(count, axes.size())), axes.end()};
}

/// One kernel for each wavelength.
io::Kernel stacked(const io::BuiltIn& built_in, const io::ImageHeader& image, const std::vector<int>& axes) {
  const auto count = static_cast<std::int64_t>(built_in.channel_count());
  std::int64_t channels = 1;
  for (const char letter : {'S', 'C'}) {
    const std::size_t axis = image.axes.find(letter);
    if (axis != std::string::npos && image.shape[axis] > 1) channels = image.shape[axis];
  }
  if (channels != count && image.alpha == io::Alpha::none)
    reject("{} wavelengths were given, but the image has {} channel{}; expected as many, or one for all",
           count, channels, channels == 1 ? "" : "s");
  Shape shape = built_in.fitted_to(image, axes, 0).kernel.shape(axes.size());
  shape.insert(shape.begin(), count);
  Array stack(ElementType::float64, shape);
  auto* next = stack.data<double>();
  for (std::size_t channel = 0; channel < built_in.channel_count(); ++channel) {
    const Array taps = built_in.fitted_to(image, axes, channel).kernel.taps(axes.size());
    next = std::copy_n(taps.data<double>(), taps.size(), next);
  }
  return {stack, "C"};
}

}  // namespace

PsfArgument::PsfArgument(std::string argument, const std::string& spacing) : argument_(std::move(argument)) {
  if (!spacing.empty()) spacing_ = io::parse_lengths("--psf-spacing", spacing);
  if (io::is_built_in(argument_)) {
    built_in_ = io::naming(io::excerpt(argument_), [&] { return io::BuiltIn(argument_); });
    if (spacing_.empty()) return;
    reject(
        "--psf-spacing is for a PSF from a file; a built-in has the image's voxel size, which widefield also "
        "takes as ,spacing=250nm,100nm,100nm");
  }
  // A fault is then told once, and not for each file of a folder.
  if (file_.emplace(argument_).can_be_read_ahead()) std::ignore = kernel_of(most_axes);
}

io::Kernel PsfArgument::kernel_of(std::size_t rank) const {
  io::Kernel kernel = file_->kernel(rank);
  if (is_complex(kernel.taps.type()))
    reject("{}: the PSF is complex; expected intensities", io::excerpt(argument_));
  return kernel;
}

GivenPsf PsfArgument::computed_for(const io::ImageHeader& image, std::vector<int> axes) const {
  if (axes.empty()) {
    axes = last_of(image.spatial_axes(), most_axes);
    if (image.axes.empty()) convolution::refuse_possible_colour(image.shape, axes.size(), "--axes");
  }
  const io::BuiltIn::Fitted fitted = built_in_->fitted_to(image, axes, 0);
  const Array taps = built_in_->channel_count() == 1
                         ? fitted.kernel.taps(axes.size())
                         : paired_with_channels(stacked(*built_in_, image, axes), image, axes);
  return {.taps = taps, .axes = axes, .notes = {fmt::format("The PSF is computed: {}.", fitted.description)}};
}

GivenPsf PsfArgument::read_for(const io::ImageHeader& image, const std::vector<int>& axes) const {
  const std::vector<int> open = axes.empty() ? last_of(image.spatial_axes(), most_axes) : axes;
  const io::Kernel kernel = kernel_of(open.size());
  const std::size_t rank = kernel.spatial_rank();
  if (axes.empty() ? rank > open.size() || rank == 0 : rank < open.size()) {
    reject("the PSF ({}) has {} spatial axes, but {} {}", to_string(kernel.taps.shape()), rank,
           axes.empty() ? fmt::format("the image ({}) has", to_string(image.shape)) : "--axes names",
           open.size());
  }
  if (!axes.empty()) return {kernel.taps, axes};
  if (image.axes.empty() && rank == 2) convolution::refuse_possible_colour(image.shape, rank, "--axes");
  const std::vector<int> spanned = last_of(open, rank);
  GivenPsf psf{paired_with_channels(kernel, image, spanned), spanned};
  if (rank < open.size())
    psf.notes.push_back(
        fmt::format("The PSF has fewer axes than the image, so each {} is restored by itself.",
                    rank == 2 ? "plane" : "row"));
  return psf;
}

GivenPsf PsfArgument::fitted_to(const io::ImageHeader& image, const std::vector<int>& axes) const {
  const std::vector<int> named = distinct_axes(axes, static_cast<int>(image.shape.size()), "an image");
  if (named.size() > most_axes) reject("--axes names {} axes; expected 1 to {}", named.size(), most_axes);
  if (built_in_) return computed_for(image, named);
  GivenPsf psf = read_for(image, named);
  if (!spacing_.empty()) {
    set_named_spacing(psf, image, spacing_);
  } else if (const std::optional<io::ImageHeader>& header = file_->header()) {
    set_file_spacing(psf, image, *header);
  }
  return psf;
}

}  // namespace faltung::cli
