// A strided box, in elements.
typedef struct {
  Index first, count, height, width, z_step, y_step, x_step;
} Walk;

FUNCTION Index place_in(Walk walk, Index index) {
  const Index row = index / walk.width;
  const Index plane = row / walk.height;
  return walk.first + plane * walk.z_step + (row - plane * walk.height) * walk.y_step +
         (index - row * walk.width) * walk.x_step;
}
