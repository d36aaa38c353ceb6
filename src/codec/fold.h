#pragma once

#include "codec/values.h"

namespace frusta::codec {

/// Turns residuals of depth, which have either sign, into numbers that are small where the residuals are.
void fold_depth(Values& residuals);
void unfold_depth(Values& numbers);

/// The same for residuals of whole color words: one number for red, green and blue, and one for alpha.
void fold_color(Values& residuals, Values& alpha);
/// Without `alpha`, the residuals' top bytes hold anything.
void unfold_color(Values& numbers, const Values* alpha);

}  // namespace frusta::codec
