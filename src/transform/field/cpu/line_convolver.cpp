#include "transform/field/cpu/line_convolver.hpp"

#include <vector>

#include "core/arithmetic.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::field {
namespace {

void transform_columns(const Columns& columns, void* line, int workers) {
  constexpr std::int64_t strips_a_job = 16;
  if (columns.shape.odd == 1) return;
  parallel_for(ceil_div(columns.strips(), strips_a_job), workers, [&](std::int64_t job, int /*worker*/) {
    const std::int64_t end = std::min(columns.strips(), (job + 1) * strips_a_job);
    for (std::int64_t strip = job * strips_a_job; strip < end; ++strip) columns.transform(line, strip);
  });
}

/// Until the nodes are enough to share, and short enough to be interrupted.
bool needs_split(const std::vector<Node>& nodes, int workers) {
  const std::int64_t size = nodes.front().size;
  return size > power_of_two(22) || (workers > 1 && size > 4096 && std::ssize(nodes) / 6 < workers);
}

}  // namespace

LineConvolver::LineConvolver(std::uint64_t prime, const LineShape& shape)
    : rows_(is_mersenne(prime) ? make_galois_rows(prime, shape) : make_prime_rows(prime, shape)),
      forward_(prime, shape, Direction::forward),
      inverse_(prime, shape, Direction::inverse) {}

std::uint64_t LineConvolver::scale() const {
  const Ring field{forward_.prime};
  return field.inverse(field.mul(rows_->gain(), forward_.shape.odd));
}

void LineConvolver::transform(void* held, int workers) const { run(held, nullptr, workers); }

void LineConvolver::convolve(void* line, const void* held, int workers) const { run(line, held, workers); }

void LineConvolver::run(void* line, const void* held, int workers) const {
  const auto pass = [&](const std::vector<Node>& nodes, Direction direction) {
    const std::int64_t count = std::min<std::int64_t>(nodes.front().size / 4, 4096);
    const std::int64_t parts = nodes.front().size / 4 / count;
    parallel_for(std::ssize(nodes) * parts, workers, [&](std::int64_t job, int /*worker*/) {
      rows_->pass(line, nodes[job / parts], job % parts * count, count, direction);
    });
  };
  transform_columns(forward_, line, workers);
  std::vector<Node> nodes(forward_.shape.odd);
  for (std::int64_t row = 0; row < forward_.shape.odd; ++row) nodes[row] = rows_->top(row);
  std::vector<std::vector<Node>> above;
  while (needs_split(nodes, workers)) {
    pass(nodes, Direction::forward);
    above.emplace_back().swap(nodes);
    for (const Node& node : above.back()) {
      for (int which = 0; which < 4; ++which) nodes.push_back(node.grandchild(which));
    }
  }
  parallel_for(std::ssize(nodes), workers, [&](std::int64_t job, int /*worker*/) {
    held == nullptr ? rows_->transform(line, nodes[job]) : rows_->convolve(line, held, nodes[job]);
  });
  if (held == nullptr) return;
  for (; !above.empty(); above.pop_back()) pass(above.back(), Direction::inverse);
  transform_columns(inverse_, line, workers);
}

}  // namespace faltung::field
