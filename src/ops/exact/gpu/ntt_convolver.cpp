// Convolution modulo primes with roots of unity. The first pass down the columns reads the operand, and one
// kernel takes each row to its leaves, through their products and back.

#include "core/arithmetic.hpp"
#include "ops/exact/gpu/operand.hpp"
#include "ops/exact/gpu/transforms.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::exact::gpu {
namespace {

// These three are as in kernels/exact/parts/ntt_tile.cl.
struct alignas(8) Factor {
  std::uint32_t value, quotient;
};

struct Prime {
  Modulus modulus;
  std::uint32_t reciprocal, bound;
  Factor scale;
};

struct Pass {
  std::int64_t offset;
  std::uint32_t lines, line_length, table_length;
  std::uint32_t first_block;
  std::uint32_t pitch;
  std::uint32_t unused;
};

Factor factor_of(std::uint64_t value, std::uint64_t prime) {
  return {static_cast<std::uint32_t>(value), static_cast<std::uint32_t>((value << 32) / prime)};
}

/// What kernels/exact/ntt_roots.cl takes for one table.
void append_bases(std::vector<std::uint32_t>& bases, const field::Ring& field, std::uint64_t root,
                  std::int64_t order) {
  const std::size_t first = bases.size();
  bases.resize(first + 32, field::montgomery_form(field, 1));
  for (int bits = ceil_log2(order); bits >= 2; --bits, root = field.mul(root, root))
    bases[first + bits - 1] = field::montgomery_form(field, root);
}

Buffer make_tables(std::span<const std::uint64_t> primes, std::int64_t order, const Accelerator& device) {
  std::vector<field::Field> fields;
  std::vector<std::uint32_t> bases;
  for (const std::uint64_t prime : primes) {
    const field::Ring field{prime};
    const std::uint64_t root = field.root_of_unity(order);
    fields.push_back(field::field_of(prime));
    append_bases(bases, field, root, order);
    append_bases(bases, field, field.inverse(root), order);
  }
  const std::uint32_t length = order / 2;
  const std::uint32_t count = 2 * primes.size();
  const std::int64_t threads = plain_threads(device);
  Buffer tables = device.allocate(std::int64_t{sizeof(Factor)} * length * count);
  const Buffer listed_bases = device.make_buffer(bases);
  const Buffer listed_fields = device.make_buffer(fields);
  device.make_kernel({.entry = "exact/ntt_roots", .threads = threads})
      ->launch(ceil_div(length, threads), {tables, length, count, listed_bases, listed_fields}, {});
  device.synchronize({});
  return tables;
}

Buffer make_primes(std::span<const std::uint64_t> primes, const NttShape& shape, const Accelerator& device) {
  std::vector<Prime> listed;
  for (const std::uint64_t prime : primes) {
    const field::Ring field{prime};
    listed.push_back({Modulus::of(prime), factor_of(1, prime).quotient,
                      static_cast<std::uint32_t>(prime << (shape.is_lazy ? 1 : 0)),
                      factor_of(field::montgomery_form(field, field.inverse(shape.leaves())), prime)});
  }
  return device.make_buffer(listed);
}

class NttConvolver final : public LineConvolver {
 public:
  NttConvolver(const Problem& problem, std::span<const std::uint64_t> primes, const NttShape& shape,
               const Accelerator& device)
      : problem_(problem),
        tables_(make_tables(primes, shape.order(), device)),
        primes_(make_primes(primes, shape, device)) {
    Pass pass{.offset = 0,
              .lines = static_cast<std::uint32_t>(primes.size()),
              .line_length = static_cast<std::uint32_t>(shape.length()),
              .table_length = static_cast<std::uint32_t>(shape.order() / 2),
              .first_block = shape.is_negacyclic ? 1U : 0U,
              .pitch = static_cast<std::uint32_t>(shape.length()),
              .unused = 0};
    std::vector<ProgramSource> programs;
    const auto add = [&](const char* entry, const NttTile& tile) {
      programs.push_back(shape.program(entry, tile, device.limits));
      launches_.push_back({nullptr, std::ssize(primes) * shape.length() / tile.words(), pass});
    };
    for (const NttTile& tile : shape.tiles) {
      pass.pitch >>= tile.levels;
      const bool is_row = &tile == &shape.tiles.back();
      add(is_row ? "exact/ntt_rows" : "exact/ntt_forward", tile);
      if (!is_row) add("exact/ntt_inverse", tile);
      pass.first_block <<= tile.levels;
    }
    // The kernels compile side by side.
    parallel_for(std::ssize(programs), num_threads(), [&](std::int64_t index, int) {
      launches_[index].kernel = device.make_kernel(programs[index]);
    });
  }

  void hold(const Address& terms, const Address& b, Stream stream) override {
    forward(problem_.b, terms, b, stream);
    run(launches_.back(), b, stream, b, 1U);
  }

  void convolve(const Address& terms, const Address& a, const Address& b, Stream stream) override {
    convolve_into(terms, a, b, {}, 0, stream);
  }

  /// With a `count`, so many sums go to the output instead of the lines.
  void convolve_into(const Address& terms, const Address& a, const Address& b, const Address& out,
                     std::uint32_t count, Stream stream) const {
    forward(problem_.a, terms, a, stream);
    run(launches_.back(), a, stream, b, 0U);
    const std::uint32_t start = problem_.start.back();
    for (std::int64_t index = std::ssize(launches_) - 2; index > 0; index -= 2)
      run(launches_[index], a, stream, out, out.offset / 8, start, index == 1 ? count : 0);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return tables_.bytes; }

 private:
  struct Launch {
    std::unique_ptr<Kernel> kernel;
    std::int64_t groups;
    Pass pass;
  };

  template <class... Rest>
  void run(const Launch& launch, const Address& lines, Stream stream, const Rest&... rest) const {
    Pass pass = launch.pass;
    pass.offset = lines.offset / 4;
    launch.kernel->launch(launch.groups, {lines, pass, tables_, primes_, rest...}, stream);
  }

  void forward(const Operand& operand, const Address& terms, const Address& lines, Stream stream) const {
    const Source source = Source::of(operand, problem_, terms);
    const std::uint32_t reciprocal = source.modulus < 2 ? 0 : (std::uint64_t{1} << 32) / source.modulus;
    for (std::size_t index = 0; index + 1 < launches_.size(); index += 2)
      run(launches_[index], lines, stream, index == 0 ? 1U : 0U, terms, source, reciprocal);
  }

  Problem problem_;
  Buffer tables_;
  Buffer primes_;
  std::vector<Launch> launches_;  ///< Forward and inverse for each pass down the columns, and last the rows.
};

class OwnPrimeExecutor final : public Executor {
 public:
  OwnPrimeExecutor(const Problem& problem, const NttShape& shape, const Accelerator& device)
      : convolver_(problem, std::array{problem.modulus}, shape, device),
        count_(volume(problem.output)),
        a_(device.allocate(4 * shape.length())),
        b_(device.allocate(a_.bytes)) {}

  void hold(const Address& b, Stream stream) override { convolver_.hold(b, b_.address, stream); }

  bool run(const Address& a, const Address& out, Stream stream) override {
    convolver_.convolve_into(a, a_.address, b_.address, out, count_, stream);
    return true;
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return a_.bytes + b_.bytes + convolver_.scratch_bytes();
  }

 private:
  NttConvolver convolver_;
  std::uint32_t count_;
  Buffer a_;
  Buffer b_;
};

}  // namespace

std::unique_ptr<LineConvolver> make_ntt_convolver(const Problem& problem,
                                                  std::span<const std::uint64_t> primes,
                                                  const NttShape& shape, const Accelerator& device) {
  return std::make_unique<NttConvolver>(problem, primes, shape, device);
}

std::unique_ptr<Executor> make_own_prime_executor(const Problem& problem, const NttShape& shape,
                                                  const Accelerator& device) {
  return std::make_unique<OwnPrimeExecutor>(problem, shape, device);
}

}  // namespace faltung::exact::gpu
