#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "faltung/widefield.hpp"
#include "ops/deconvolve/psf.hpp"
#include "ops/deconvolve/psf_volume.hpp"
#include "support/assertions.hpp"

namespace faltung::test {
namespace {

using namespace deconvolution;
using Spacing = std::vector<double>;

Psf prepared(const PsfVolume& psf, const Spacing& image = {}, const Spacing& own = {}) {
  return prepare_psf(ConstView(psf.values.data(), Shape(psf.extents.begin(), psf.extents.end())), image, own);
}

PsfVolume sampled(const Triple& extents, const Point& centre,
                  const std::function<double(const Point&)>& light) {
  PsfVolume psf{extents};
  for (std::int64_t at = 0; at < psf.size(); ++at) {
    Point offset{};
    for (const Axis axis : {z_axis, y_axis, x_axis})
      offset[axis] = static_cast<double>(psf.place_of(at)[axis]) - centre[axis];
    psf.values[at] = light(offset);
  }
  return psf;
}

/// A Gaussian, integrated over each voxel.
PsfVolume bell(const Triple& extents, const Point& centre, const Point& sigma) {
  return sampled(extents, centre, [&](const Point& offset) {
    double light = 1;
    for (const Axis axis : {z_axis, y_axis, x_axis}) {
      const double width = sigma[axis] * std::numbers::sqrt2;
      light *= (std::erfc((std::abs(offset[axis]) - 0.5) / width) -
                std::erfc((std::abs(offset[axis]) + 0.5) / width)) /
               2;
    }
    return light;
  });
}

PsfVolume cone(const Triple& extents) {
  const Array taps =
      kernels::widefield({1.4, 520, 1.515, {250, 100, 100}, {extents[0], extents[1], extents[2]}}).taps(3);
  return {extents, {taps.data<double>(), taps.data<double>() + taps.size()}};
}

PsfVolume photographed(PsfVolume psf, double photons, double offset, double read_noise) {
  std::mt19937 random(1);
  const double gain = photons / std::ranges::max(psf.values);
  for (double& value : psf.values) {
    const double deviation = std::sqrt(gain * value + read_noise * read_noise);
    value = std::round(gain * value + offset + deviation * std::normal_distribution()(random));
  }
  return psf;
}

/// The share of the light that is misplaced, where both are centred and `truth` is odd.
double misplaced(const Psf& psf, const PsfVolume& truth) {
  const double sum = std::accumulate(truth.values.begin(), truth.values.end(), 0.0);
  const PsfVolume found{psf.extents, psf.taps};
  double shared = 0;
  for (std::int64_t at = 0; at < found.size(); ++at) {
    EXPECT_GE(found.values[at], 0);
    Triple place = found.place_of(at);
    for (const Axis axis : {z_axis, y_axis, x_axis})
      place[axis] += truth.extents[axis] / 2 - found.extents[axis] / 2;
    truth.for_box(place, {place[0] + 1, place[1] + 1, place[2] + 1}, [&](std::int64_t other) {
      shared += std::min(found.values[at], truth.values[other] / sum);
    });
  }
  EXPECT_NEAR(std::accumulate(psf.taps.begin(), psf.taps.end(), 0.0), 1, 1e-11);
  return 1 - shared;
}

bool says(const Psf& psf, std::string_view words) {
  return std::ranges::any_of(psf.notes,
                             [&](const std::string& note) { return note.find(words) != std::string::npos; });
}

TEST(Psf, CleanOnesKeepTheirTails) {
  const auto skewed = [](const Point& p) { return 1 / (4 + p[1] * p[1] + p[2] * p[2] + p[1] * p[2]); };
  const auto streak = [](const Point& p) { return p[1] == p[2] ? 1.0 : 0.0; };
  const auto point = [](const Point& p) { return p == Point{} ? 1.0 : 0.0; };
  for (const PsfVolume& psf :
       {cone({31, 63, 63}), cone({31, 15, 15}), cone({1, 41, 41}), bell({9, 9, 9}, {4, 4, 4}, {4, 4, 4}),
        bell({9, 15, 15}, {4, 7, 7}, {1, 0.3, 0.3}), sampled({1, 41, 41}, {0, 20, 20}, skewed),
        sampled({1, 15, 15}, {0, 7, 7}, streak), sampled({1, 15, 15}, {0, 7, 7}, point)}) {
    const Psf found = prepared(psf);
    EXPECT_EQ(found.extents, psf.extents);
    EXPECT_LT(misplaced(found, psf), 1e-11);
    EXPECT_FALSE(says(found, "Removed") || says(found, "Centred"));
  }
}

TEST(Psf, BeadsLoseTheirBackgroundAndKeepTheirCone) {
  for (const PsfVolume& truth : {cone({31, 63, 63}), cone({15, 23, 23})}) {
    for (const double offset : {100.0, 0.0}) {
      for (const auto& [photons, limit] : {std::pair{2000.0, 0.15}, {50000.0, 0.06}}) {
        const Psf found = prepared(photographed(truth, photons, offset, 2));
        EXPECT_TRUE(says(found, "Removed a background"));
        EXPECT_LT(misplaced(found, truth), limit) << photons << " over " << offset;
      }
    }
  }
}

TEST(Psf, AnOffsetWithoutNoiseGoes) {
  const PsfVolume truth = bell({1, 21, 21}, {0, 10, 10}, {1, 1.5, 1.5});
  PsfVolume raised = truth;
  for (double& value : raised.values) value += 0.1;
  EXPECT_LT(misplaced(prepared(raised), truth), 1e-6);
}

TEST(Psf, SmallCropsLoseTheirOffset) {
  for (const PsfVolume& truth :
       {bell({1, 1, 13}, {0, 0, 6}, {1, 1, 1.2}), bell({1, 7, 7}, {0, 3, 3}, {1, 1, 1}),
        bell({1, 11, 11}, {0, 5, 5}, {1, 1.5, 1.5}), bell({5, 7, 7}, {2, 3, 3}, {1, 1, 1}),
        bell({9, 15, 15}, {4, 7, 7}, {0.4, 0.4, 0.4})})
    EXPECT_LT(misplaced(prepared(photographed(truth, 5000, 500, 3)), truth), 0.04) << truth.size();
}

TEST(Psf, AHotPixelIsNotThePeak) {
  PsfVolume bead = photographed(bell({16, 32, 40}, {5, 24, 9}, {1.5, 2, 2}), 3000, 100, 2);
  for (std::int64_t z = 0; z < 16; ++z) bead.values[bead.index_of({z, 4, 30})] = 65535;
  const Psf found = prepared(bead);
  EXPECT_TRUE(says(found, "16 hot pixels") && says(found, "(5.0, 24.0, 9.0)"));
  EXPECT_LT(misplaced(found, bell({21, 21, 21}, {10, 10, 10}, {1.5, 2, 2})), 0.04);
}

TEST(Psf, AnEvenOneHasTheCentreThatConvolveGivesIt) {
  const Psf found = prepared({{1, 1, 4}, {1, 3, 3, 1}});
  EXPECT_EQ(found.taps, (std::vector{0.125, 0.375, 0.375, 0.125, 0.0}));
  EXPECT_TRUE(says(found, "between voxels"));
}

TEST(Psf, ResamplingKeepsTheShape) {
  // The sides are even, so the peak also moves by half a voxel.
  const PsfVolume given = bell({24, 24, 24}, {11.5, 11.5, 11.5}, {2, 2, 2});
  for (const Spacing& image : {Spacing{2, 3, 1.3}, {0.5, 0.37, 0.9}, {5, 0.6, 1.05}}) {
    const Psf found = prepared(given, image, {1, 1, 1});
    EXPECT_TRUE(says(found, "Resampled"));
    EXPECT_LT(misplaced(found, bell({49, 65, 33}, {24, 32, 16}, {2 / image[0], 2 / image[1], 2 / image[2]})),
              0.003);
  }
  EXPECT_EQ(prepared(given, {1.01, 1, 0.99}, {1, 1, 1}).taps, prepared(given).taps);
}

TEST(Psf, WhatIsNoneIsRefused) {
  const auto refused = [](const std::vector<double>& line, std::string_view cause, double step = 1) {
    return fails_with(ErrorKind::invalid_argument, cause, [&] {
      std::ignore = prepared({{1, 1, std::ssize(line)}, line}, {1, 1, 1}, {1, 1, step});
    });
  };
  EXPECT_TRUE(refused({}, "empty"));
  EXPECT_TRUE(refused({0, 0, 0}, "all zero"));
  EXPECT_TRUE(refused({1, NAN, 1}, "NaN"));
  EXPECT_TRUE(refused({1, INFINITY, 1}, "infinity"));
  EXPECT_TRUE(refused({-1, -2, -1}, "mostly negative"));
  EXPECT_TRUE(refused({-1, 2, -1}, "mostly negative"));
  EXPECT_TRUE(refused({1, 2, 1}, "one unit", 1000));
  EXPECT_TRUE(says(prepared({{1, 1, 3}, {-1e306, 1e308, 1e308}}), "negative values to zero"));
}

}  // namespace
}  // namespace faltung::test
