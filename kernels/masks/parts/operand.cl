// How the voxels of one operand are read, included once for each OPERAND. Its name is the functions' prefix.
// Takes: HAS_IGNORED, IS_BINARY, IS_ZERO_OR_ONE, SPARES_BACKGROUND, UNIT, *_REAL_TYPE, *_TYPE.

typedef OF_OPERAND(_TYPE) OF_OPERAND(_Stored);
typedef OF_OPERAND(_REAL_TYPE) OF_OPERAND(_Real);

FUNCTION Voxel OF_OPERAND(_voxel)(OF_OPERAND(_Stored) stored, OF_OPERAND(_Real) threshold, Rules rules) {
  Voxel voxel;
  bool is_whole = true;
  bool is_kept;
  voxel.is_faulty = false;
  if (IS_FLOATING) {
    const OF_OPERAND(_Real) value =
        OF_OPERAND(_IS_HALF) ? half_bits_to_float((ushort)stored) : (OF_OPERAND(_Real))stored;
    const OF_OPERAND(_Real) whole = rint(value);
    is_whole = fabs(value - whole) <= (OF_OPERAND(_Real))0.001f && fabs(whole) < (OF_OPERAND(_Real))0x1p63f;
    is_kept = value >= threshold;
    voxel.label = is_whole ? (long)whole : 0;
    voxel.is_faulty = IS_THRESHOLDED ? value != value : !is_whole;
  } else {
    voxel.label = OF_OPERAND(_IS_BOOL) ? stored != 0 : (long)stored;
    is_kept = voxel.label >= (IS_REFERENCE ? rules.reference_least : rules.prediction_least) ||
              (!OF_OPERAND(_IS_SIGNED) && voxel.label < 0);
  }
  voxel.is_ignored = HAS_IGNORED && IS_REFERENCE && is_whole && voxel.label == rules.ignored;
  if (IS_ZERO_OR_ONE && IS_REFERENCE && (ulong)voxel.label > 1 && !voxel.is_ignored) voxel.is_faulty = true;
  if (SPARES_BACKGROUND && IS_REFERENCE && is_whole && voxel.label == 0) is_kept = false;
  if (IS_BINARY) voxel.label = IS_THRESHOLDED ? is_kept : voxel.label != 0;
  return voxel;
}

FUNCTION Voxel OF_OPERAND(_at)(GLOBAL const uchar* start, Index index, OF_OPERAND(_Real) threshold,
                               Rules rules) {
  GLOBAL const OF_OPERAND(_Stored)* const values = (GLOBAL const OF_OPERAND(_Stored)*)start;
  const OF_OPERAND(_Stored) stored =
      IS_PACKED ? (OF_OPERAND(_Stored))(start[index >> 3] >> (index & 7) & 1) : values[index];
  return OF_OPERAND(_voxel)(stored, threshold, rules);
}

// UNIT voxels, as the fewest loads bring them.
typedef union {
  Words quads[CEIL_DIV(UNIT_BYTES, 16)];
  PAIR_OF(uint) pair;
  uint words[CEIL_DIV(UNIT_BYTES, 4)];
  OF_OPERAND(_Stored) values[CEIL_DIV(UNIT_BYTES, sizeof(OF_OPERAND(_Stored)))];
} OF_OPERAND(_Unit);

FUNCTION void OF_OPERAND(_load)(OF_OPERAND(_Unit) * unit, GLOBAL const uchar* start, Index number) {
  GLOBAL const uchar* const place = start + (UNIT_BITS < 8 ? number * UNIT_BITS >> 3 : number * UNIT_BYTES);
  if (UNIT_BYTES >= 16) {
    UNROLLED_FOR (int i = 0; i < CEIL_DIV(UNIT_BYTES, 16); ++i)
      unit->quads[i] = ((GLOBAL const Words*)place)[i];
  } else if (UNIT_BYTES == 8) {
    unit->pair = *(GLOBAL const PAIR_OF(uint)*)place;
  } else {
    unit->words[0] = UNIT_BYTES == 4   ? *(GLOBAL const uint*)place
                     : UNIT_BYTES == 2 ? *(GLOBAL const ushort*)place
                                       : *place;
    if (UNIT_BITS < 8)
      unit->words[0] = unit->words[0] >> (number * UNIT_BITS & 7) & ((1U << UNIT_BITS % 32) - 1);
  }
}

// The truth of up to 32 voxels of a unit, from its voxel 32 `word`.
FUNCTION Bits OF_OPERAND(_bits)(const OF_OPERAND(_Unit) * unit, int word, OF_OPERAND(_Real) threshold,
                                Rules rules) {
  Bits bits = {0, 0, 0};
  if (IS_PACKED) {
    bits.set = unit->words[word];
  } else if (sizeof(unit->values[0]) == 1 && UNIT >= 4 && !IS_THRESHOLDED && !(IS_REFERENCE && HAS_IGNORED)) {
    UNROLLED_FOR (int i = 0; i < CEIL_DIV(UNIT_BYTES, 4); ++i) {
      bits.set |= non_zero_bytes(unit->words[i]) << 4 * i % 32;
      if (IS_ZERO_OR_ONE && IS_REFERENCE) bits.faulty |= (unit->words[i] & 0xfefefefeU) != 0;
    }
  } else {
    UNROLLED_FOR (int i = 0; i < LESSER(UNIT, UNIT_BYTES); ++i) {
      const Voxel voxel = OF_OPERAND(_voxel)(unit->values[i], threshold, rules);
      bits.set |= (uint)voxel.label << i;
      bits.ignored |= (uint)voxel.is_ignored << i;
      bits.faulty |= voxel.is_faulty;
    }
  }
  return bits;
}

// Bit i says that voxel i of the unit is stored otherwise than the one before it.
FUNCTION uint OF_OPERAND(_changes)(const OF_OPERAND(_Unit) * unit) {
  uint changes = 0;
  UNROLLED_FOR (int i = 1; i < LESSER(UNIT, UNIT_BYTES); ++i)
    changes |= (uint)(unit->values[i] != unit->values[i - 1]) << i;
  return changes;
}

#undef OPERAND
#undef IS_REFERENCE
