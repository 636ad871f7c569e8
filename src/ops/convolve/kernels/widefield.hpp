#pragma once

namespace faltung::kernels {

/// Refuses an aperture and an index that no objective has.
void require_objective(double na, double index);

}  // namespace faltung::kernels
