#include "transform/field/nussbaumer/cpu_convolver.hpp"

#include <algorithm>

namespace faltung::field::nussbaumer {
namespace {

double levels_seconds(const Split& split, int levels) {
  return static_cast<double>(split.terms()) * levels * level_seconds();
}

}  // namespace

CpuConvolver::Grid::Grid(int bits)
    : split(bits),
      row_bits(std::max(split.count_bits / 2, ceil_log2(widest_vector))),
      width(power_of_two(row_bits)),
      height(split.count() / width),
      columns(width, levels_seconds(split, split.count_bits - row_bits + 2)),
      rows(height, levels_seconds(split, row_bits)),
      products(height, levels_seconds(split, 2 * row_bits + 4) +
                           static_cast<double>(split.terms()) * multiply_seconds(split.ring_bits)) {}

CpuConvolver::CpuConvolver(int bits, std::span<const std::uint64_t> moduli)
    : grid_(bits),
      moduli_(moduli.begin(), moduli.end()),
      pitch_(grid_.split.ring() + widest_vector),
      spectra_bytes_((std::ssize(moduli) + 1) * grid_.split.count() * pitch_ *
                     std::int64_t{sizeof(std::uint32_t)}),
      spectra_(allocate_host(spectra_bytes_)),
      worker_words_(scratch_words(grid_.split.ring())),
      scratch_(worker_words_ * std::max(grid_.columns.workers(), grid_.products.workers())) {}

void CpuConvolver::hold(std::size_t channel, const std::uint32_t* line) {
  const OddModulus modulus = moduli_.at(channel);
  const Polynomials held = spectrum(channel);
  transform_columns(line, held, modulus);
  grid_.rows.run([&](std::int64_t row, int worker) {
    forward(row_of(held, row), root_of(row), modulus, scratch_of(worker));
  });
}

void CpuConvolver::convolve(std::size_t channel, std::uint32_t* line) {
  const OddModulus modulus = moduli_.at(channel);
  const Polynomials work = spectrum(moduli_.size());
  transform_columns(line, work, modulus);
  grid_.products.run([&](std::int64_t row, int worker) {
    const Polynomials own = row_of(work, row);
    forward(own, root_of(row), modulus, scratch_of(worker));
    multiply(own, row_of(spectrum(channel), row), grid_.split.count_bits, modulus, scratch_of(worker));
    inverse(own, root_of(row), modulus, scratch_of(worker));
  });
  grid_.columns.run([&](std::int64_t column, int worker) {
    inverse(work.slice(column, grid_.height, grid_.width), 0, modulus, scratch_of(worker));
  });
  overlap(work, line, modulus);
}

std::int64_t CpuConvolver::scratch_bytes() const { return spectra_bytes_ + scratch_.bytes(); }

double CpuConvolver::seconds(int bits, int cores) {
  const Grid grid(bits);
  constexpr double fixed_seconds = 4e-6;
  return fixed_seconds + 3 * grid.columns.elapsed_seconds(cores) + grid.rows.elapsed_seconds(cores) +
         grid.products.elapsed_seconds(cores);
}

Polynomials CpuConvolver::spectrum(std::size_t index) const {
  const std::int64_t count = grid_.split.count();
  const Polynomials all{static_cast<std::uint32_t*>(spectra_.get()), pitch_, count, grid_.split.ring()};
  return all.slice(static_cast<std::int64_t>(index) * count, count);
}

Polynomials CpuConvolver::row_of(const Polynomials& spectrum, std::int64_t row) const {
  return spectrum.slice(row * grid_.width, grid_.width);
}

std::int64_t CpuConvolver::root_of(std::int64_t row) const {
  std::int64_t root = 0;
  for (int bit = 0; bit < grid_.split.ring_bits; ++bit) root = 2 * root + (row >> bit & 1);
  return root;
}

std::uint32_t* CpuConvolver::scratch_of(int worker) const { return scratch_.data() + worker * worker_words_; }

void CpuConvolver::transform_columns(const std::uint32_t* line, const Polynomials& spectrum,
                                     OddModulus modulus) const {
  const std::int64_t block = spectrum.ring / 2;
  grid_.columns.run([&](std::int64_t column, int worker) {
    for (std::int64_t index = column; index < spectrum.count; index += grid_.width)
      std::fill_n(std::copy_n(line + index * block, block, spectrum[index]), block, 0);
    forward(spectrum.slice(column, grid_.height, grid_.width), 0, modulus, scratch_of(worker));
  });
}

void CpuConvolver::overlap(const Polynomials& spectrum, std::uint32_t* line, OddModulus modulus) const {
  const std::int64_t block = spectrum.ring / 2;
  grid_.rows.run([&](std::int64_t row, int) {
    for (std::int64_t index = row * grid_.width; index < (row + 1) * grid_.width; ++index) {
      const std::uint32_t* const earlier = spectrum[(index - 1) & (spectrum.count - 1)];
      add(spectrum[index], earlier + block, block, modulus, line + index * block);
    }
  });
}

}  // namespace faltung::field::nussbaumer
