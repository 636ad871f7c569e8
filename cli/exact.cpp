#include "faltung/exact.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>

#include "files/samples.hpp"
#include "files/selection.hpp"
#include "io/converted_header.hpp"
#include "io/kernel/kernel.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"
#include "io/type_range.hpp"
#include "memory.hpp"
#include "ops/exact/reduction.hpp"
#include "ops/exact/solver.hpp"
#include "options.hpp"

namespace faltung::cli {
namespace {

struct Request {
  FileOptions files;  ///< Its input is A.
  std::string b;
  ExactOptions options{.expected_runs = 1};
  bool explain = false;
};

struct Operand {
  io::ImageHeader header;
  std::optional<Array> table = {};  ///< Absent for an image file, which is read once its size has passed.

  [[nodiscard]] bool is_column() const { return table && header.shape.size() == 2 && header.shape[1] == 1; }
};

Operand table_operand(const std::string& argument) {
  const Array terms = io::read_integer_table(argument);
  return {{terms.shape(), terms.type()}, terms};
}

Operand image_operand(const io::ImageReader& reader) {
  if (!io::is_whole(reader.header().type)) {
    reject("{}: the values are {}; expected integers, which 'faltung convert --dtype int64' rounds them to",
           reader.path().string(), name_of(reader.header().type));
  }
  return {reader.header()};
}

Operand second_operand(const std::string& argument) {
  if (!io::is_image_file(argument)) return table_operand(argument);
  io::ImageReader reader(argument);
  require_one_whole_image(reader);
  return image_operand(reader);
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

class ExactSums final : public Operation {
 public:
  ExactSums(const Request& request, std::string history)
      : request_(request),
        history_(std::move(history)),
        both_(io::excerpt(request.files.input) + " and " + io::excerpt(request.b)),
        second_(second_operand(request.b)) {}

  io::ImageHeader describe(const Job& job) override {
    io::ImageHeader result = header_for(image_operand(job.reader));
    if (!result.changes.filtered.empty()) refuse_unfilterable(job.reader);
    return result;
  }

  void run(const Job& job, const io::ImageHeader& /*result*/, const Write& write) override {
    refuse_gaps(job.reader);
    const Operand first = image_operand(job.reader);
    const Array terms =
        io::naming(request_.files.input, [&] { return Array(first.header.type, first.header.shape); });
    job.reader.read(Shape(terms.rank(), 0), terms);
    write(sums(first, terms));
  }

  /// Where A is text.
  void run(const Operand& first) {
    io::ImageHeader header = header_for(first);
    header.compress = request_.files.compress;
    io::ImageWriter writer(request_.files.output, header);
    writer.write(sums(first, *first.table));
    writer.commit();
  }

 private:
  [[nodiscard]] exact::Reduction reduce(const Operand& first) const {
    return io::naming(both_, [&] {
      return exact::reduce(fitted_pattern(first, second_), fitted_pattern(second_, first), request_.options);
    });
  }

  [[nodiscard]] io::ImageHeader header_for(const Operand& first) const {
    const ExactOptions& options = request_.options;
    const exact::Reduction checked = reduce(first);
    Shape offset;
    std::vector<int> mixed;
    for (std::size_t axis = 0; axis < checked.b_shape.size(); ++axis) {
      offset.push_back(first_position(checked.a_shape[axis], checked.b_shape[axis], options.mode));
      if (checked.b_shape[axis] > 1) mixed.push_back(static_cast<int>(axis));
    }
    io::ImageHeader header = io::on_shifted_grid(first.header, checked.output_shape, offset);
    header.type = checked.output_type;
    header.nodata.reset();
    header.alpha = io::Alpha::none;
    header.changes.filtered = mixed;
    header.changes.history = history_;
    (options.modulus ? io::drop_unit_of_values : io::note_new_values)(header);
    if (io::format_of_name(request_.files.output) == io::Format::png)
      reject("{}: PNG cannot hold {}; write .npy, .tif or .fits", request_.files.output,
             name_of(header.type));
    return header;
  }

  Array sums(const Operand& first, const Array& a_terms) {
    const exact::Reduction checked = reduce(first);
    if (!b_terms_) b_terms_ = second_.table ? *second_.table : io::read_image(request_.b).pixels;
    const ConstView a(a_terms.address(), a_terms.type(), checked.a_shape);
    const ConstView b(b_terms_->address(), b_terms_->type(), checked.b_shape);
    ExactPlan plan = io::naming(both_, [&] { return ExactPlan(a, b, request_.options); });
    const auto start = std::chrono::steady_clock::now();
    Array result = io::naming(both_, [&] { return plan.run(a); });
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (request_.explain)
      fmt::print("{}ran {} on {} in {:.3f} ms\n", plan.explain(), plan.method(), plan.device(), time.count());
    return result;
  }

  const Request& request_;
  std::string history_;
  std::string both_;
  Operand second_;
  std::optional<Array> b_terms_;
};

void run(const Request& request, const std::string& history) {
  const FileOptions& files = request.files;
  const bool is_text = !files.raw && !io::is_image_file(files.input);
  const std::optional<Operand> table = is_text ? std::optional(table_operand(files.input)) : std::nullopt;
  if (is_text && files.images)
    reject("{}: is text, so --image has nothing to choose", io::excerpt(files.input));
  ExactSums sums(request, history);
  table ? sums.run(*table) : run_on_file(files, sums);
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
  command.add_option("A", request->files.input, "An image file, or a text table in a file or in brackets")
      ->required()
      ->type_name("");
  command.add_option("B", request->b, "Likewise, with as many axes")->required()->type_name("");
  command
      .add_option("-o,--output", request->files.output,
                  "The result: .npy, .tif, .fits, .nii, .nrrd, .mha or .raw")
      ->required()
      ->type_name("OUT");
  add_choice_option(command, "--mode", {"full", "same", "valid", "cyclic", "negacyclic"},
                    "N + K - 1, N or N - K + 1 sums, or those modulo x^N - 1 or x^N + 1", options.mode);
  add_value_option(command, "--modulus", "M", "Give uint64 residues from 0 up to M, instead of int64",
                   [&options](const std::string& text) { options.modulus = parse_modulus(text); });
  add_planning_options(command, exact::planner.names(), "All give the same result", options);
  command.add_flag("--explain", request->explain, "Print the bound, the candidates, the choice and the time");
  add_file_options(command, request->files);
  command.callback([request, &command] { run(*request, history_of(command, request->b)); });
}

}  // namespace faltung::cli
