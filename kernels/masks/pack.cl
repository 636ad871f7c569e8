// Packs the prediction into bits, 16 voxels for each thread.
// Takes: UNIT.

#include "masks/parts/pair.cl"

KERNEL faltung_masks_pack(PAIR_PARAMETERS, Index voxels, GLOBAL uchar* packed, GLOBAL uint* faults) {
  DECLARE_PAIR(pair);
  const Index begin = ((Index)group_index() * THREADS + thread_index()) * 16;
  uint set = 0;
  uint faulty = 0;
  if (begin + 16 <= voxels) {
    UNROLLED_FOR (int i = 0; i < 16 / UNIT; ++i) {
      PREDICTION_Unit unit;
      PREDICTION_load(&unit, pair.prediction, begin / UNIT + i);
      const Bits bits = PREDICTION_bits(&unit, 0, prediction_threshold, rules);
      set |= bits.set << i * UNIT;
      faulty |= bits.faulty;
    }
    *(GLOBAL ushort*)(packed + begin / 8) = set;
  } else {
    for (int i = 0; begin + i < voxels; ++i) {
      const Voxel voxel = predicted_at(&pair, begin + i);
      set |= (uint)voxel.label << i;
      faulty |= voxel.is_faulty;
      packed[(begin + i) / 8] = set >> (i & 8);
    }
  }
  if (faulty) atomic_or(faults, faults_of(1, 0));
}
