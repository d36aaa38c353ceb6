#pragma once

#include "protocol/messages.h"

// The messages that travel as JSON.
namespace frusta::protocol {

Encoded write(const Hello& hello);
Encoded write(const Resize& resize);
Encoded write(const KeyFrameRequest& request);
Encoded write(const Welcome& welcome);
Encoded write(const UploadProgress& progress);
Encoded write(const UploadResult& result);
Encoded write(const Failure& failure);

ClientMessage read_client_text(std::string_view message);
ServerMessage read_server_text(std::string_view message);

}  // namespace frusta::protocol
