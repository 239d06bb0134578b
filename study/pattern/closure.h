// Two models of a circle's subgraph frequencies (Ugander, Backstrom and Kleinberg, 2013): ties at
// random, and a chain in which a common friend makes a tie likelier to form.
#pragma once

#include <span>

#include "infer/pattern/subgraphs.h"

namespace kith {

// The share of pairs that are tied, by the frequencies of the classes with that many nodes.
double DensityOf(const SubgraphFrequencies& frequencies, int nodes);

// Those of a random graph of this density.
SubgraphFrequencies Backbone(double density);

// Each tie ends at rate 1, and each untied pair is joined at rate nu + lambda * common neighbours.
// Returns the share of time that 3 or 4 nodes spend in each class, and 0 for the other classes.
SubgraphFrequencies ClosureLaw(int nodes, double nu, double lambda);

// The nu at which that law has this density, which must be between 0 and 1.
double NuForDensity(int nodes, double density, double lambda);

// The lambda from 0 to 100 that fits best, when each ego has the nu of its own density. Egos with
// no tie or with all say nothing, and with only those it is 0.
double FitLambda(int nodes, std::span<const SubgraphFrequencies> egos);

}  // namespace kith
