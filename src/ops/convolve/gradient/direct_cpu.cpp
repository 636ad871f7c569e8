// The direct gradient on the CPU. The tiles of each kernel are dealt to a fixed number of layers, so that the
// result does not depend on the number of threads.

#include "ops/convolve/cpu/box_io.hpp"
#include "ops/convolve/gradient/partial_sums.hpp"
#include "ops/convolve/gradient/products.hpp"
#include "runtime/cpu/schedule.hpp"

namespace faltung::convolution::gradient {
namespace {

constexpr std::int64_t tile_outputs = 4096;
constexpr std::int64_t enough_jobs = 256;
constexpr std::int64_t most_layer_sums = 1 << 22;

Triple tile_of(const Triple& output) {
  const std::int64_t width =
      std::min(output[x_axis], round_up(tile_outputs / std::min<std::int64_t>(output[y_axis], 32), 16));
  return {1, std::min(output[y_axis], ceil_div(tile_outputs, width)), width};
}

Triple with_halo(const Triple& tile, const Triple& kernel) {
  return {kernel[z_axis], tile[y_axis] + kernel[y_axis] - 1, tile[x_axis] + kernel[x_axis] - 1};
}

template <class T>
class DirectSums final : public PartialSums {
 public:
  DirectSums(const Problem& problem, const Device& device)
      : problem_(problem),
        tile_(tile_of(problem.output)),
        tiles_{problem.output[z_axis], ceil_div(problem.output[y_axis], tile_[y_axis]),
               ceil_div(problem.output[x_axis], tile_[x_axis])},
        taps_(volume(problem.kernel)),
        item_seconds_(direct_seconds(problem, device) / static_cast<double>(problem.batch)),
        sample_reader_(problem),
        weight_reader_({.input = problem.output,
                        .output = problem.output,
                        .input_type = problem.output_type,
                        .sum_type = problem.sum_type}),
        most_layers_(std::min({problem.batch / problem.kernels * volume(tiles_),
                               ceil_div(enough_jobs, problem.kernels),
                               ceil_div(most_layer_sums, problem.kernels * taps_)})),
        layers_(most_layers_ * problem.kernels * taps_) {}

  Layers run(const Operands& operands, Stream /*stream*/) override {
    const std::int64_t count = operands.stack.count;
    const std::int64_t tiles = operands.batch / count * volume(tiles_);
    const std::int64_t layers = std::min(most_layers_, tiles);
    const Schedule schedule(layers * count, static_cast<double>(operands.batch) * item_seconds_);
    while (std::ssize(workers_) < schedule.workers()) {
      workers_.push_back({std::vector<T>(volume(tile_)),
                          std::vector<T>(volume(with_halo(tile_, problem_.kernel))),
                          std::vector<double>(taps_)});
    }
    schedule.run([&](std::int64_t job, int index) {
      Worker& worker = workers_[index];
      std::ranges::fill(worker.sums, 0);
      const std::int64_t layer = job / count;
      for (std::int64_t tile = layer * tiles / layers; tile < (layer + 1) * tiles / layers; ++tile) {
        const std::int64_t item = tile / volume(tiles_) * count + job % count;
        add_tile(cpu::item_of(operands, item), tile % volume(tiles_), worker);
      }
      std::ranges::copy(worker.sums, layers_.begin() + job * taps_);
    });
    return {{Memory::host, layers_.data()}, layers};
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::size_t bytes = layers_.size() * sizeof(T);
    for (const Worker& worker : workers_)
      bytes +=
          (worker.weights.size() + worker.samples.size()) * sizeof(T) + worker.sums.size() * sizeof(double);
    return static_cast<std::int64_t>(bytes);
  }

 private:
  struct Worker {
    std::vector<T> weights, samples;
    std::vector<double> sums;
  };

  void add_tile(const cpu::Item& item, std::int64_t index, Worker& worker) const {
    cpu::Box box{cpu::place_in(tiles_, index)};
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      box.origin[axis] *= tile_[axis];
      box.extent[axis] = std::min(tile_[axis], problem_.output[axis] - box.origin[axis]);
    }
    const auto [depth, down, across] = problem_.kernel;
    const Triple met = with_halo(box.extent, problem_.kernel);
    weight_reader_.read({item.output, {}}, box,
                        cpu::dense_grid(worker.weights.data(), box.extent[y_axis], box.extent[x_axis]));
    sample_reader_.read(item, {box.origin, met},
                        cpu::dense_grid(worker.samples.data(), met[y_axis], met[x_axis]));
    for (std::int64_t z = 0; z < depth; ++z) {
      add_products(TilePair<T>{worker.weights.data(), worker.samples.data() + z * met[y_axis] * met[x_axis],
                               box.extent[y_axis], box.extent[x_axis], down, across},
                   worker.sums.data() + z * down * across);
    }
  }

  Problem problem_;
  Triple tile_;
  Triple tiles_;  ///< Of one item.
  std::int64_t taps_;
  double item_seconds_;
  cpu::BoxReader sample_reader_;
  cpu::BoxReader weight_reader_;
  std::int64_t most_layers_;
  std::vector<T> layers_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<PartialSums> direct_on_cpu(const Problem& problem, const Device& device) {
  if (problem.sum_type == ElementType::float64) return std::make_unique<DirectSums<double>>(problem, device);
  return std::make_unique<DirectSums<float>>(problem, device);
}

}  // namespace faltung::convolution::gradient
