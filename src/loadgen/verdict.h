#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "loadgen/samples.h"
#include "loadgen/settings.h"
#include "record/step.h"

namespace frusta::loadgen {

/// Judges one step from the shares of all its generators, in the order of their clients. Its times are those of the
/// samples, in core::system_time_s().
record::Step summarize(std::span<const Samples> shares, const Targets& targets);

/// The number of clients to try after `steps` in a search for the capacity, or nothing once that is known. It doubles
/// from 1 until a step falls short or has `ceiling` clients, and then bisects.
std::optional<std::uint32_t> next_client_count(std::span<const record::Step> steps, std::uint32_t ceiling);

/// Takes the steps in any order. The capacity is the largest one below the first that fell short.
record::LoadTest conclude(std::vector<record::Step> steps, const Targets& targets);

}  // namespace frusta::loadgen
