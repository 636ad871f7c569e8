/// Kernels as text: tables of numbers, tables of integers and built-ins.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "fuzz/target.hpp"
#include "io/kernel/built_in.hpp"
#include "io/kernel/kernel.hpp"
#include "memory/host_copy.hpp"

namespace faltung::fuzz {
namespace {

std::vector<double> values_of(const ConstView& view) {
  std::vector<double> values(view.size());
  convert_on_host(view, View(values.data(), view.shape()));
  return values;
}

std::string as_nested_lists(std::span<const double> values, std::span<const std::int64_t> shape) {
  if (shape.empty()) return fmt::format("{}", values.front());
  const std::size_t step = values.size() / shape.front();
  std::vector<std::string> parts;
  for (; !values.empty(); values = values.subspan(step))
    parts.push_back(as_nested_lists(values.first(step), shape.subspan(1)));
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

bool is_built_in(std::string_view input) {
  if (!io::is_built_in(std::string(input))) return false;
  const io::ImageHeader image{.shape = {4, 4}, .scales = {{1, "mm"}, {2, "mm"}}};
  const kernels::Kernel kernel = io::BuiltIn(input).fitted_to(image, {0, 1}).kernel;
  if (std::ranges::max(kernel.shape(2)) > 100) return true;  // It would take long.
  const std::vector<double> taps = values_of(kernel.taps(2));
  require(std::abs(std::accumulate(taps.begin(), taps.end(), 0.0) - 1) < 1e-9);
  return true;
}

void read(std::string_view input, const Path& /*folder*/) {
  if (is_built_in(input)) return;
  const Array taps = io::parse_table(input);
  const std::vector<double> values = values_of(taps);
  require(taps.rank() > 0 && !values.empty());
  const Array again = without_error([&] { return io::parse_table(as_nested_lists(values, taps.shape())); });
  require(values_of(again) == values);
  try {
    const Array integers = io::parse_integer_table(input);
    require(integers.shape() == taps.shape() && values_of(integers) == values);
  } catch (const Error& error) {
    require_readable(error.what());
  }
}

Inputs seeds(const Path& /*folder*/) {
  return {"gaussian:0.1",
          "disk:0.5mm,3mm",
          "box:1",
          "# blur\n 0.25 -0.5 1 % top\n2.0D0 0. +1.25e-1 // bottom\n",
          "\uFEFFsep=;\r\n0,25;\u22120,5;1\r\n2;0;0,125\r\n",
          "left,right\n,\"1\",2,\n,3,18446744073709551615,\n",
          "| a | b |\n|---|---|\n| 1/4 | True |\n",
          "\"V1\" \"V2\"\n0.5 0\n0 0.5\n",
          "weight\n-1,1\n-2,2\n-1,1\n",
          "0 1 2\n-1 0 1\n-2 -1 0\n",
          "1/8\n2\t-4\n16\t1.200e+01\n",
          "k =\n 1.25e-01 *\n Columns 1 through 2\n 1 2\n 3 4\n Column 3\n 5\n 6\n",
          "h = (1/8) * [2, -4, ...\n 8; 16 0 1];",
          "Out[3]: np.array([[[1, 2],\n [3, 4]]], dtype=np.float32) / 8",
          "float k[2][2] = {{0.25f, -0.5f}, {2, 0}};"};
}

}  // namespace

const Target table{"table", read, seeds};

}  // namespace faltung::fuzz
