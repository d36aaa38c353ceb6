#include <zstd.h>

#include <memory>
#include <new>

#include "codec/codec.h"

namespace frusta::codec {
namespace {

constexpr int zstd_level = 1;
constexpr std::size_t max_message_bytes = std::size_t{2} << 30;

bool uses_zstd(Codec codec) { return codec == Codec::zstd || codec == Codec::dense; }

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result)) throw core::Error("zstd: {}", ZSTD_getErrorName(result));
  return result;
}

/// Setting a context up costs more than coding a small message, so each thread keeps its own.
template <auto create, auto destroy>
auto* thread_context() {
  thread_local const std::unique_ptr<std::remove_pointer_t<decltype(create())>, decltype(destroy)> context(create(),
                                                                                                           destroy);
  if (!context) throw std::bad_alloc();
  return context.get();
}

void check_size(std::size_t message_bytes) {
  if (message_bytes > max_message_bytes) throw core::Error("a message of {} bytes exceeds 2 GiB", message_bytes);
}

}  // namespace

core::Bytes wrap(Codec codec, core::Bytes message) {
  if (!uses_zstd(codec)) return message;
  check_size(message.size());
  core::Bytes wrapped(ZSTD_compressBound(message.size()));
  wrapped.resize(checked(ZSTD_compressCCtx(thread_context<ZSTD_createCCtx, ZSTD_freeCCtx>(), wrapped.data(),
                                           wrapped.size(), message.data(), message.size(), zstd_level)));
  return wrapped;
}

core::Bytes unwrap(Codec codec, core::Bytes wrapped) {
  if (!uses_zstd(codec)) return wrapped;
  const auto size = ZSTD_getFrameContentSize(wrapped.data(), wrapped.size());
  if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN) {
    throw core::Error("a message lacks a zstd header that gives its size");
  }
  check_size(size);
  core::Bytes message(size);
  checked(ZSTD_decompressDCtx(thread_context<ZSTD_createDCtx, ZSTD_freeDCtx>(), message.data(), message.size(),
                              wrapped.data(), wrapped.size()));
  return message;
}

}  // namespace frusta::codec
