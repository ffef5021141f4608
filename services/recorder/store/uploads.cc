#include "services/recorder/store/uploads.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/blobs.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

constexpr absl::Duration kUploadLife = absl::Hours(24);

constexpr char kStoreUpload[] = R"sql(
  WITH blob AS (
    INSERT INTO blobs (tenant, sha256, size_bytes, media_type, data)
    VALUES ($1, $2, length($4::bytea), $3, $4) ON CONFLICT DO NOTHING
  )
  INSERT INTO uploads (tenant, sha256, expire_time) VALUES ($1, $2, now() + $5::interval)
  ON CONFLICT (tenant, sha256) DO UPDATE SET expire_time = excluded.expire_time)sql";

// The lock settles a race with the upload's expiry, one way or the other.
constexpr char kKeepInput[] = R"sql(
  WITH blob AS (
    SELECT sha256 FROM blobs WHERE tenant = $1 AND sha256 = $3 AND size_bytes = $4 FOR KEY SHARE
  ), kept AS (
    INSERT INTO blob_references AS old (session_id, tenant, sha256, image)
    SELECT id, tenant, sha256, $5 FROM sessions, blob WHERE tenant = $1 AND name = $2
    ON CONFLICT (session_id, sha256) DO UPDATE SET image = false WHERE old.image AND NOT $5
  )
  SELECT true FROM blob)sql";

}  // namespace

absl::StatusOr<wire::WriteBlobResponse> WriteBlob(sql::Connection& db,
                                                  const wire::WriteBlobRequest& request) {
  RETURN_IF_ERROR(CheckTenant(request.tenant()));
  const v1::BlobRef& ref = request.blob().ref();
  const std::string& data = request.blob().data();
  if (ref.size_bytes() != std::ssize(data) || ref.sha256() != Sha256Hex(data)) {
    return absl::InvalidArgumentError("the blob's bytes do not have its digest and size");
  }
  RETURN_IF_ERROR(db.Execute(
      kStoreUpload, {request.tenant(), ref.sha256(), ref.media_type(), data, kUploadLife}));
  return wire::WriteBlobResponse();
}

absl::Status KeepUpload(sql::Connection& db, const wire::SessionKey& session,
                        const v1::BlobRef& ref, absl::string_view what) {
  RETURN_IF_ERROR(CheckSha256(ref.sha256()));
  ASSIGN_OR_RETURN(const sql::Rows found,
                   db.Query(kKeepInput, {session.tenant(), session.name(), ref.sha256(),
                                         ref.size_bytes(), IsImage(ref)}));
  if (!found.empty()) return absl::OkStatus();
  return WithReason(absl::InvalidArgumentError(absl::StrCat(
                        what, " names ", ref.size_bytes(), " bytes with the digest ", ref.sha256(),
                        ", which have not been uploaded. An upload that no session uses lasts for ",
                        absl::FormatDuration(kUploadLife), ". Nothing was done")),
                    reasons::kBlobNotFound);
}

absl::Status KeepInputs(sql::Connection& db, const std::string& tenant,
                        const v1::Session& session) {
  for (const v1::InputFile& input : session.spec().inputs()) {
    RETURN_IF_ERROR(KeepUpload(db, MakeKey(tenant, session.name()), input.content(),
                               "the input " + Quote(Abbreviate(input.path(), 200))));
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::recorder
