// The part of a tile that lies inside the image.

typedef struct {
  int top, left;
  uint height, width;
} Rectangle;

FUNCTION bool contains(Rectangle area, int row, int column) {
  return (uint)(row - area.top) < area.height && (uint)(column - area.left) < area.width;
}

FUNCTION int clamp_to(Index value, int limit) { return (int)LESSER(GREATER(value, 0), limit); }
