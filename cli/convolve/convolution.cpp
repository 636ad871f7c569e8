#include "convolve/convolution.hpp"

#include <algorithm>
#include <cmath>

#include "convolve/alpha.hpp"
#include "convolve/channels.hpp"
#include "core/axes.hpp"
#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "files/storing.hpp"
#include "io/converted_header.hpp"
#include "io/kernel/kernel.hpp"
#include "io/naming.hpp"
#include "io/stack.hpp"
#include "io/text.hpp"
#include "memory.hpp"
#include "ops/convolve/default_axes.hpp"
#include "ops/convolve/kernels/lines.hpp"
#include "ops/convolve/taps.hpp"

namespace faltung::cli {
namespace {

constexpr std::size_t most_kernel_axes = 3;

/// PNG holds no floats, so a picture keeps its depth.
bool keeps_depth(const Job& job, const ConvolutionOptions& options) {
  const ElementType image = job.reader.header().type;
  return !options.dtype && job.format == io::Format::png &&
         (image == ElementType::uint8 || image == ElementType::uint16);
}

/// Whether the kernel smooths or sharpens a picture. Sharpening overshoots at edges, where clipping is
/// wanted.
bool is_for_pictures(const KernelTraits& kernel) {
  return kernel.sum >= 0.99 && kernel.sum <= (kernel.is_blur ? 1.01 : 2);
}

void refuse_signed_picture(const Job& job, const Filter& filter) {
  const auto is_signed = [](const KernelTraits& kernel) {
    return !is_for_pictures(kernel) && kernel.sum < 0.01 * kernel.magnitude;
  };
  if (std::ranges::none_of(traits_of(filter), is_signed)) return;
  reject(
      "{}: the kernel's sum is about zero or less, and PNG cannot hold negative results; write .tif, .fits "
      "or .npy, or give --dtype {} to clip them",
      job.output.string(), name_of(job.reader.header().type));
}

/// Where the first output lies on the input's grid. In mode `same` the origin names the kernel's centre, so
/// nothing moves. In the others it is the pixel under the kernel's middle tap.
std::int64_t first_position(std::int64_t taps, const ConvolutionOptions& options) {
  if (options.mode == Mode::same) return 0;
  const std::int64_t before_middle = options.correlate ? taps / 2 : taps - 1 - taps / 2;
  return options.mode == Mode::valid ? before_middle : before_middle - (taps - 1);
}

/// A stack may fill an axis of length 1, but then what the file says of that axis would be false.
void refuse_widening(const io::ImageHeader& image, const Filter& filter, const Shape& result) {
  for (std::size_t axis = 0; axis < image.axes.size(); ++axis) {
    const bool is_filtered = std::ranges::count(filter.options.axes, static_cast<int>(axis)) > 0;
    if (is_filtered || result[axis] == image.shape[axis]) continue;
    reject(
        "{}: the stack would put {} results along axis {} ({}), where the file describes one; for a new "
        "first axis, give the stack an axis of length 1 for each that is not filtered",
        filter.name, result[axis], axis, image.axis_name(axis));
  }
}

io::ImageHeader filtered(const io::ImageHeader& image, const Filter& filter,
                         const convolution::Reduction& reduction) {
  Shape offset(image.shape.size(), 0);
  std::vector<int> mixed;
  const Shape taps = filter.taps();
  for (std::size_t index = 0; index < taps.size(); ++index) {
    const int axis = filter.options.axes[index];
    offset[axis] = first_position(taps[index], filter.options);
    if (taps[index] > 1) mixed.push_back(axis);
  }
  std::ranges::sort(mixed);
  const Shape shape(reduction.output_shape.end() - std::ssize(image.shape), reduction.output_shape.end());
  refuse_widening(image, filter, shape);
  io::ImageHeader result = io::on_shifted_grid(image, shape, offset);
  result.type = reduction.output_type;
  result.changes.filtered = mixed;
  io::note_new_values(result);
  if (is_complex(result.type) ||
      std::ranges::any_of(mixed, [&](int axis) { return image.axis_name(axis) == 'S'; }))
    result.alpha = io::Alpha::none;
  return result;
}

/// Puts the axes of a bank before those of one kernel's result.
void add_bank(io::ImageHeader& result, const Shape& shape, const Job& job) {
  if (shape.size() == result.shape.size()) return;
  if (job.format == io::Format::png) {
    reject("{}: PNG cannot hold the result of a bank of kernels ({}); write .tif, .fits or .npy",
           job.output.string(), to_string(shape));
  }
  while (result.shape.size() < shape.size())
    io::add_first_axis(result, shape[shape.size() - result.shape.size() - 1]);
  // The other formats' own fields go by the number of each axis.
  if (job.format != io::Format::fits && job.format != io::Format::tiff) result.metadata = {};
}

/// Once the axes have been checked.
void count_from_first_axis(std::vector<int>& axes, std::size_t rank) {
  for (int& axis : axes) axis += axis < 0 ? static_cast<int>(rank) : 0;
}

}  // namespace

Convolution::Convolution(ConvolveRequest request) : request_(std::move(request)), plans_(request_.explain) {
  if (!request_.names_outside) request_.options.boundary.reset();
  if (io::is_built_in(request_.kernel)) {
    built_in_ = io::naming(io::excerpt(request_.kernel), [&] { return io::BuiltIn(request_.kernel); });
    return;
  }
  // A fault in the kernel is then told once, and not for each file of a folder.
  const KernelFile& file = file_.emplace(request_.kernel);
  if (request_.is_for_folder && file.can_be_read_ahead()) std::ignore = file.kernel(most_kernel_axes);
}

/// Unless the axes are named, it spans the last three in space.
Filter Convolution::built_in_filter(const Job& job, const std::string& name,
                                    ConvolutionOptions options) const {
  const io::ImageHeader& image = job.reader.header();
  if (options.axes.empty()) {
    const std::vector<int> spatial = image.spatial_axes();
    const std::size_t rank = std::min(spatial.size(), most_kernel_axes);
    if (image.axes.empty())
      io::naming(job.reader.path().native(),
                 [&] { convolution::refuse_possible_colour(image.shape, rank, "--axes"); });
    options.axes.assign(spatial.end() - static_cast<std::ptrdiff_t>(rank), spatial.end());
  }
  return io::naming(name, [&] {
    const std::vector<int> axes =
        distinct_axes(options.axes, static_cast<int>(image.shape.size()), "an image");
    const io::BuiltIn::Fitted fitted = built_in_->fitted_to(image, axes);
    return Filter{name,
                  {fitted.kernel, axes.size()},
                  convolution::options_for(fitted.kernel, image.shape, options),
                  fitted};
  });
}

/// Reads the kernel, and settles which axes it applies to.
Filter Convolution::filter_for(const Job& job) {
  const io::ImageHeader& image = job.reader.header();
  const std::string& file = job.reader.path().native();
  ConvolutionOptions options = request_.options;
  options.expected_runs = job.image_count;
  const std::string name = fmt::format("{} with {}", file, request_.kernel);
  if (built_in_) return built_in_filter(job, name, options);
  const std::vector<int> open = options.axes.empty() ? image.spatial_axes() : options.axes;
  const io::Kernel kernel = file_->kernel(std::min(open.size(), most_kernel_axes));
  const std::size_t rank = kernel.spatial_rank();
  if (!kernel.stack_axes.empty() && rank < std::max<std::size_t>(options.axes.size(), 1)) {
    reject(
        "{}: the kernel has {} spatial axes, and its channels or times cannot be filtered along; expected {}",
        name, rank, std::max<std::size_t>(options.axes.size(), 1));
  }
  if (!options.axes.empty()) return {name, kernel.taps, options};

  if (rank > std::min(open.size(), most_kernel_axes)) {
    reject("{}: the kernel is {}, but {} is {} with {} spatial axes; {}, give --axes",
           io::excerpt(request_.kernel), to_string(kernel.taps.shape()), file, to_string(image.shape),
           open.size(),
           rank <= std::min(image.shape.size(), most_kernel_axes)
               ? "for a stack of kernels, or to filter along colour, channel or time"
               : "for a stack of kernels");
  }
  if (image.axes.empty() && rank == 2)
    io::naming(file, [&] { convolution::refuse_possible_colour(image.shape, rank, "--axes"); });
  options.axes.assign(open.end() - static_cast<std::ptrdiff_t>(rank), open.end());
  return {name, io::naming(name, [&] { return paired_with_channels(kernel, image, options.axes); }), options};
}

io::ImageHeader Convolution::describe(const Job& job) {
  const Samples samples(job.reader, request_.nodata);
  const io::ImageHeader& image = samples.header();
  Filter filter = filter_for(job);
  const bool is_picture = keeps_depth(job, filter.options);
  if (is_picture) filter.options.dtype = job.reader.header().type;
  const convolution::Reduction reduction = io::naming(filter.name, [&] {
    convolution::Reduction reduced =
        convolution::reduce(pattern_of(image.type, image.shape), filter.kernel, filter.options);
    (void)read_taps(reduced, filter.kernel);  // Bad taps are refused before any output is begun.
    return reduced;
  });
  if (is_picture) refuse_signed_picture(job, filter);
  count_from_first_axis(filter.options.axes, image.shape.size());
  io::ImageHeader result = filtered(image, filter, reduction);
  add_bank(result, reduction.output_shape, job);
  if (!result.changes.filtered.empty()) refuse_unfilterable(job.reader);
  result.changes.history = request_.history;
  settle_nodata(result, job);
  return result;
}

void Convolution::run(const Job& job, const io::ImageHeader& result, const Write& write) {
  Samples samples(job.reader, request_.nodata);
  const io::ImageHeader& image = samples.header();
  Filter filter = filter_for(job);
  count_from_first_axis(filter.options.axes, image.shape.size());
  const bool may_clip =
      !keeps_depth(job, filter.options) || std::ranges::all_of(traits_of(filter), is_for_pictures);
  const Storing store(job, result, {{.dtype = filter.options.dtype, .device = "cpu"}, {}, may_clip}, write);
  // Sums that are looked at before they are stored stay floats until then.
  const bool keeps_sums = store.looks_at(std::isnan(filter.options.fill) ? ElementType::float32 : image.type);
  const bool is_wide = needs_float64(result.type) || needs_float64(image.type);
  filter.options.dtype = !keeps_sums ? result.type : is_wide ? ElementType::float64 : ElementType::float32;

  const bool is_empty = element_count(result.shape) == 0;
  const int room = job.concurrency * (alpha_axis(result) ? 3 : 1);
  const bool streams = !is_empty && (filter.options.memory_limit > 0 || is_large(image.shape, room) ||
                                     is_large(result.shape, room));
  if (is_empty || !alpha_axis(result)) {
    if (!streams) return store(Shape(result.shape.size(), 0), plans_.run(filter, samples.hold()));
    return plans_.run_in_tiles(
        filter, pattern_of(image.type, image.shape), job,
        [&](const Shape& start, const View& box) { samples.read(start, box); }, store);
  }
  if (!streams) samples.hold();
  const AlphaTerms terms(samples, result, filter);
  const auto read = [&](const Shape& start, const View& box) { terms.read(start, box); };
  const auto finish = [&](const Shape& start, const ConstView& sums) { terms.finish(start, sums, store); };
  if (streams) return plans_.run_in_tiles(filter, pattern_of(terms.type(), terms.shape()), job, read, finish);
  const Array whole = io::naming(filter.name, [&] { return Array(terms.type(), terms.shape()); });
  const Shape corner(whole.rank(), 0);
  read(corner, whole);
  finish(corner, plans_.run(filter, whole));
}

}  // namespace faltung::cli
