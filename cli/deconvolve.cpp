#include <CLI/CLI.hpp>
#include <cmath>

#include "core/element_traits.hpp"
#include "deconvolve/deconvolution.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"
#include "memory.hpp"
#include "options.hpp"

namespace faltung::cli {
namespace {

struct Request : DeconvolveRequest {
  FolderOptions files;
};

std::int64_t parse_iterations(const std::string& text) {
  const auto count = io::parse_number<std::int64_t>(io::trimmed(text));
  if (!count || *count < 1) reject("expected a whole number of at least 1, not '{}'", io::excerpt(text));
  return *count;
}

double parse_finite(const std::string& text) {
  const double value = parse_real(text);
  if (!std::isfinite(value)) reject("expected a finite number, not '{}'", io::excerpt(text));
  return value;
}

void add_semantics(CLI::App& command, Request& request) {
  DeconvolutionOptions& options = request.options;
  add_value_option(command, "--iterations", "N", "How many to run; by default found from the data",
                   [&options](const std::string& text) { options.iterations = parse_iterations(text); });
  add_value_option(command, "--background", "B", "A level that the detector adds, such as a camera's offset",
                   [&options](const std::string& text) { options.background = parse_finite(text); });
  add_value_option(command, "--tv", "W", "The weight of total variation, such as 0.002; none by default",
                   [&options](const std::string& text) {
                     options.tv = parse_finite(text);
                     if (options.tv < 0) reject("expected a weight of 0 or more, not {}", options.tv);
                   });
  add_value_option(command, "--psf-spacing", "A,B,C",
                   "The PSF's voxel size, slowest axis first, such as 200nm,65nm,65nm; by default its file's",
                   [&request](const std::string& text) { request.psf_spacing = text; });
  add_axes_option(command,
                  "The image axes that the PSF spans, slowest is 0; by default the last spatial ones",
                  options.axes);
  add_nodata_option(command, request.nodata);
  add_dtype_option(command, request.dtype);
}

/// The preview is written last, so what would make that fail or lose a file is refused first.
void check_preview(const Request& request) {
  const std::filesystem::path& preview = *request.preview;
  if (io::format_of_name(preview) != io::Format::png)
    reject("expected a name that ends in .png, not '{}'", io::excerpt(preview.native()));
  if (true_path(preview) == true_path(request.psf)) reject("would replace the PSF {}", request.psf);
  std::error_code ignored;
  const bool is_in_new_folder = std::filesystem::is_directory(request.files.input, ignored) &&
                                true_path(preview).parent_path() == true_path(request.files.output) &&
                                !exists(preview, ignored);
  if (!is_in_new_folder) std::ignore = AtomicFile(checked_destination(preview));
}

void run(Request& request, const CLI::App& command) {
  if (request.dtype && (is_complex(*request.dtype) || request.dtype == ElementType::boolean))
    reject("--dtype: expected a type for intensities, such as float32, not {}", name_of(*request.dtype));
  if (request.preview) io::naming("--preview", [&] { check_preview(request); });
  request.history = history_of(command, request.psf);
  if (request.options.memory_limit > 0) hold_no_spare_memory(request.options.memory_limit);
  Deconvolution deconvolution(request);
  run_on_file_or_folder(request.files, deconvolution, request.psf);
  deconvolution.save_preview();
}

}  // namespace

void add_deconvolve_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  CLI::App& command = *program.add_subcommand("deconvolve", "Undo the blur of a microscope or telescope");
  add_input_or_folder(command, "IMAGE", request->files);
  command
      .add_option("PSF", request->psf,
                  "The image of a point: a file, a table, a built-in kernel such as gaussian:2, or "
                  "widefield:na=1.4,wavelength=520nm,index=1.515")
      ->required()
      ->type_name("");
  add_output_or_folder(command, request->files);
  add_semantics(command, *request);
  add_value_option(command, "--preview", "FILE.png",
                   "Draw the first image before and after, with the curve that decided when to stop",
                   [request](const std::string& text) { request->preview = text; });
  add_device_option(command, request->options.device);
  add_threads_option(command);
  add_memory_option(command, request->options.memory_limit);
  command.add_flag("--explain", request->explain, "Print what was done to the PSF, the plan and the speed");
  add_format_option(command, request->files.extension);
  add_file_options(command, request->files);
  command.callback([request, &command] { run(*request, command); });
}

}  // namespace faltung::cli
