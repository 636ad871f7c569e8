#include "convert/convert.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "convert/scaling.hpp"
#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "core/slabs.hpp"
#include "io/converted_header.hpp"
#include "io/naming.hpp"
#include "options.hpp"
#include "output.hpp"

namespace faltung::cli {
namespace {

constexpr std::int64_t slab_elements = power_of_two(22);

struct Request {
  std::string input;
  std::string output;
  std::optional<io::RawLayout> raw;
  bool compress = false;
  ConvertOptions options;
};

Array read_box(io::ImageReader& reader, const Box& box) {
  Array pixels(reader.header().type, box.shape);
  reader.read(box.start, pixels);
  return pixels;
}

void run(Request request) {
  io::ImageReader reader(request.input, request.raw);
  const io::ImageHeader& input = reader.header();
  ConvertOptions& options = request.options;
  const std::vector<int> order =
      io::naming(request.input, [&] { return checked_axis_order(input.type, input.shape.size(), options); });
  options.transpose.clear();
  io::ImageHeader header = io::transposed(input, order);
  header.type = options.dtype.value_or(input.type);
  header.compress = request.compress;
  if (!Scaling{options.scale, options.offset}.is_identity()) io::drop_unit_of_values(header);

  Output output(request.output, header);
  if (element_count(header.shape) == 0) return output.commit();
  // Each slab of a transposed image needs a little of every strip of the file.
  std::optional<Array> whole;
  if (!std::ranges::is_sorted(order)) whole = read_box(reader, {Shape(order.size(), 0), input.shape});
  for (const Box& box : slabs(header.shape, slab_elements)) {
    output.write(whole ? convert(part_of(transposed(*whole, order), box), options)
                       : convert(read_box(reader, box), options));
  }
  output.commit();
}

}  // namespace

void add_convert_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  ConvertOptions& options = request->options;
  CLI::App& command =
      *program.add_subcommand("convert", "Change an image's type, scale, axis order or format");
  command.add_option("IN", request->input, input_formats)->required()->type_name("");
  command.add_option("-o,--output", request->output, output_formats)->required()->type_name("OUT");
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
  add_compress_option(command, request->compress);
  add_raw_options(command, request->raw);
  command.callback([request] { run(*request); });
}

}  // namespace faltung::cli
