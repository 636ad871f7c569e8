// The spectrum of a real signal has X[-k] = conj X[k]. Half a spectrum holds both of such a pair only where
// its last frequency is 0 or n / 2. This overwrites each of those pairs with the nearest that keeps the rule.
// Takes: REAL_TYPE.

typedef REAL_TYPE Real;

// An item of the batch has height x width lines of `pitch` complex values.
typedef struct {
  Index count, height, width, pitch, per_line;
} Planes;

KERNEL faltung_fft_symmetrize(GLOBAL Real* spectrum, const Planes planes) {
  const Index item = (Index)group_index() * THREADS + thread_index();
  if (item >= planes.count) return;
  const Index line = item / planes.per_line;
  const Index x = line % planes.width;
  const Index y = line / planes.width % planes.height;
  const Index mirror =
      line + ((planes.height - y) % planes.height - y) * planes.width + (planes.width - x) % planes.width - x;
  if (mirror < line) return;
  const Index column = item % planes.per_line * (planes.pitch - 1);
  GLOBAL Real* const own = spectrum + 2 * (line * planes.pitch + column);
  GLOBAL Real* const other = spectrum + 2 * (mirror * planes.pitch + column);
  const Real real = own[0] / 2 + other[0] / 2;
  const Real imaginary = mirror == line ? 0 : own[1] / 2 - other[1] / 2;
  own[0] = real;
  other[0] = real;
  other[1] = -imaginary;
  own[1] = imaginary;
}
