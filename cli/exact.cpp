#include "faltung/exact.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>

#include "core/element_traits.hpp"
#include "exact/reduction.hpp"
#include "io/kernel/kernel.hpp"
#include "io/medical/metadata.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"
#include "memory.hpp"
#include "options.hpp"
#include "output.hpp"

namespace faltung::cli {
namespace {

struct Request {
  std::string a;
  std::string b;
  std::string output;
  std::optional<io::RawLayout> raw;
  ExactOptions options{.expected_runs = 1};
  bool explain = false;
  bool compress = false;
};

struct Operand {
  io::ImageHeader header;
  std::optional<Array> table = {};  ///< Absent for an image file, which is read once its size has passed.

  [[nodiscard]] bool is_column() const { return table && header.shape.size() == 2 && header.shape[1] == 1; }
};

Operand open_operand(const std::string& argument, const std::optional<io::RawLayout>& raw) {
  if (!raw && !io::is_image_file(argument)) {
    const Array terms = io::read_integer_table(argument);
    return {{terms.shape(), terms.type()}, terms};
  }
  const io::ImageHeader header = io::ImageReader(argument, raw).header();
  if (!is_integer(header.type) && header.type != ElementType::boolean) {
    reject("{}: the values are {}; expected integers, which 'faltung convert --dtype int64' rounds them to",
           argument, name_of(header.type));
  }
  return {header};
}

/// Text has no way to tell a line from a table of one row or one column, so the other operand decides.
ConstView fitted_pattern(const Operand& operand, const Operand& other) {
  Shape shape = operand.header.shape;
  const std::size_t rank = other.is_column() && operand.is_column() ? 1 : other.header.shape.size();
  if (operand.is_column() && rank == 1) shape.pop_back();
  if (operand.table && shape.size() == 1 && rank == 2 && !other.is_column()) shape.insert(shape.begin(), 1);
  return pattern_of(operand.header.type, shape);
}

/// Where the first sum lies among the terms of `a`, if the centre of `b` is its term K / 2.
std::int64_t first_position(std::int64_t a_terms, std::int64_t b_terms, ExactMode mode) {
  if (mode == ExactMode::full) return -(b_terms / 2);
  return mode == ExactMode::valid ? std::min(a_terms, b_terms) - 1 - b_terms / 2 : 0;
}

io::ImageHeader result_header(const io::ImageHeader& a, const Shape& b, ExactMode mode,
                              const ExactPlan& plan) {
  io::ImageHeader header{plan.output_shape(), plan.output_type(), a.axes};
  if (!(a.metadata.type() == typeid(io::MedicalMetadata))) return header;
  header.metadata = a.metadata;
  for (std::size_t axis = 0; axis < b.size(); ++axis)
    header.changes.offset.push_back(first_position(a.shape[axis], b[axis], mode));
  return header;
}

void run(const Request& request) {
  const Operand first = open_operand(request.a, request.raw);
  const Operand second = open_operand(request.b, {});
  const std::string both = io::excerpt(request.a) + " and " + io::excerpt(request.b);
  const exact::Reduction checked = io::naming(both, [&] {
    return exact::reduce(fitted_pattern(first, second), fitted_pattern(second, first), request.options);
  });
  const Array a_terms = first.table ? *first.table : io::read_image(request.a, request.raw).pixels;
  const Array b_terms = second.table ? *second.table : io::read_image(request.b).pixels;
  const ConstView a(a_terms.address(), a_terms.type(), checked.a_shape);
  const ConstView b(b_terms.address(), b_terms.type(), checked.b_shape);
  ExactPlan plan = io::naming(both, [&] { return ExactPlan(a, b, request.options); });
  if (io::format_of_name(request.output) == io::Format::png)
    reject("{}: PNG cannot hold {}; write .npy, .tif or .fits", request.output, name_of(plan.output_type()));
  io::ImageHeader header = result_header(first.header, b.shape(), request.options.mode, plan);
  header.compress = request.compress;
  Output output(request.output, header);

  const auto start = std::chrono::steady_clock::now();
  const Array result = io::naming(both, [&] { return plan.run(a); });
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  output.write(result);
  output.commit();
  if (request.explain)
    fmt::print("{}ran {} on {} in {:.3f} ms\n", plan.explain(), plan.method(), plan.device(), time.count());
}

std::uint64_t parse_modulus(const std::string& text) {
  const auto modulus = io::parse_number<std::uint64_t>(io::replaced(io::trimmed(text), "_", ""));
  if (!modulus || *modulus < 2)
    reject("expected the digits of a number from 2 to 2^64 - 1, not '{}'", io::excerpt(text));
  return *modulus;
}

}  // namespace

void add_exact_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  ExactOptions& options = request->options;
  CLI::App& command = *program.add_subcommand("exact", "Convolve two arrays of integers without rounding");
  command.add_option("A", request->a, "An image file, or a text table in a file or in brackets")
      ->required()
      ->type_name("");
  command.add_option("B", request->b, "Likewise, with as many axes")->required()->type_name("");
  command
      .add_option("-o,--output", request->output, "The result: .npy, .tif, .fits, .nii, .nrrd, .mha or .raw")
      ->required()
      ->type_name("OUT");
  add_choice_option(command, "--mode", {"full", "same", "valid", "cyclic", "negacyclic"},
                    "N + K - 1, N or N - K + 1 sums, or those modulo x^N - 1 or x^N + 1", options.mode);
  add_value_option(command, "--modulus", "M", "Give uint64 residues from 0 up to M, instead of int64",
                   [&options](const std::string& text) { options.modulus = parse_modulus(text); });
  add_value_option(command, "--method", "auto|direct|ntt|galois|nussbaumer", "All give the same result",
                   [&options](const std::string& text) { options.method = text; });
  add_plan_option(command, options.effort);
  add_device_option(command, options.device);
  add_threads_option(command);
  command.add_flag("--explain", request->explain, "Print the bound, the candidates, the choice and the time");
  add_compress_option(command, request->compress);
  add_raw_options(command, request->raw);
  command.callback([request] { run(*request); });
}

}  // namespace faltung::cli
