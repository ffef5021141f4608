#include "services/planner/dialects/request_encoder.h"

#include <absl/strings/str_cat.h>
#include <openssl/evp.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/planner/dialects/dialect.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kDigestLength = 64;

// Random, so that no text can pass for a picture.
const std::string& MarkPrefix() {
  static const std::string kPrefix = RandomHex(16);
  return kPrefix;
}

std::shared_ptr<const Piece> TextPiece(absl::string_view text) {
  return std::make_shared<const Piece>(Piece{std::string(text)});
}

std::string Base64(absl::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  // Its final NUL lands on the string's own.
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

}  // namespace

std::string PictureMark(const v1::Frame& picture) {
  return MarkPrefix() + picture.image().sha256();
}

absl::StatusOr<Pieces> RequestEncoder::Expand(const Question& question, absl::string_view json) {
  Pieces pieces;
  for (size_t at = 0; (at = json.find(MarkPrefix())) != absl::string_view::npos;) {
    pieces.push_back(TextPiece(json.substr(0, at)));
    v1::BlobRef ref;
    ref.set_sha256(std::string(json.substr(at + MarkPrefix().size(), kDigestLength)));
    json.remove_prefix(at + MarkPrefix().size() + ref.sha256().size());
    std::shared_ptr<const Piece> picture = pictures_[ref.sha256()].lock();
    if (picture == nullptr) {
      ASSIGN_OR_RETURN(const std::string bytes, question.read_blob(ref));
      picture = std::make_shared<const Piece>(Piece{Base64(bytes), ref.sha256()});
      pictures_[ref.sha256()] = picture;
    }
    pieces.push_back(std::move(picture));
  }
  pieces.push_back(TextPiece(json));
  return pieces;
}

absl::StatusOr<const Pieces*> RequestEncoder::EncodeTurn(const Question& question,
                                                         const Dialect& dialect, size_t index,
                                                         bool marked) {
  const Conversation& conversation = question.conversation;
  const Turn& turn = conversation.turns[index];
  const auto* message = std::get_if<v1::MessageAdded>(&turn.content);
  const bool reduced = message != nullptr ? turn.sequence <= conversation.pruned_through
                                          : turn.sequence < conversation.reasoning_dropped_before;
  EncodedTurn& encoded = turns_[turn.sequence];
  if (!encoded.pieces.empty() && encoded.reduced == reduced && encoded.marked == marked) {
    return &encoded.pieces;
  }
  std::string json = index > 0 ? "," : "";
  if (message != nullptr) {
    json += dialect.WriteMessage(conversation.start, *message, marked);
  } else {
    ASSIGN_OR_RETURN(const std::string content,
                     question.read_blob(std::get<v1::BlobRef>(turn.content)));
    json += dialect.WriteReply(content, reduced);
  }
  ASSIGN_OR_RETURN(Pieces pieces, Expand(question, json));
  encoded = {reduced, marked, std::move(pieces)};
  return &encoded.pieces;
}

absl::StatusOr<EncodedRequest> RequestEncoder::Encode(const Question& question) {
  const Dialect& dialect = DialectFor(question.model.api());
  const Conversation& conversation = question.conversation;
  Outline outline = dialect.Sketch(question);
  EncodedRequest request{std::move(outline.headers), {TextPiece(outline.head)}};
  Pieces& body = request.body;
  if (const v1::Handover& handover = conversation.start.handover(); handover.has_compaction()) {
    if (compaction_ == nullptr) {
      ASSIGN_OR_RETURN(const std::string content, question.read_blob(handover.compaction()));
      compaction_ = TextPiece(dialect.WriteReply(content, false) + ",");
    }
    body.push_back(compaction_);
  }
  for (size_t i = 0; i < conversation.turns.size(); ++i) {
    const bool marked = outline.marked.contains(conversation.turns[i].sequence);
    ASSIGN_OR_RETURN(const Pieces* const pieces, EncodeTurn(question, dialect, i, marked));
    body.insert(body.end(), pieces->begin(), pieces->end());
  }
  if (question.summarizes && !question.model.compacts()) {
    v1::MessageAdded ask;
    ask.add_parts()->set_text(kSummaryRequest);
    body.push_back(TextPiece("," + dialect.WriteMessage(conversation.start, ask, false)));
  }
  body.push_back(TextPiece(outline.tail));
  return request;
}

}  // namespace steadyhand::planner
