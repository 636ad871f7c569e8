// Moves a block's sum into the total, and leaves the rounding error behind to start the next block. The error
// of a long sum is then that of one block.
FUNCTION void carry_block(Real* total, Real* block) {
  const Real sum = *total + *block;
  const Real error = *block - (sum - *total);
  *block = isfinite(sum) ? error : (Real)0;
  *total = sum;
}
