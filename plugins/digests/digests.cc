// md5, the SHA family and crc32.

#include <openssl/evp.h>
#include <zlib.h>

#include <array>

#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/digests/aes.h"

namespace graft::digests {
namespace {

using enum TypeId;

class Digest {
 public:
  // Fetching the algorithm once saves OpenSSL a look-up for each row.
  explicit Digest(const char* name)
      : algorithm_(EVP_MD_fetch(nullptr, name, nullptr), EVP_MD_free) {
    if (!algorithm_)
      throw Error("UNSUPPORTED_FEATURE", fmt::format("OpenSSL does not provide {} here.", name));
  }

  Status operator()(StringRef& out, Arena& arena, std::string_view bytes) const {
    std::array<uint8_t, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    thread_local const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                                  EVP_MD_CTX_free);
    if (!context || EVP_DigestInit_ex2(context.get(), algorithm_.get(), nullptr) != 1 ||
        EVP_DigestUpdate(context.get(), bytes.data(), bytes.size()) != 1 ||
        EVP_DigestFinal_ex(context.get(), digest.data(), &size) != 1) {
      throw std::bad_alloc();
    }
    char* const text = arena.allocate(size_t{2} * size);
    char* end = text;
    for (const uint8_t byte : std::span(digest).first(size)) {
      for (const int half : {byte >> 4, byte & 15}) *end++ = "0123456789abcdef"[half];
    }
    out = StringRef({text, end});
    return Status::ok;
  }

 private:
  std::shared_ptr<EVP_MD> algorithm_;
};

struct Sha2 {
  static constexpr bool gives_null = true;
  Status operator()(StringRef& out, Arena& arena, std::string_view bytes, int32_t bits) const {
    for (const auto& [size, digest] : digests) {
      if (size == (bits == 0 ? 256 : bits)) return digest(out, arena, bytes);
    }
    return Status::null;
  }

  std::vector<std::pair<int32_t, Digest>> digests{{224, Digest("SHA224")},
                                                  {256, Digest("SHA256")},
                                                  {384, Digest("SHA384")},
                                                  {512, Digest("SHA512")}};
};

struct Crc32 {
  Status operator()(int64_t& out, std::string_view bytes) const {
    out = static_cast<int64_t>(
        crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
    return Status::ok;
  }
};

void define_digest(Module& module, Names names, const char* algorithm) {
  define_function(
      module, names, fixed_signature({.parameters = {binary}, .result = string, .can_fail = false}),
      [algorithm](const Binding& binding) { return make_kernel(binding, Digest(algorithm)); });
}

void define_digests(Module& module) {
  define_digest(module, {"md5"}, "MD5");
  define_digest(module, {"sha", "sha1"}, "SHA1");
  define_function<Sha2>(module, {"sha2"}, {binary, integer}, string);
  define_function<Crc32>(module, {"crc32"}, {binary}, bigint);
}

}  // namespace
}  // namespace graft::digests

GRAFT_PLUGIN(module) {
  graft::digests::define_digests(module);
  graft::digests::define_aes(module);
}
