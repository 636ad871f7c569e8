// Two passes of an FFT in one launch, so that what lies between them stays in the last-level cache.
//
// The array is cut into slabs that both passes can transform by themselves. In each step, some groups take
// the first pass over a slab, and the next ones the second pass over the slab `lag` before it. Those wait
// until the slab's counter shows that its first pass is done, which needs a device that starts its groups in
// order.
// Takes: *_FIRST, *_SECOND, LINES_FIRST, LINES_SECOND.

#include "arith/complex.cl"
#include "arith/odd_roots.cl"
#include "dialect/counter.cl"
#include "dialect/streaming.cl"
#include "fft/parts/layout.cl"
#include "thread/butterfly.cl"
#include "fft/parts/pass_names.cl"

#define PASS _FIRST
#include "fft/parts/mixed_pass.cl"
#undef PASS
#define PASS _SECOND
#include "fft/parts/mixed_pass.cl"
#undef PASS

// Lines and groups are those of one slab. A pass without groups is left to another launch.
typedef struct {
  Divider step;  // The groups of both passes.
  uint count, lag;
  uint first_groups, first_lines, second_lines;
} Slabs;

FUNCTION LineRange range_in_slab(uint slab, uint slab_lines, uint first, Layout layout) {
  const LineRange range = {slab * slab_lines + first, min((slab + 1) * slab_lines, layout.lines)};
  return range;
}

// Each group adds one to its slab's counter, and the last leaves it at zero for the next launch.
CAPPED_KERNEL faltung_fft_fused(GLOBAL const Part* input, GLOBAL Part* middle, GLOBAL Part* output,
                                Slabs slabs, GLOBAL uint* counters, Layout first, Part first_sign,
                                Element first_scale, Factors first_roots, Factors first_turns, Layout second,
                                Part second_sign, Element second_scale, Factors second_roots,
                                Factors second_turns) {
  DECLARE_SHARED(Part, shared);
  uint slab = group_index();
  const uint group = take_digit(&slab, slabs.step);
  const bool is_first = group < slabs.first_groups;
  if (!is_first) slab -= slabs.lag;
  // PoCL miscompiles the counting if it stands inside the branches below.
  const bool counts = thread_index() == 0 && slabs.lag > 0 && slab < slabs.count;
  if (counts && !is_first) count_after_waiting(counters + slab, slabs.first_groups, slabs.step.divisor);
  synchronize_group_globally();
  if (slab < slabs.count && is_first) {
    const LineRange range = range_in_slab(slab, slabs.first_lines, group * LINES_FIRST, first);
    transform_lines_FIRST(input, middle, first, range, first_sign, first_scale, first_roots, first_turns, 0,
                          shared);
  } else if (slab < slabs.count) {
    const LineRange range =
        range_in_slab(slab, slabs.second_lines, (group - slabs.first_groups) * LINES_SECOND, second);
    transform_lines_SECOND(middle, output, second, range, second_sign, second_scale, second_roots,
                           second_turns, 0, shared);
  }
  synchronize_group_globally();
  if (counts && is_first) count_after_stores(counters + slab, slabs.step.divisor);
}
