#include <CLI/CLI.hpp>

#include "convolve/convolution.hpp"
#include "memory.hpp"
#include "ops/convolve/solver.hpp"
#include "options.hpp"

namespace faltung::cli {
namespace {

struct Request : ConvolveRequest {
  FolderOptions files;
};

void add_semantics(CLI::App& command, ConvolutionOptions& options) {
  add_choice_option(command, "--mode", {"same", "full", "valid"},
                    "N, N + K - 1, or N - K + 1 outputs on each axis", options.mode);
  add_boundary_option(command, options.boundary.emplace(Boundary::constant));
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
  add_planning_options(command, convolution::planner.names(), "How to compute it", request.options);
  add_memory_option(command, request.options.memory_limit);
  command.add_flag("--explain", request.explain, "Print the candidates, the choice and the speed");
}

}  // namespace

void add_convolve_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  CLI::App& command = *program.add_subcommand("convolve", "Convolve an image with a kernel");
  add_input_or_folder(command, "IMAGE", request->files);
  command
      .add_option("KERNEL", request->kernel,
                  "An image file, a text table, '[1 2; 3 4]', gaussian:S, disk:R or box:N; a width may be "
                  "a list, as in gaussian:1,3,3, or have a unit, as in disk:2mm; or "
                  "widefield:na=1.4,wavelength=520nm,index=1.515")
      ->required()
      ->type_name("");
  add_output_or_folder(command, request->files);
  add_semantics(command, request->options);
  add_nodata_option(command, request->nodata);
  add_planning(command, *request);
  add_format_option(command, request->files.extension);
  add_file_options(command, request->files);
  command.callback([request, &command] {
    request->names_outside = command.count("--boundary") + command.count("--fill") > 0;
    request->history = history_of(command, request->kernel);
    std::error_code ignored;
    request->is_for_folder = std::filesystem::is_directory(request->files.input, ignored);
    if (request->options.memory_limit > 0) hold_no_spare_memory(request->options.memory_limit);
    Convolution convolution(*request);
    run_on_file_or_folder(request->files, convolution, request->kernel);
  });
}

}  // namespace faltung::cli
