// The boxes in which surface distances are measured. src/masks/gpu/distances.cpp has the same structures.

typedef struct {
  Index z, y, x;
} Point;

// The steps, each of which is one launch for a list of boxes.
#define FIND_SURFACES 0
#define SCAN_Z 1
#define CHOOSE_Y 2
#define SEARCH_X 3

typedef struct {
  Point start, extent;
  Index first_voxel;  // In the scratch arrays.
  Index first_group[4];
  Index first_label, labels;
} Box;

// Which box a group works on.
FUNCTION uint box_number(GLOBAL const Box* boxes, uint count, int step) {
  uint low = 0;
  for (uint high = count; high - low > 1;) {
    const uint middle = (low + high) / 2;
    if (boxes[middle].first_group[step] <= group_index()) low = middle;
    else high = middle;
  }
  return low;
}

FUNCTION Index thread_in_box(GLOBAL const Box* box, int step) {
  return (group_index() - box->first_group[step]) * THREADS + thread_index();
}

FUNCTION Index volume_of(Point extent) { return extent.z * extent.y * extent.x; }

FUNCTION Point point_at(Index index, Point extent) {
  const Index row = index / extent.x;
  const Point point = {row / extent.y, row % extent.y, index - row * extent.x};
  return point;
}

// Of a label that is not in the ascending list, `count`.
FUNCTION uint place_of(long label, GLOBAL const long* labels, uint count) {
  uint low = 0;
  for (uint high = count; high - low > 1;) {
    const uint middle = (low + high) / 2;
    if (labels[middle] <= label) low = middle;
    else high = middle;
  }
  return labels[low] == label ? low : count;
}
