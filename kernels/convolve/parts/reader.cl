// What a loaded sample counts as.

// As in src/ops/convolve/problem.hpp.
#define READS_SAMPLES 0
#define READS_VALUES 1
#define READS_WEIGHTS 2

typedef struct {
  int reading;
  bool met_nan;
} Reader;

FUNCTION Real read_as(Reader* reader, Real sample) {
  if (reader->reading == READS_SAMPLES) return sample;
  reader->met_nan |= sample != sample;
  return sample != sample ? (Real)0 : reader->reading == READS_WEIGHTS ? (Real)1 : sample;
}

FUNCTION RealQuad read_as(Reader* reader, RealQuad quad) {
  quad.x = read_as(reader, quad.x);
  quad.y = read_as(reader, quad.y);
  quad.z = read_as(reader, quad.z);
  quad.w = read_as(reader, quad.w);
  return quad;
}
