// One multiplicative step down the total variation: y (1 + weight div(grad y / |grad y|)). It is damped, so
// that the result is a mean of y and its neighbours whatever the weight, in which y has at least half the
// say.
// Takes: REAL_TYPE.

typedef REAL_TYPE Real;

// One over the gradient's length. `ahead` has the distances to the next voxels, or 0 where there is none.
FUNCTION Real conductance(GLOBAL const Real* at, const Index* ahead, const Real* stiffness) {
  Real squares = (Real)1e-6f * *at * *at + (Real)1e-30f;
  ALWAYS_UNROLLED_FOR (int axis = 0; axis < 3; ++axis)
    squares += stiffness[axis] * (at[ahead[axis]] - *at) * (at[ahead[axis]] - *at);
  return rsqrt(squares);
}

KERNEL faltung_deconvolve_smooth(GLOBAL const Real* RESTRICT from, GLOBAL Real* RESTRICT to,
                                 const Index depth, const Index height, const Index width,
                                 const Real inverse_weight, const Real along_z, const Real along_y,
                                 const Real along_x) {
  const Index index = (Index)group_index() * THREADS + thread_index();
  if (index >= depth * height * width) return;
  const Index row = index / width;
  const Index z = row / height;
  const Index y = row - z * height;
  const Index x = index - row * width;
  const Real stiffness[3] = {along_z, along_y, along_x};
  const Index ahead[3] = {z + 1 < depth ? height * width : 0, y + 1 < height ? width : 0,
                          x + 1 < width ? 1 : 0};
  const Index back[3] = {z > 0 ? height * width : 0, y > 0 ? width : 0, x > 0 ? 1 : 0};
  GLOBAL const Real* const at = from + index;
  const Real own = conductance(at, ahead, stiffness);
  Real divergence = 0;
  Real damping = 0;
  ALWAYS_UNROLLED_FOR (int axis = 0; axis < 3; ++axis) {
    Index from_behind[3] = {ahead[0], ahead[1], ahead[2]};
    from_behind[axis] = back[axis];
    GLOBAL const Real* const behind = at - back[axis];
    const Real other = conductance(behind, from_behind, stiffness);
    divergence += stiffness[axis] * (own * (at[ahead[axis]] - *at) + other * (*behind - *at));
    damping += stiffness[axis] * (own + other);
  }
  to[index] = *at + *at * divergence / (inverse_weight + 2 * *at * damping);
}
