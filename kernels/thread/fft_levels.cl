// Radix-2 levels on the VALUES elements that one thread holds.
//
// A point's position in the tile is y << X_BITS | x. The thread holds the positions that differ from `base`
// in the REGISTER_BITS bits from `low` up. Each level transforms one bit of the position. Forward levels run
// from an axis's top bit down and leave the axis in bit-reversed order; inverse levels run back up. Either
// way a twiddle depends only on the bits already done: those held in registers select it at compile time, and
// where there are no others it is a constant. src/transform/float/group_fft.cpp lays out the others' table.
// Takes: REGISTER_BITS, ROOTS_PITCH, TRANSFORM_X, TRANSFORM_Y, X_BITS, Y_BITS.

#include "thread/butterfly.cl"

#define Roots GLOBAL const Element* FIXED

// Where the twiddles of segments and twists start in the table of roots.
#define FIRST_TWIDDLE ((GREATER(TRANSFORM_Y ? Y_BITS : 0, TRANSFORM_X ? X_BITS : 0) + 1) * ROOTS_PITCH)

FUNCTION void forward_level(Element* values, int low, int bit, uint base, Roots roots) {
  const int axis_top = bit >= X_BITS ? TILE_BITS : X_BITS;
  const int held_top = LESSER(axis_top, low + REGISTER_BITS);
  const int done_held = held_top - bit - 1;
  const int done_elsewhere = axis_top - held_top;
  const bool is_twisted = FOLDS_TWIST && axis_top == TOP_BIT;
  Roots own = roots + (is_twisted ? FIRST_TWIDDLE : 0) + (1 + done_elsewhere) * ROOTS_PITCH +
              low_bits(base >> held_top, done_elsewhere);
  const int span = 1 << (bit - low);
  UNROLLED_FOR (int pair = 0; pair < VALUES / 2; ++pair) {
    Element* const a = values + pair + (pair & -span);
    const int held = low_bits(pair >> (bit - low), done_held);
    if (done_elsewhere == 0 && !is_twisted) {
      constant_butterfly(a, a + span, held);
    } else {
      const Element root = own[((1 << done_held) + (held & ~1)) << done_elsewhere];
      butterfly(a, a + span, (held & 1) ? quarter_turn(root) : root);
    }
  }
}

FUNCTION void inverse_level(Element* values, int low, int bit, uint base, Roots roots) {
  const int axis_bottom = bit >= X_BITS ? X_BITS : 0;
  const int held_bottom = GREATER(axis_bottom, low);
  const int done_held = bit - held_bottom;
  const int done_elsewhere = held_bottom - axis_bottom;
  Roots own = roots + low_bits(base >> axis_bottom, done_elsewhere);
  const int span = 1 << (bit - low);
  const int quarter = (1 << done_held) / 2;
  UNROLLED_FOR (int pair = 0; pair < VALUES / 2; ++pair) {
    Element* const a = values + pair + (pair & -span);
    const int held = low_bits(pair >> (held_bottom - low), done_held);
    const bool turned = held & quarter;
    const int rest = held & ~quarter;
    if (done_elsewhere == 0 && rest == 0) {
      sum_and_difference(*a, turned ? quarter_turn(a[span]) : a[span], turned ? a + span : a,
                         turned ? a : a + span);
    } else {
      const Element root = done_elsewhere == 0 ? twiddle(rest << (4 - done_held))
                                               : own[((1 << done_held) + rest) << done_elsewhere];
      butterfly(a, a + span, conjugate(turned ? quarter_turn(root) : root));
    }
  }
}
