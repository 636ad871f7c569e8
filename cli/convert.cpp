#include "ops/convert/convert.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <mutex>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "files/storing.hpp"
#include "io/converted_header.hpp"
#include "io/naming.hpp"
#include "io/type_range.hpp"
#include "memory.hpp"
#include "memory/scaling.hpp"
#include "options.hpp"

namespace faltung::cli {
namespace {

constexpr std::int64_t slab_elements = power_of_two(22);

struct Request {
  FolderOptions files;
  ConvertOptions options;
};

class Conversion final : public Operation {
 public:
  Conversion(ConvertOptions options, std::string history)
      : options_(std::move(options)), history_(std::move(history)) {}

  io::ImageHeader describe(const Job& job) override {
    const io::ImageHeader& input = input_of(job);
    io::ImageHeader result = io::transposed(input, order_of(job));
    if (!result.changes.order.empty()) result.changes.history = history_;
    if (keeps_values(job)) return result;
    // PNG has no floats, so there a gap is refused when it comes.
    const bool needs_nan =
        input.nodata && !io::holds_nodata(job.format, input.type) && job.format != io::Format::png;
    result.type = options_.dtype.value_or(needs_nan ? io::with_nan(input.type) : input.type);
    if (!io::holds_all_of(result.type, input.type)) io::note_new_values(result);
    if (scales()) io::drop_unit_of_values(result);
    if (result.changes.values) result.changes.history = history_;
    settle_nodata(result, job);
    return result;
  }

  void run(const Job& job, const io::ImageHeader& result, const Write& write) override {
    if (element_count(result.shape) == 0) return;
    const io::ImageHeader& input = input_of(job);
    const std::vector<int> order = order_of(job);
    ConvertOptions conversion = options_;
    conversion.transpose.clear();
    const Storing store(job, result, {conversion, input.nodata, !scales()}, write);

    // Each slab of a transposed image needs a little of every strip of the file.
    std::unique_lock alone(large_image_, std::defer_lock);
    std::optional<Array> whole;
    if (!std::ranges::is_sorted(order)) {
      if (is_large(input.shape, job.concurrency)) alone.lock();
      whole = read(job, {Shape(order.size(), 0), input.shape});
    }
    const std::vector<Box> boxes = slabs(result.shape, slab_elements);
    for (double done = 0; const Box& box : boxes) {
      const Array slab = whole ? *whole : read(job, box);
      const View values = whole ? part_of(transposed(slab, order), box) : View(slab);
      if (keeps_values(job)) {
        write(io::naming(job.reader.path().native(), [&] { return convert(values, conversion); }));
      } else {
        store(box.start, values);
      }
      job.show_progress(++done / static_cast<double>(boxes.size()));
    }
  }

 private:
  [[nodiscard]] bool scales() const { return !Scaling{options_.scale, options_.offset}.is_identity(); }

  /// With their map and their no-data value.
  [[nodiscard]] bool keeps_numbers(const Job& job) const {
    return job.format == job.reader.format() && !scales() && !options_.dtype;
  }

  [[nodiscard]] bool keeps_values(const Job& job) const {
    const io::ImageHeader& input = job.reader.header();
    return keeps_numbers(job) || (!scales() && options_.dtype.value_or(input.type) == input.type &&
                                  (!input.nodata || io::holds_nodata(job.format, input.type)));
  }

  [[nodiscard]] const io::ImageHeader& input_of(const Job& job) const {
    return keeps_numbers(job) ? job.reader.stored_header() : job.reader.header();
  }

  [[nodiscard]] std::vector<int> order_of(const Job& job) const {
    const io::ImageHeader& input = job.reader.header();
    return io::naming(job.reader.path().native(),
                      [&] { return checked_axis_order(input.type, input.shape.size(), options_); });
  }

  [[nodiscard]] Array read(const Job& job, const Box& box) const {
    Array pixels =
        io::naming(job.reader.path().native(), [&] { return Array(input_of(job).type, box.shape); });
    keeps_numbers(job) ? job.reader.read_stored(box.start, pixels) : job.reader.read(box.start, pixels);
    return pixels;
  }

  ConvertOptions options_;
  std::string history_;
  std::mutex large_image_;
};

}  // namespace

void add_convert_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  ConvertOptions& options = request->options;
  CLI::App& command =
      *program.add_subcommand("convert", "Change an image's type, scale, axis order or format");
  add_input_or_folder(command, "IN", request->files);
  add_output_or_folder(command, request->files);
  add_dtype_option(command, options.dtype);
  add_value_option(command, "--scale", "S", "Each value x becomes x S + O; S is 1 by default",
                   [&options](const std::string& text) { options.scale = parse_real(text); });
  add_value_option(command, "--offset", "O", "0 by default",
                   [&options](const std::string& text) { options.offset = parse_real(text); });
  add_value_option(command, "--transpose", "1,0",
                   "The input's axis for each axis of the result, slowest is 0",
                   [&options](const std::string& text) { options.transpose = parse_axes(text); });
  add_device_option(command, options.device);
  add_threads_option(command);
  add_format_option(command, request->files.extension);
  add_file_options(command, request->files);
  command.callback([request, &command] {
    Conversion conversion(request->options, history_of(command));
    run_on_file_or_folder(request->files, conversion);
  });
}

}  // namespace faltung::cli
