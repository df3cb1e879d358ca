// aes_encrypt and aes_decrypt. A message is the initialization vector, the ciphertext, then GCM's
// tag.

#include "graft/plugins/digests/aes.h"

#include <absl/strings/ascii.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <optional>

#include "graft/plugins/functions/row_arguments.h"

namespace graft::digests {
namespace {

using enum TypeId;
using functions::RowArguments;

uint8_t* bytes_of(std::string& text) { return reinterpret_cast<uint8_t*>(text.data()); }
const uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

enum class Direction : uint8_t { decrypt, encrypt };

class Cipher {
 public:
  // The key, mode and padding are arguments 2 to 4.
  Cipher(RowArguments in, std::string_view associated)
      : key_(in.text(1)), associated_(associated), mode_(absl::AsciiStrToUpper(in.text(2, "GCM"))) {
    if (key_.size() != 16 && key_.size() != 24 && key_.size() != 32) {
      throw Error("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH",
                  fmt::format("An AES key has 16, 24 or 32 bytes, not {}.", key_.size()));
    }
    const std::string padding = absl::AsciiStrToUpper(in.text(3, "DEFAULT"));
    const bool padded = mode_ == "ECB" || mode_ == "CBC";
    if ((!padded && mode_ != "GCM") ||
        (padding != "DEFAULT" && padding != (padded ? "PKCS" : "NONE"))) {
      throw Error("UNSUPPORTED_FEATURE.AES_MODE",
                  fmt::format("AES has no mode {} with the padding {}.", mode_, padding));
    }
    if (padded && !associated.empty())
      throw Error("UNSUPPORTED_FEATURE.AES_MODE_AAD", "Only the mode GCM takes associated data.");
  }

  size_t vector_size() const { return mode_ == "ECB" ? 0 : mode_ == "GCM" ? 12 : 16; }
  size_t tag_size() const { return mode_ == "GCM" ? 16 : 0; }

  // Encrypting writes the tag, and decrypting checks it.
  std::optional<std::string> run(Direction direction, std::string_view vector,
                                 std::string_view input, std::string& tag) const {
    const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> owner(EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* context = owner.get();
    const EVP_CIPHER* cipher = EVP_get_cipherbyname(
        fmt::format("aes-{}-{}", 8 * key_.size(), absl::AsciiStrToLower(mode_)).c_str());
    const auto pass_tag = [&](Direction when, int request) {
      return tag.empty() || direction != when ||
             EVP_CIPHER_CTX_ctrl(context, request, static_cast<int>(tag.size()), tag.data()) == 1;
    };
    std::string output(input.size() + EVP_MAX_BLOCK_LENGTH, '\0');
    int size = 0;
    int last = 0;
    const auto update = [&](uint8_t* into, std::string_view bytes) {
      return EVP_CipherUpdate(context, into, &size, bytes_of(bytes),
                              static_cast<int>(bytes.size())) == 1;
    };
    const bool done = context &&
                      EVP_CipherInit(context, cipher, bytes_of(key_), bytes_of(vector),
                                     static_cast<int>(direction)) == 1 &&
                      (associated_.empty() || update(nullptr, associated_)) &&
                      update(bytes_of(output), input) &&
                      pass_tag(Direction::decrypt, EVP_CTRL_AEAD_SET_TAG) &&
                      EVP_CipherFinal_ex(context, bytes_of(output) + size, &last) == 1 &&
                      pass_tag(Direction::encrypt, EVP_CTRL_AEAD_GET_TAG);
    return done ? std::optional(output.substr(0, size + last)) : std::nullopt;
  }

 private:
  std::string_view key_;
  std::string_view associated_;
  std::string mode_;
};

void encrypt(ColumnBuilder& out, RowArguments in) {
  const Cipher cipher(in, in.text(5));
  std::string vector(in.text(4));
  if (vector.empty()) {
    vector.resize(cipher.vector_size());
    if (RAND_bytes(bytes_of(vector), static_cast<int>(vector.size())) != 1)
      throw internal_error("OpenSSL has no random bytes.");
  } else if (cipher.vector_size() == 0) {
    throw Error("UNSUPPORTED_FEATURE.AES_MODE_IV", "The mode ECB takes no initialization vector.");
  } else if (vector.size() != cipher.vector_size()) {
    throw Error("INVALID_PARAMETER_VALUE.AES_IV_LENGTH",
                fmt::format("The initialization vector needs {} bytes, not {}.",
                            cipher.vector_size(), vector.size()));
  }
  std::string tag(cipher.tag_size(), '\0');
  const auto encrypted = cipher.run(Direction::encrypt, vector, in.text(0), tag);
  if (!encrypted)
    throw Error("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR", "OpenSSL cannot encrypt the value.");
  out.append_string(vector + *encrypted + tag);
}

void decrypt(ColumnBuilder& out, RowArguments in) {
  const Cipher cipher(in, in.text(4));
  const std::string_view message = in.text(0);
  const size_t start = cipher.vector_size();
  if (message.size() >= start + cipher.tag_size()) {
    const size_t end = message.size() - cipher.tag_size();
    std::string tag(message.substr(end));
    if (const auto plain = cipher.run(Direction::decrypt, message.substr(0, start),
                                      message.substr(start, end - start), tag)) {
      return out.append_string(*plain);
    }
  }
  throw Error("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR",
              "The value is damaged, or was encrypted with another key, mode or associated data.");
}

// Every mode but ECB may draw a random vector, and then the call must be neither folded nor copied.
Signature resolve_encrypt(const Arguments& arguments) {
  auto parameters = arguments.as({binary, binary, string, string, binary, binary}, 4);
  const Value* mode =
      arguments.size() > 2 && arguments.type(2).is(string) ? constant_value(arguments[2]) : nullptr;
  return {.parameters = std::move(parameters),
          .result = binary,
          .deterministic = mode && absl::AsciiStrToUpper(mode->bytes()) == "ECB"};
}

}  // namespace

void define_aes(Module& module) {
  const Resolve resolve_decrypt = fixed_signature(
      {.parameters = {binary, binary, string, string, binary}, .result = binary}, 3);
  define_function(module, {"aes_encrypt"}, resolve_encrypt, functions::by_row<encrypt>);
  define_function(module, {"aes_decrypt"}, resolve_decrypt, functions::by_row<decrypt>);
  define_try_function(module, {"try_aes_decrypt"}, resolve_decrypt, functions::by_row<decrypt>);
}

}  // namespace graft::digests
