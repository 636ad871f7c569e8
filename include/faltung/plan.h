#ifndef FALTUNG_PLAN_H
#define FALTUNG_PLAN_H

#include <stdint.h>

#include "faltung/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Whether the planner predicts the candidates' times, or times them and stores the winner as wisdom.
typedef int faltung_effort;
enum { FALTUNG_EFFORT_ESTIMATE, FALTUNG_EFFORT_MEASURE };

/// What any plan says of itself. It belongs to the plan, lasts as long as that, and may grow at its end.
typedef struct faltung_plan_info {
  const char* method;
  const char* device;
  const char* summary;  ///< One line: the method, its parameters and the device.
  const char* explain;  ///< The problem, the candidates with their times, and the choice, for people to read.
  /// The working memory that the plan held on its device when it was last asked, without copies of host
  /// arrays.
  int64_t scratch_bytes;
  const int64_t* output_shape;
  int output_rank;
  faltung_element_type output_type;
} faltung_plan_info;

#ifdef __cplusplus
}
#endif

#endif
