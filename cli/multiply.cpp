#include "faltung/multiply.hpp"

#include <CLI/CLI.hpp>
#include <chrono>
#include <cstdio>

#include "core/atomic_file.hpp"
#include "io/integer_text.hpp"
#include "io/naming.hpp"
#include "ops/exact/solver.hpp"
#include "options.hpp"

namespace faltung::cli {
namespace {

struct Request {
  std::string a;
  std::string b;
  std::optional<std::string> output;
  MultiplyOptions options{.expected_runs = 1};
  bool explain = false;
};

void run(const Request& request) {
  const auto [a, is_hexadecimal] = io::read_integer(request.a);
  const Integer b = io::read_integer(request.b).value;
  // A place that cannot be written is refused before the work, which may take minutes.
  if (request.output) std::ignore = AtomicFile(checked_destination(*request.output));
  const std::string both = request.a + " and " + request.b;
  MultiplyPlan plan = io::naming(both, [&] { return MultiplyPlan(a.limbs, b.limbs, request.options); });
  const Array product(ElementType::uint64, {a.limbs.size() + b.limbs.size()});

  const auto start = std::chrono::steady_clock::now();
  io::naming(both, [&] { plan.run(a.limbs, b.limbs, product); });
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  const std::string line = io::integer_line({product, a.is_negative != b.is_negative}, is_hexadecimal);
  if (request.output) {
    write_file_atomically(*request.output, line);
  } else {
    std::fwrite(line.data(), 1, line.size(), stdout);
  }
  if (request.explain)
    fmt::print("{}ran {} on {} in {:.3f} ms\n", plan.explain(), plan.method(), plan.device(), time.count());
}

}  // namespace

void add_multiply_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  MultiplyOptions& options = request->options;
  CLI::App& command = *program.add_subcommand("multiply", "Multiply two huge integers");
  command.add_option("A", request->a, "A text file of signed decimal or 0x digits")
      ->required()
      ->type_name("");
  command.add_option("B", request->b, "Likewise; the product is in the base of A")->required()->type_name("");
  add_value_option(command, "-o,--output", "OUT", "A file for the product, instead of standard output",
                   [request](const std::string& text) {
                     if (text != "-") request->output = text;
                   });
  add_planning_options(command, exact::product_planner.names(), "All give the same result", options);
  command.add_flag("--explain", request->explain, "Then print the candidates, the choice and the time");
  command.callback([request] { run(*request); });
}

}  // namespace faltung::cli
