#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "faltung/masks.hpp"

namespace faltung {

/// Several labels that are scored as one.
struct Region {
  std::string name;
  std::vector<std::int64_t> labels;
};

/// Whose surfaces and percentiles the distances follow.
enum class Convention {
  /// A surface is the voxels of a mask with a face neighbour outside it or outside the array. `hd95` is the
  /// larger of the two directions' 95th percentiles, linearly interpolated.
  monai,
  /// The same surfaces, with `hd95` as the percentile of both directions together.
  medpy,
  /// A surface is the marching-cubes elements at the corners between voxels, each weighted by its area.
  deepmind
};

/// What counts as one object of a label or region. Components are connected across faces, edges and corners.
enum class Instances {
  none,
  /// Connected components, which match at an IoU over 0.5.
  components,
  /// Each value but 0, matched likewise. All are of one class, whose score is named 1.
  labels,
  /// Lesions, by the rules of BraTS 2023.
  brats
};

/// What differs between the tasks of BraTS. The defaults are those for glioma.
struct LesionRules {
  /// Steps across faces and edges by which the reference grows, to group its voxels and find their matches.
  int dilation = 3;
  double least_volume = 50;  ///< A lesion of the reference counts only if it is larger.
  double penalty = 374;      ///< The distance of a missed or false lesion.
};

struct CompareOptions {
  /// By default all that occur in either operand, except 0 and `ignore`. Where masks are compared, the
  /// reference's is the union of these. With channels, they are the channels to score, by default all but 0.
  std::optional<std::vector<std::int64_t>> labels = {};
  std::vector<Region> regions = {};
  /// Voxels where the reference has this label are left out of both operands.
  std::optional<std::int64_t> ignore = {};
  /// As for `CountOptions`. With it or `reference_threshold`, or if either operand is bool or packed, both
  /// are masks of the one label 1. So are an operand of 0 and 255, or 65535, and one of 0 and 1.
  std::optional<double> threshold = {};
  /// Between voxel centres, in the unit of the distances: one for each spatial axis, or one for all. By
  /// default 1.
  std::vector<double> spacing = {};
  bool distances = false;       ///< Whether to measure surface distances.
  double tolerance = 2;         ///< Of `nsd`.
  std::string device = "auto";  ///< As for `CountOptions`.
  /// Called on the caller's thread while distances or instances are found, with the share that is done, from
  /// 0 to 1. Returning false ends the call with `ErrorKind::cancelled`.
  std::function<bool(double done)> on_progress = {};
  Convention convention = Convention::monai;
  /// In place of `tolerance`, for the scores of these names. A name that no score can have is refused.
  std::map<std::string, double> tolerances = {};
  Instances instances = Instances::none;
  LesionRules lesions = {};                        ///< For `Instances::brats`.
  std::optional<double> reference_threshold = {};  ///< As for `CountOptions`.
  /// Each index along this many first axes is an item, which is scored by itself. At most three axes may be
  /// left for space, beside those of length 1 where no channels can hide.
  int batch_axes = 0;
  /// Along this axis, which may count from the end, channel c is the mask of label c. A lone channel is read
  /// like an array without channels.
  std::optional<int> channel_axis = {};
};

/// Each point of a surface has a distance to the nearest one of the other surface. Axes of length 1 and
/// ignored voxels make no surface. If one surface is empty, the distances are infinite and `nsd` is 0; if
/// both are, all four are NaN.
struct SurfaceDistances {
  double hd = 0;    ///< The largest.
  double hd95 = 0;  ///< The 95th percentile, as the convention takes it.
  double assd = 0;  ///< The mean over both surfaces together.
  double nsd = 0;   ///< The share of both surfaces within the tolerance.
};

/// Without any instance the ratios are NaN, but for `brats` the Dice is then 1 and the distance 0.
struct InstanceScores {
  std::int64_t instance_tp = 0;  ///< Matches.
  std::int64_t instance_fp = 0;  ///< False finds.
  std::int64_t instance_fn = 0;  ///< Misses.
  double f1 = 0;
  double pq = 0;             ///< Panoptic quality: the sum of the matches' IoU, over TP + FP / 2 + FN / 2.
  double instance_dice = 0;  ///< The sum of the matches' Dice, over TP + FP + FN.
  /// With distances: the mean `hd95` of the matches, which is infinite if no instance has one. For `brats` it
  /// follows `Convention::deepmind`, and each miss and false find enters it with the penalty.
  std::optional<double> instance_hd95 = {};
};

struct Score {
  std::string name;  ///< The label in decimal, or the region's name.
  std::vector<std::int64_t> labels;
  Counts counts;
  std::optional<SurfaceDistances> distances;
  std::optional<InstanceScores> instances = {};
  std::int64_t item = 0;                                 ///< Of the batch, in C order.
  ReferenceRule reference_rule = ReferenceRule::labels;  ///< The same for all scores of a call.
  Convention convention = Convention::monai;             ///< Of the distances.
};

/// Item by item, a score for each label, then for each region. The rules of `faltung/masks.hpp` apply to the
/// operands.
[[nodiscard]] std::vector<Score> compare(const MaskView& prediction, const MaskView& reference,
                                         const CompareOptions& options = {}, Stream stream = {});

}  // namespace faltung
