#include "core/arithmetic.hpp"
#include "ops/masks/given_memory.hpp"
#include "ops/masks/prediction_rule.hpp"
#include "ops/masks/request.hpp"

namespace faltung {
namespace {

double ratio(std::int64_t part, std::int64_t rest) {
  if (part + rest == 0) return std::numeric_limits<double>::quiet_NaN();
  return static_cast<double>(part) / static_cast<double>(part + rest);
}

}  // namespace

double Counts::dice() const { return ratio(2 * tp, fp + fn); }
double Counts::iou() const { return ratio(tp, fp + fn); }
double Counts::precision() const { return ratio(tp, fp); }
double Counts::recall() const { return ratio(tp, fn); }
double Counts::specificity() const { return ratio(tn, fp); }

void masks::pack_into(const ConstView& mask, const Address& bits, const PackOptions& options, Stream stream) {
  const Stage stage(mask, "auto", stream);
  const MaskView operand(mask);
  with_engine({operand, operand, true, options.threshold, {}, stage.home().info.id}, stream,
              [&](Engine& engine, std::span<const int>) { engine.pack(bits); });
}

Array pack_mask(const ConstView& mask, const PackOptions& options, Stream stream) {
  Array bits = Stage(mask, "auto", stream).make_array(ElementType::uint8, {ceil_div(mask.size(), 8)});
  masks::pack_into(mask, bits.address(), options, stream);
  return bits;
}

std::vector<Counts> count_masks(const MaskView& prediction, const MaskView& reference,
                                const CountOptions& options, Stream stream) {
  const std::int64_t items = masks::items_in(prediction.shape(), options.batch_axes);
  const masks::Cut cut{options.reference_threshold, options.labels};
  masks::require_cut(cut, reference);
  std::vector<Counts> counts;
  masks::with_engine({prediction, reference, true, options.threshold, options.ignore, options.device,
                      options.batch_axes == 0},
                     stream, [&](masks::Engine& engine, std::span<const int>) {
                       counts = masks::count_as_masks(engine.site(), cut, items).counts;
                     });
  counts.resize(items);
  return counts;
}

}  // namespace faltung
