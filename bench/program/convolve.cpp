#include "program/convolve.hpp"

#include <algorithm>
#include <optional>

#include "core/layout.hpp"
#include "io/naming.hpp"
#include "ops/convolve/solver.hpp"
#include "options.hpp"
#include "program/data.hpp"
#include "program/devices.hpp"
#include "program/rows.hpp"
#include "runtime/registry.hpp"

namespace faltung::bench {
namespace {

constexpr std::int64_t most_taps = 1 << 22;

/// "7x63", or "7" for that extent along each of the image's axes.
Shape parse_kernel(const std::string& text, std::size_t image_rank) {
  Shape shape = io::naming("--kernels", [&] { return cli::parse_integers(text); });
  if (shape.empty() || std::ranges::min(shape) < 1) {
    reject("--kernels has '{}'; expected sizes such as 7 or 7x63", text);
  }
  if (shape.size() > image_rank)
    reject("the kernel {} has more axes than --size, which has {}", text, image_rank);
  if (shape.size() == 1) shape = Shape(image_rank, shape[0]);
  if (element_count(shape) > most_taps) reject("the kernel {} has over {} taps", to_string(shape), most_taps);
  return shape;
}

std::vector<Shape> kernels_for(std::vector<std::string> texts, std::size_t image_rank) {
  if (texts.empty()) {
    texts = {"2", "3", "5", "7", "11", "15", "21", "31"};
    if (image_rank < 3) texts.insert(texts.end(), {"63", "127", "255"});
  }
  std::vector<Shape> kernels;
  kernels.reserve(texts.size());
  for (const std::string& text : texts) kernels.push_back(parse_kernel(text, image_rank));
  return kernels;
}

Shape default_size(const DeviceInfo& device) {
  const std::int64_t side = device.is_gpu ? 8192 : device.id == "cpu" ? 2048 : 512;
  return {side, side};
}

std::vector<std::string> default_methods(const DeviceInfo& device) {
  std::vector<std::string> methods = convolution::planner.names(&find_device(device.id));
  std::erase(methods, "separable");  // The kernels are random.
  if (find_device(device.id).rates.matrix_fmas == 0) std::erase(methods, "tensor");
  std::ranges::rotate(methods, methods.begin() + 1);
  return methods;
}

Sweep sweep_for(const DeviceInfo& device, const ConvolveFlags& flags) {
  const Shape size = flags.size.empty() ? default_size(device) : flags.size;
  if (size.size() > 3 || std::ranges::min(size) < 1) {
    reject("--size is {}; expected one to three positive extents", to_string(size));
  }
  return {.device = device,
          .size = size,
          .type = parse_element_type(flags.dtype),
          .kernels = kernels_for(flags.kernels, size.size()),
          .methods = flags.methods.empty() ? default_methods(device) : flags.methods,
          .boundary = flags.boundary,
          .effort = flags.effort,
          .from_host = flags.from_host,
          .budget_ms = static_cast<double>(flags.milliseconds)};
}

}  // namespace

std::vector<Sweep> sweeps_for(const ConvolveFlags& flags) {
  for (const std::string& method : flags.methods) convolution::planner.require_known(method);
  std::vector<Sweep> sweeps;
  for (const DeviceInfo& device : devices_for(flags.devices)) sweeps.push_back(sweep_for(device, flags));
  return sweeps;
}

void bench_convolve(const ConvolveFlags& flags) {
  Json devices = Json::array();
  std::optional<Array> image;
  for (const Sweep& sweep : sweeps_for(flags)) {
    if (!image || image->shape() != sweep.size) image = random_image(sweep.type, sweep.size);
    if (!flags.json) print_title(sweep.device, devices.empty());
    devices.push_back(run_sweep(sweep, *image, !flags.json));
  }
  const std::string& boundary = cli::boundary_names.at(static_cast<std::size_t>(flags.boundary));
  conclude("convolve", {{"boundary", boundary}, {"devices", devices}}, flags.json);
}

}  // namespace faltung::bench
