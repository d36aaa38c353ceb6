#pragma once

#include "client/client.h"
#include "loadgen/network.h"

namespace frusta::loadgen {

/// Like `dial`, but each socket's messages arrive as late as they would over `network`. The times of its changes are
/// those of now_s(); it outlives the sockets, and may gain changes meanwhile.
client::Dial shaped(client::Dial dial, net::Loop& loop, const Network& network);

}  // namespace frusta::loadgen
