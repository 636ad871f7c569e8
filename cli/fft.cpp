#include "faltung/fft.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>

#include "files/samples.hpp"
#include "io/converted_header.hpp"
#include "io/naming.hpp"
#include "memory.hpp"
#include "ops/fft/reduction.hpp"
#include "ops/fft/solver.hpp"
#include "options.hpp"

namespace faltung::cli {
namespace {

struct Request {
  FileOptions files;
  FftOptions options;
  bool explain = false;
};

bool is_medical(io::Format format) {
  return format == io::Format::nifti || format == io::Format::nrrd || format == io::Format::metaimage;
}

/// A medical file's spectrum keeps the grid of its samples, so that the inverse lands where they were. Other
/// formats' coordinates would be taken for those of the frequencies.
io::ImageHeader transformed(const Job& job, const std::vector<int>& axes) {
  io::ImageHeader header = job.reader.header();
  header.nodata.reset();
  header.alpha = io::Alpha::none;
  header.changes.filtered = axes;
  std::ranges::sort(header.changes.filtered);
  io::drop_unit_of_values(header);
  if (is_medical(job.reader.format()) && is_medical(job.format)) return header;
  header.pose.reset();
  header.metadata = {};
  if (header.scales.empty()) return header;
  for (const int axis : axes) header.scales[axis] = {};
  return header;
}

class Transform final : public Operation {
 public:
  Transform(const Request& request, std::string history) : request_(request), history_(std::move(history)) {}

  /// What is impossible is refused before memory is taken or tables are made, which takes long for a long
  /// axis.
  io::ImageHeader describe(const Job& job) override {
    const io::ImageHeader& input = job.reader.header();
    const auto wanted = io::naming(job.reader.path().native(), [&] {
      return fourier::reduce(pattern_of(input.type, input.shape), request_.options);
    });
    if (job.format == io::Format::png)
      reject("{}: PNG cannot hold {}; write .npy or .tif", job.output.string(), name_of(wanted.output_type));
    std::vector<int> axes = wanted.problem.axes;
    for (int& axis : axes) axis = wanted.order[axis];
    refuse_unfilterable(job.reader);
    io::ImageHeader result = transformed(job, axes);
    result.shape = wanted.output_shape;
    result.type = wanted.output_type;
    result.changes.history = history_;
    return result;
  }

  void run(const Job& job, const io::ImageHeader& result, const Write& write) override {
    const io::ImageHeader& header = job.reader.header();
    const std::string& file = job.reader.path().native();
    const Array input = io::naming(file, [&] { return Array(header.type, header.shape); });
    const bool in_place = result.shape == input.shape() && result.type == input.type();
    const Array output =
        in_place ? input : io::naming(file, [&] { return Array(result.type, result.shape); });
    refuse_gaps(job.reader);
    job.reader.read(Shape(input.rank(), 0), input);

    const bool is_new = !plan_ || planned_ != std::pair(input.shape(), input.type());
    if (is_new) {
      FftOptions options = request_.options;
      options.expected_runs = job.image_count;
      plan_.reset();
      io::naming(file, [&] { plan_.emplace(input, options); });
      planned_ = {input.shape(), input.type()};
    }
    const auto start = std::chrono::steady_clock::now();
    io::naming(file, [&] { plan_->run(input, output); });
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    write(output);
    if (request_.explain)
      fmt::print("{}ran {} on {} in {:.3f} ms\n", is_new ? plan_->explain() : "", plan_->method(),
                 plan_->device(), time.count());
  }

 private:
  const Request& request_;
  std::string history_;
  std::optional<FftPlan> plan_;
  std::pair<Shape, ElementType> planned_;
};

}  // namespace

void add_fft_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  FftOptions& options = request->options;
  CLI::App& command =
      *program.add_subcommand("fft", "Take the Fourier transform of an image, as NumPy's fftn");
  command.add_option("IN", request->files.input, input_formats)->required()->type_name("");
  command
      .add_option("-o,--output", request->files.output,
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
  add_planning_options(command, fourier::planner.names(), "How to compute it; auto is native", options);
  command.add_flag("--explain", request->explain, "Print the candidates, the choice and the time");
  add_file_options(command, request->files);
  command.callback([request, &command] {
    Transform transform(*request, history_of(command));
    run_on_file(request->files, transform);
  });
}

}  // namespace faltung::cli
