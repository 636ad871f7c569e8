#include "faltung/fft.hpp"

#include <CLI/CLI.hpp>
#include <chrono>

#include "core/layout.hpp"
#include "fft/reduction.hpp"
#include "io/converted_header.hpp"
#include "io/medical/metadata.hpp"
#include "io/naming.hpp"
#include "memory.hpp"
#include "options.hpp"
#include "output.hpp"

namespace faltung::cli {
namespace {

struct Request {
  std::string input;
  std::string output;
  std::optional<io::RawLayout> raw;
  bool compress = false;
  FftOptions options{.expected_runs = 1};
  bool explain = false;
};

/// A medical file's spectrum keeps the grid of its samples, so that the inverse lands where they
/// were. Other formats' coordinates would be taken for those of the frequencies.
io::ImageHeader result_header(const io::ImageHeader& input, const ConstView& result, bool compress) {
  io::ImageHeader header{
      .shape = result.shape(), .type = result.type(), .axes = input.axes, .compress = compress};
  if ((input.metadata.type() == typeid(io::MedicalMetadata))) header.metadata = input.metadata;
  io::drop_unit_of_values(header);
  return header;
}

void run(const Request& request) {
  io::ImageReader reader(request.input, request.raw);
  const io::ImageHeader& header = reader.header();
  // What is impossible is refused before memory is taken or tables are made, which takes long for a long
  // axis.
  const auto wanted = io::naming(
      request.input, [&] { return fourier::reduce(pattern_of(header.type, header.shape), request.options); });
  if (io::format_of_name(request.output) == io::Format::png)
    reject("{}: PNG cannot hold {}; write .npy or .tif", request.output, name_of(wanted.output_type));
  const Array input = io::naming(request.input, [&] { return Array(header.type, header.shape); });
  const bool in_place = wanted.output_shape == input.shape() && wanted.output_type == input.type();
  const Array result =
      in_place ? input
               : io::naming(request.input, [&] { return Array(wanted.output_type, wanted.output_shape); });
  Output output(request.output, result_header(header, result, request.compress));

  const auto make_plan = [&](Effort effort) {
    FftOptions options = request.options;
    options.effort = effort;
    return io::naming(request.input, [&] { return FftPlan(input, options); });
  };
  // A damaged input is refused before any time goes into measuring.
  FftPlan plan = make_plan(Effort::estimate);
  reader.read(Shape(input.rank(), 0), input);
  if (request.options.effort == Effort::measure) plan = make_plan(Effort::measure);

  const auto start = std::chrono::steady_clock::now();
  io::naming(request.input, [&] { plan.run(input, result); });
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  output.write(result);
  output.commit();
  if (request.explain)
    fmt::print("{}ran {} on {} in {:.3f} ms\n", plan.explain(), plan.method(), plan.device(), time.count());
}

}  // namespace

void add_fft_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  FftOptions& options = request->options;
  CLI::App& command =
      *program.add_subcommand("fft", "Take the Fourier transform of an image, as NumPy's fftn");
  command.add_option("IN", request->input, input_formats)->required()->type_name("");
  command
      .add_option("-o,--output", request->output,
                  "The result: .npy, .tif, .nii, .nrrd or .raw, or if it is real also .fits or .mha")
      ->required()
      ->type_name("OUT");
  command.add_flag("--inverse", options.inverse, "From frequencies to samples");
  command.add_flag("--real", options.real, "The samples are real, and the last axis has n/2 + 1 frequencies");
  add_axes_option(command, "The axes to transform, slowest is 0; by default all", options.axes);
  add_value_option(command, "--shape", "A,B", "The length along each of the axes: cut, or pad with zeros",
                   [&options](const std::string& text) { options.shape = parse_integers(text); });
  add_choice_option(command, "--norm", {"backward", "ortho", "forward"},
                    "Divide the inverse by n, both by its root, or the forward by n", options.norm);
  add_value_option(command, "--method", "auto|native|cufft", "How to compute it; auto is native",
                   [&options](const std::string& text) { options.method = text; });
  add_plan_option(command, options.effort);
  add_device_option(command, options.device);
  add_threads_option(command);
  command.add_flag("--explain", request->explain, "Print the candidates, the choice and the time");
  add_compress_option(command, request->compress);
  add_raw_options(command, request->raw);
  command.callback([request] { run(*request); });
}

}  // namespace faltung::cli
