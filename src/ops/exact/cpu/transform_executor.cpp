#include "ops/exact/cpu/transform_executor.hpp"

#include <atomic>

#include "core/arithmetic.hpp"
#include "ops/exact/cpu/joiner.hpp"
#include "runtime/cpu/cpu.hpp"
#include "transform/field/cpu/line_convolver.hpp"

namespace faltung::exact::cpu {
namespace {

/// Calls `work(first, count, worker)` for each tile of a range.
template <class Work>
void for_tiles(std::int64_t first, std::int64_t end, int workers, const Work& work) {
  constexpr std::int64_t share = 8 * tile_length;
  parallel_for(ceil_div(end - first, share), workers, [&](std::int64_t job, int worker) {
    const std::int64_t stop = std::min(end, first + (job + 1) * share);
    for (std::int64_t at = first + job * share; at < stop; at += tile_length)
      work(at, std::min(tile_length, stop - at), worker);
  });
}

class TransformExecutor final : public Executor {
 public:
  TransformExecutor(const Problem& problem, const field::LineShape& shape,
                    const std::vector<std::uint64_t>& primes, double seconds)
      : primes_(primes),
        length_(shape.length()),
        seconds_(seconds),
        chunks_(problem, length_),
        convolvers_(convolvers_for(primes, shape)),
        held_spreader_(problem, chunks_.is_b_chunked ? problem.a : problem.b, primes, scales()),
        spreader_(problem, chunks_.is_b_chunked ? problem.b : problem.a, primes,
                  std::vector<std::uint64_t>(primes.size(), 1)),
        joiner_(problem, primes),
        b_(chunks_.is_b_chunked ? volume(problem.b.extents) * size_of(problem.b.type) : 0) {
    held_ = new_lines();
    lines_.push_back(new_lines());
  }

  void hold(const Address& b, Stream /*stream*/) override {
    if (chunks_.is_b_chunked) {
      std::copy_n(bytes_at(b), b_.size(), b_.begin());
    } else {
      transform_held(bytes_at(b));
    }
  }

  bool run(const Address& a, const Address& out, Stream /*stream*/) override {
    if (chunks_.is_b_chunked) transform_held(bytes_at(a));
    const void* const terms = chunks_.is_b_chunked ? b_.data() : bytes_at(a);
    // Threads take whole chunks if there are enough, and else share each.
    const int workers = transform_workers(seconds_, chunks_.count);
    const int outer = chunks_.count / 4 >= workers ? workers : 1;
    const int inner = workers / outer;
    while (std::ssize(lines_) < outer) lines_.push_back(new_lines());
    std::vector<std::vector<Carry>> carries(workers);
    std::atomic<bool> fits = true;
    parallel_for(chunks_.count, outer, [&](std::int64_t chunk, int owner) {
      const Lines& lines = lines_[owner];
      const std::int64_t start = chunks_.first + chunk * chunks_.step;
      const std::int64_t origin = start - chunks_.lead;
      spread(spreader_, terms, origin, lines, inner);
      for (std::size_t k = 0; k < lines.size(); ++k) convolvers_[k].convolve(lines[k], held_[k], inner);
      for_tiles(joiner_.outputs_before(start), joiner_.outputs_before(start + chunks_.step), inner,
                [&](std::int64_t first, std::int64_t count, int worker) {
                  if (!joiner_.join(lines, origin, first, count, bytes_at(out), carries[owner + worker]))
                    fits = false;
                });
    });
    for (const auto& some : carries) add_carries(some, reinterpret_cast<std::uint64_t*>(bytes_at(out)));
    return fits;
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = line_bytes_ + std::ssize(b_);
    for (const field::LineConvolver& convolver : convolvers_) bytes += convolver.table_bytes();
    return bytes;
  }

 private:
  static std::vector<field::LineConvolver> convolvers_for(const std::vector<std::uint64_t>& primes,
                                                          const field::LineShape& shape) {
    std::vector<field::LineConvolver> convolvers;
    convolvers.reserve(primes.size());
    for (const std::uint64_t prime : primes) convolvers.emplace_back(prime, shape);
    return convolvers;
  }

  [[nodiscard]] std::vector<std::uint64_t> scales() const {
    std::vector<std::uint64_t> scales(convolvers_.size());
    std::ranges::transform(convolvers_, scales.begin(), &field::LineConvolver::scale);
    return scales;
  }

  Lines new_lines() {
    Lines lines;
    for (const std::uint64_t prime : primes_) {
      const std::int64_t bytes = length_ * (prime == field::mersenne_61 ? 8 : 4);
      lines.push_back(memory_.emplace_back(allocate_host(bytes)).get());
      line_bytes_ += bytes;
    }
    return lines;
  }

  void spread(const Spreader& spreader, const void* terms, std::int64_t origin, const Lines& lines,
              int workers) const {
    for_tiles(0, length_, workers, [&](std::int64_t at, std::int64_t count, int /*worker*/) {
      spreader.spread(terms, origin + at, count, lines, at);
    });
  }

  void transform_held(const void* terms) {
    const int workers = transform_workers(seconds_ / static_cast<double>(chunks_.count), 1);
    spread(held_spreader_, terms, 0, held_, workers);
    for (std::size_t k = 0; k < held_.size(); ++k) convolvers_[k].transform(held_[k], workers);
  }

  std::vector<std::uint64_t> primes_;
  std::int64_t length_;
  double seconds_;
  Chunks chunks_;
  std::vector<field::LineConvolver> convolvers_;
  Spreader held_spreader_;
  Spreader spreader_;
  Joiner joiner_;
  std::vector<std::byte> b_;
  std::vector<std::shared_ptr<void>> memory_;
  std::int64_t line_bytes_ = 0;
  Lines held_;
  std::vector<Lines> lines_;  ///< For each thread that takes whole chunks.
};

}  // namespace

Chunks::Chunks(const Problem& problem, std::int64_t length)
    : first(place_of(problem.start, problem)), step(span_of(problem.output, problem)), lead(first) {
  if (length >= least_cyclic_length(problem)) return;
  is_b_chunked = span_of(problem.a.extents, problem) < span_of(problem.b.extents, problem);
  lead = overlap(problem) - 1;
  step = (length - lead) / 2 * 2;
  count = ceil_div(span_of(problem.output, problem), step);
}

std::int64_t Chunks::overlap(const Problem& problem) {
  return std::min(span_of(problem.a.extents, problem), span_of(problem.b.extents, problem));
}

std::unique_ptr<Executor> make_transform_executor(const Problem& problem, const field::LineShape& shape,
                                                  const std::vector<std::uint64_t>& primes, double seconds) {
  return std::make_unique<TransformExecutor>(problem, shape, primes, seconds);
}

int transform_workers(double seconds, std::int64_t chunks) {
  // Threads that share a line meet several times for each prime.
  const double shortest_share = chunks >= 8 ? 100e-6 : 400e-6;
  return static_cast<int>(std::clamp<double>(seconds / shortest_share, 1, num_threads()));
}

}  // namespace faltung::exact::cpu
