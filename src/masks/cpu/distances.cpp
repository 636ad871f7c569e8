// An exact Euclidean distance transform of each surface within the structure's box, an axis at a time: scans
// along z, then lower envelopes of parabolas along x and y. The last two skip what holds no voxel of the
// other surface.

#include "masks/cpu/distances.hpp"

#include <cstring>
#include <limits>

#include "masks/cpu/runs.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::masks {
namespace {

constexpr double unreached = std::numeric_limits<double>::infinity();
constexpr std::uint32_t nowhere = 1U << 31;  ///< Or more.

/// Small boxes are done before a second thread would start.
int workers_for(const Bounds& bounds) { return bounds.volume() < 100'000 ? 1 : num_threads(); }

/// A byte for each voxel of a box, with bit 0 for the prediction and bit 1 for the reference, and zeros
/// around it.
class Flags {
 public:
  explicit Flags(const Point& extent)
      : row_(extent[2] + 2),
        plane_(row_ * (extent[1] + 2)),
        bytes_(plane_ * (extent[0] + 2) + sizeof(std::uint64_t)) {}

  [[nodiscard]] std::uint8_t* row(std::int64_t z, std::int64_t y) {
    return &bytes_[(z + 1) * plane_ + (y + 1) * row_ + 1];
  }
  [[nodiscard]] std::array<std::int64_t, 3> steps() const { return {1, row_, plane_}; }

 private:
  std::int64_t row_;
  std::int64_t plane_;
  std::vector<std::uint8_t> bytes_;
};

Flags members_of(const Pair& pair, const Structure& structure) {
  const Point shape = volume_shape(pair.shape);
  const Point& start = structure.bounds.begin;
  const Point extent = structure.bounds.extent();
  const auto is_member = [&](std::int64_t label) {
    return std::ranges::binary_search(structure.labels, label);
  };
  Flags members(extent);
  parallel_for(extent[0], workers_for(structure.bounds), [&](std::int64_t z, int) {
    RunFinder runs(pair);
    for (std::int64_t y = 0; y < extent[1]; ++y) {
      const std::int64_t first = ((start[0] + z) * shape[1] + start[1] + y) * shape[2] + start[2];
      runs.for_each(first, first + extent[2], [&](const Run& run) {
        const int flags = (is_member(run.prediction) ? 1 : 0) | (is_member(run.reference) ? 2 : 0);
        std::memset(members.row(z, y) + (run.begin - first), flags, run.length);
      });
    }
  });
  return members;
}

/// Eight voxels at a time. An array of fewer than three axes has no faces along the first.
Flags surfaces_of(Flags members, const Bounds& bounds, std::size_t rank) {
  const Point extent = bounds.extent();
  const auto steps = members.steps();
  const auto eight_at = [](const std::uint8_t* place) {
    std::uint64_t word = 0;
    std::memcpy(&word, place, sizeof word);
    return word;
  };
  Flags surfaces(extent);
  parallel_for(extent[0], workers_for(bounds), [&](std::int64_t z, int) {
    const std::uint8_t* const plane = members.row(z, 0);
    const std::int64_t bytes = (extent[1] - 1) * steps[1] + extent[2];
    for (std::int64_t index = 0; index < bytes; index += 8) {
      std::uint64_t inside = ~std::uint64_t{0};
      for (const std::int64_t step : std::span(steps).first(rank))
        inside &= eight_at(plane + index - step) & eight_at(plane + index + step);
      const std::uint64_t surface = eight_at(plane + index) & ~inside;
      std::memcpy(surfaces.row(z, 0) + index, &surface, std::min<std::int64_t>(8, bytes - index));
    }
  });
  return surfaces;
}

/// The steps along z to the nearest voxel whose flags have `bit`.
void scan_z(Flags& surfaces, int bit, const Bounds& bounds, std::uint32_t* along_z) {
  const Point extent = bounds.extent();
  const std::int64_t plane = extent[1] * extent[2];
  parallel_for(extent[1], workers_for(bounds), [&, width = extent[2]](std::int64_t y, int) {
    std::uint32_t* row = along_z + y * width;
    for (std::int64_t z = 0; z < extent[0]; ++z, row += plane) {
      const std::uint8_t* const flags = surfaces.row(z, y);
      for (std::int64_t x = 0; x < width; ++x)
        row[x] = (flags[x] & bit) != 0 ? 0 : z == 0 ? nowhere : row[x - plane] + 1;
    }
    for (std::int64_t z = extent[0] - 1; z > 0; --z) {
      row -= plane;
      for (std::int64_t x = 0; x < width; ++x) row[x - plane] = std::min(row[x - plane], row[x] + 1);
    }
  });
}

/// The least of the parabolas height + (spacing (x - vertex))^2, which are added and asked for in ascending
/// order.
class Envelope {
 public:
  void restart(double spacing) {
    weight_ = spacing * spacing;
    hull_.clear();
    current_ = 0;
  }

  void add(std::int64_t position, double height) {
    const auto vertex = static_cast<double>(position);
    for (; hull_.size() >= 2; hull_.pop_back()) {
      const Parabola& first = hull_[hull_.size() - 2];
      const Parabola& middle = hull_.back();
      const double left = middle.vertex - first.vertex;
      const double right = vertex - middle.vertex;
      if ((height - middle.height) * left + weight_ * (left + right) * left * right >
          (middle.height - first.height) * right)
        break;
    }
    hull_.push_back({vertex, height});
  }

  [[nodiscard]] double at(std::int64_t position) {
    if (hull_.empty()) return unreached;
    const auto value = [&](std::size_t index) {
      const double steps = hull_[index].vertex - static_cast<double>(position);
      return hull_[index].height + weight_ * steps * steps;
    };
    while (current_ + 1 < hull_.size() && value(current_ + 1) <= value(current_)) ++current_;
    return value(current_);
  }

 private:
  struct Parabola {
    double vertex;
    double height;
  };

  double weight_ = 1;
  std::vector<Parabola> hull_;
  std::size_t current_ = 0;
};

/// One thread's work on planes of constant z.
class PlaneSearch {
 public:
  /// Appends the squared distance of each voxel of the plane whose flags have `bit`.
  void measure(const std::uint8_t* flags, std::int64_t pitch, int bit, const std::uint32_t* along_z,
               const Point& extent, const Spacing& spacing) {
    const std::int64_t height = extent[1];
    find_columns(flags, pitch, bit, extent);
    in_rows_.resize(columns_.size() * height);
    for (std::int64_t y = 0; y < height && !columns_.empty(); ++y, along_z += extent[2]) {
      envelope_.restart(spacing[2]);
      for (std::int64_t x = 0; x < extent[2]; ++x) {
        const double length = spacing[0] * along_z[x];
        if (along_z[x] < nowhere) envelope_.add(x, length * length);
      }
      for (std::size_t column = 0; column < columns_.size(); ++column)
        in_rows_[column * height + y] = envelope_.at(columns_[column]);
    }
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      envelope_.restart(spacing[1]);
      for (std::int64_t y = 0; y < height; ++y) {
        if (in_rows_[column * height + y] != unreached) envelope_.add(y, in_rows_[column * height + y]);
      }
      for (std::int64_t y = 0; y < height; ++y) {
        if ((flags[y * pitch + columns_[column]] & bit) != 0) squares.push_back(envelope_.at(y));
      }
    }
  }

  std::vector<double> squares;

 private:
  void find_columns(const std::uint8_t* flags, std::int64_t pitch, int bit, const Point& extent) {
    std::vector<std::uint8_t> any(extent[2]);
    for (std::int64_t y = 0; y < extent[1]; ++y)
      std::transform(any.begin(), any.end(), flags + y * pitch, any.begin(), std::bit_or{});
    columns_.clear();
    for (std::int64_t x = 0; x < extent[2]; ++x) {
      if ((any[x] & bit) != 0) columns_.push_back(x);
    }
  }

  Envelope envelope_;
  std::vector<std::int64_t> columns_;  ///< Those that hold a voxel to measure.
  std::vector<double> in_rows_;  ///< For each of them and each row, the square within the plane of z and x.
};

}  // namespace

std::array<std::vector<double>, 2> squared_distances(const Pair& pair, const Structure& structure,
                                                     const Spacing& spacing) {
  const Bounds& bounds = structure.bounds;
  const Point extent = bounds.extent();
  const int workers = workers_for(bounds);
  Flags surfaces = surfaces_of(members_of(pair, structure), bounds, pair.shape.size());
  const std::shared_ptr<void> memory = allocate_host(bounds.volume() * std::int64_t{sizeof(std::uint32_t)});
  auto* const along_z = static_cast<std::uint32_t*>(memory.get());
  std::array<std::vector<double>, 2> squares;
  for (const int side : {0, 1}) {
    scan_z(surfaces, 2 - side, bounds, along_z);
    std::vector<PlaneSearch> searches(workers);
    parallel_for(extent[0], workers, [&](std::int64_t z, int worker) {
      searches[worker].measure(surfaces.row(z, 0), surfaces.steps()[1], 1 + side,
                               along_z + z * extent[1] * extent[2], extent, spacing);
    });
    for (const PlaneSearch& search : searches)
      squares.at(side).insert(squares.at(side).end(), search.squares.begin(), search.squares.end());
  }
  return squares;
}

}  // namespace faltung::masks
