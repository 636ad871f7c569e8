#include "faltung/convolve.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>

#include "convolve/default_axes.hpp"
#include "convolve/taps.hpp"
#include "convolve/tiled/tiled_plan.hpp"
#include "core/layout.hpp"
#include "io/kernel/kernel.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"
#include "memory.hpp"
#include "options.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace faltung::cli {
namespace {

constexpr std::size_t most_kernel_axes = 3;

struct Request {
  std::string image;
  std::string kernel;
  std::string output;
  std::optional<io::RawLayout> raw;
  bool compress = false;
  ConvolutionOptions options;
  bool names_outside = false;  ///< By --boundary or --fill.
  bool explain = false;
};

/// By its header, since reading it would take gigabytes.
void refuse_oversized_kernel(const std::string& file) {
  io::ImageHeader header = io::ImageReader(file).header();
  if (const std::size_t colour = header.axes.find('S'); colour != std::string::npos) header.shape[colour] = 1;
  io::naming(file, [&] { require_few_enough_taps(header.shape); });
}

/// Reads the kernel, and settles which axes it applies to.
Array kernel_for(const io::ImageHeader& image, Request& request) {
  std::vector<int>& axes = request.options.axes;
  const std::vector<int> open = axes.empty() ? image.spatial_axes() : axes;
  if (io::is_image_file(request.kernel)) refuse_oversized_kernel(request.kernel);
  Array kernel = io::read_kernel(request.kernel, std::min(open.size(), most_kernel_axes));
  if (axes.empty() && kernel.rank() > open.size()) {
    reject(
        "{}: the kernel is {}, but {} is {} with {} spatial axes{}", io::excerpt(request.kernel),
        to_string(kernel.shape()), request.image, to_string(image.shape), open.size(),
        kernel.rank() <= image.shape.size() ? "; to filter along colour, channel or time, give --axes" : "");
  }
  if (!axes.empty()) return kernel;
  if (image.axes.empty() && (kernel.rank() == 2 || io::is_built_in(request.kernel)))
    io::naming(request.image, [&] { refuse_possible_colour(image.shape, kernel.rank(), "--axes"); });
  axes.assign(open.end() - static_cast<std::ptrdiff_t>(kernel.rank()), open.end());
  return kernel;
}

/// A built-in smooths, and zeros outside would darken the edges, or all of a thin volume.
Boundary boundary_for(const Request& request) {
  const bool reflects =
      !request.names_outside && request.options.mode == Mode::same && io::is_built_in(request.kernel);
  return reflects ? Boundary::reflect : request.options.boundary;
}

/// PNG holds no floats, so a picture keeps its depth.
std::optional<ElementType> result_type(const Request& request, ElementType image) {
  if (request.options.dtype || io::format_of_name(request.output) != io::Format::png)
    return request.options.dtype;
  if (image == ElementType::uint8 || image == ElementType::uint16) return image;
  return {};
}

/// Where the first output lies on the input's grid. In mode `same` the origin names the kernel's centre, so
/// nothing moves. In the others it is the pixel under the kernel's middle tap.
std::int64_t first_position(std::int64_t taps, const ConvolutionOptions& options) {
  if (options.mode == Mode::same) return 0;
  const std::int64_t before_middle = options.correlate ? taps / 2 : taps - 1 - taps / 2;
  return options.mode == Mode::valid ? before_middle : before_middle - (taps - 1);
}

io::ImageHeader result_header(io::ImageHeader header, const Shape& kernel, const Request& request,
                              const auto& plan) {
  const ConvolutionOptions& options = request.options;
  header.compress = request.compress;
  header.shape = plan.output_shape();
  header.type = plan.output_type();
  header.changes.offset.assign(header.shape.size(), 0);
  for (std::size_t index = 0; index < kernel.size(); ++index) {
    const std::int64_t axis = options.axes[index];
    header.changes.offset[axis < 0 ? axis + std::ssize(header.shape) : axis] =
        first_position(kernel[index], options);
  }
  return header;
}

void explain(const std::string& reasoning, const ConvolutionPlan& plan, const Shape& result,
             std::chrono::duration<double> time) {
  const auto pixels = static_cast<double>(element_count(result));
  fmt::print("{}\nran {} on {} in {:.3f} ms: {:.1f} megapixels a second\n", io::trimmed(reasoning, "\n"),
             plan.method(), plan.device(), 1e3 * time.count(), 1e-6 * pixels / time.count());
}

std::string job_of(const Request& request) {
  return fmt::format("{} with {}", request.image, request.kernel);
}

void run_in_memory(const Request& request, io::ImageReader& reader, const Array& kernel) {
  const io::ImageHeader& header = reader.header();
  const Array image = io::naming(request.image, [&] { return Array(header.type, header.shape); });
  const auto make_plan = [&](Effort effort) {
    ConvolutionOptions options = request.options;
    options.effort = effort;
    return io::naming(job_of(request), [&] { return ConvolutionPlan(image, kernel, options); });
  };
  // An impossible output or a damaged input is refused before any time goes into measuring.
  ConvolutionPlan plan = make_plan(Effort::estimate);
  Output output(request.output, result_header(header, kernel.shape(), request, plan));
  reader.read(Shape(image.rank(), 0), image);
  if (request.options.effort == Effort::measure) plan = make_plan(Effort::measure);

  const auto start = std::chrono::steady_clock::now();
  const Array result = io::naming(job_of(request), [&] { return plan.run(image); });
  const auto time = std::chrono::steady_clock::now() - start;
  output.write(result);
  output.commit();
  if (request.explain) explain(plan.explain(), plan, plan.output_shape(), time);
}

void run_in_tiles(const Request& request, io::ImageReader& reader, const Array& kernel) {
  const io::ImageHeader& header = reader.header();
  const ConstView pattern = pattern_of(header.type, header.shape);
  ProgressLine line;
  ConvolutionOptions options = request.options;
  options.on_progress = [&line](double done) {
    line.show(done);
    return true;
  };
  tiled::TiledPlan tiles = io::naming(
      job_of(request), [&] { return tiled::TiledPlan(pattern, kernel, options, tiled::Order::sequential); });
  Output output(request.output, result_header(header, kernel.shape(), request, tiles));

  const auto start = std::chrono::steady_clock::now();
  tiles.run([&](const Shape& first, const View& box) { reader.read(first, box); },
            [&](const Shape&, const ConstView& box) { output.write(box); });
  const auto time = std::chrono::steady_clock::now() - start;
  output.commit();
  if (request.explain) explain(tiles.explain(), tiles.plan(), tiles.output_shape(), time);
}

void run(Request request) {
  io::ImageReader reader(request.image, request.raw);
  const io::ImageHeader& header = reader.header();
  const Array kernel = kernel_for(header, request);
  request.options.boundary = boundary_for(request);
  request.options.dtype = result_type(request, header.type);
  request.options.expected_runs = 1;
  const bool is_limited = request.options.memory_limit > 0 && element_count(header.shape) > 0;
  (is_limited || is_large(header) ? run_in_tiles : run_in_memory)(request, reader, kernel);
}

void add_semantics(CLI::App& command, ConvolutionOptions& options) {
  add_choice_option(command, "--mode", {"same", "full", "valid"},
                    "N, N + K - 1, or N - K + 1 outputs on each axis", options.mode);
  add_boundary_option(command, options.boundary);
  CLI::Option& boundary = *command.get_option("--boundary");
  boundary.description(boundary.get_description() + "; built-ins default to reflect in mode same");
  add_value_option(command, "--fill", "V", "The value outside the image, which may be nan; 0 by default",
                   [&options](const std::string& text) { options.fill = parse_real(text); });
  add_value_option(command, "--origin", "A,B", "Move the kernel's centre from K/2",
                   [&options](const std::string& text) { options.origin = parse_integers(text); });
  add_axes_option(command, "The image axes to filter, slowest is 0; by default the last spatial ones",
                  options.axes);
  command.add_flag("--correlate", options.correlate, "Do not flip the kernel");
  command.add_flag("--normalize", options.normalize, "Divide the kernel by its sum");
  add_choice_option(command, "--nan", {"propagate", "interpolate", "preserve"},
                    "Let NaN spoil its windows, leave it out and rescale, or do that and put it back",
                    options.nan);
  add_dtype_option(command, options.dtype);
}

void add_planning(CLI::App& command, Request& request) {
  add_value_option(command, "--method", "auto|direct|texture|tile-fft|fft|separable", "How to compute it",
                   [&request](const std::string& text) { request.options.method = text; });
  add_plan_option(command, request.options.effort);
  add_device_option(command, request.options.device);
  add_threads_option(command);
  add_value_option(command, "--memory", "256M", "Stream the file in tiles that need no more memory than this",
                   [&request](const std::string& text) { request.options.memory_limit = parse_size(text); });
  command.add_flag("--explain", request.explain, "Print the candidates, the choice and the speed");
}

}  // namespace

void add_convolve_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  CLI::App& command = *program.add_subcommand("convolve", "Convolve an image with a kernel");
  command.add_option("IMAGE", request->image, input_formats)->required()->type_name("");
  command
      .add_option("KERNEL", request->kernel,
                  "An image file, a text table, '[1 2; 3 4]', gaussian:S, disk:R or box:N")
      ->required()
      ->type_name("");
  command.add_option("-o,--output", request->output, output_formats)->required()->type_name("OUT");
  add_semantics(command, request->options);
  add_planning(command, *request);
  add_compress_option(command, request->compress);
  add_raw_options(command, request->raw);
  command.callback([request, &command] {
    request->names_outside = command.count("--boundary") + command.count("--fill") > 0;
    run(*request);
  });
}

}  // namespace faltung::cli
