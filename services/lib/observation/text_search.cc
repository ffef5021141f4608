#include "services/lib/observation/text_search.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/edit_distance.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/observation/geometry.h"

namespace steadyhand::observation {
namespace {

constexpr size_t kMaxTargetTextBytes = 200;
constexpr size_t kMostCandidatesListed = 20;
constexpr size_t kMostNearTextsListed = 5;

// A word in the form in which it is compared.
using Token = std::u32string;

bool IsPunctuation(char32_t character) {
  if (character < 0x80) return absl::ascii_ispunct(character);
  // Latin-1's signs, and the dashes, quotation marks and ellipsis.
  return character < 0xC0 || (character >= 0x2010 && character <= 0x205E);
}

char32_t Folded(char32_t character) {
  if (character == U'‘' || character == U'’') return '\'';
  const bool is_capital =
      (character >= 'A' && character <= 'Z') || (character >= U'À' && character <= U'Þ');
  return is_capital ? character + ('a' - 'A') : character;
}

// A word that is all punctuation, such as "+", stays as it is.
Token TokenOf(absl::string_view word) {
  Token token;
  while (!word.empty()) token += Folded(ConsumeCodePoint(word).value_or(U'?'));
  const auto first = std::ranges::find_if_not(token, IsPunctuation);
  if (first == token.end()) return token;
  return Token(first, std::find_if_not(token.rbegin(), token.rend(), IsPunctuation).base());
}

bool IsSign(const Token& token) { return std::ranges::all_of(token, IsPunctuation); }

// What is looked for. Signs between words count only if there are no words.
struct Query {
  explicit Query(absl::string_view text) {
    for (const absl::string_view word :
         absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty())) {
      tokens.push_back(TokenOf(word));
    }
    only_signs = std::ranges::all_of(tokens, IsSign);
    if (!only_signs) std::erase_if(tokens, IsSign);
  }

  std::vector<Token> tokens;
  bool only_signs = false;
};

// Some words of a phrase, and how unlike the query they are.
struct Passage {
  const Phrase* phrase;
  std::span<const v1::Word> words;
  size_t distance;
};

Token Joined(std::span<const Token> tokens) {
  Token joined;
  for (const Token& token : tokens) joined += token + U' ';
  return joined;
}

// Each run of as many words as the query has, and each phrase that has fewer, in reading order.
std::vector<Passage> Compare(const std::vector<Phrase>& phrases, const Query& query) {
  const Token wanted = Joined(query.tokens);
  std::vector<Passage> passages;
  for (const Phrase& phrase : phrases) {
    std::vector<Token> tokens;
    std::vector<const v1::Word*> words;
    for (const v1::Word& word : phrase) {
      Token token = TokenOf(word.text());
      if (IsSign(token) && !query.only_signs) continue;
      tokens.push_back(std::move(token));
      words.push_back(&word);
    }
    const size_t count = std::min(query.tokens.size(), tokens.size());
    for (size_t first = 0; count > 0 && first + count <= tokens.size(); ++first) {
      passages.push_back({&phrase,
                          {words[first], words[first + count - 1] + 1},
                          EditDistance(wanted, Joined(std::span(tokens).subspan(first, count)))});
    }
  }
  return passages;
}

std::string Whereabouts(const Passage& passage) {
  const v1::Point middle = MiddleOf(BoundsOf(passage.words));
  return absl::StrCat("(", middle.x(), ", ", middle.y(), ") in ",
                      QuoteWhole(TextOf(*passage.phrase)));
}

absl::Status NoMatch(const std::string& text, std::vector<Passage> passages) {
  std::ranges::stable_sort(passages, {}, &Passage::distance);
  std::vector<const Phrase*> listed;
  std::vector<std::string> nearest;
  for (const Passage& passage : passages) {
    if (listed.size() == kMostNearTextsListed) break;
    if (std::ranges::count(listed, passage.phrase) > 0) continue;
    listed.push_back(passage.phrase);
    nearest.push_back(Whereabouts(passage));
  }
  return absl::NotFoundError(absl::StrCat(
      "the text ", Quote(text), " was not found on the screen. ",
      nearest.empty() ? "No words could be read"
                      : "The most similar texts are at " + absl::StrJoin(nearest, "; "),
      ". Give words as they were read, a cell or a point."));
}

absl::Status NoSingleMatch(const v1::Target& target, const std::vector<Passage>& matches) {
  std::vector<std::string> candidates;
  for (size_t i = 0; i < std::min(matches.size(), kMostCandidatesListed); ++i)
    candidates.push_back(absl::StrCat("match ", i + 1, " at ", Whereabouts(matches[i])));
  if (matches.size() > candidates.size())
    candidates.push_back(absl::StrCat("and ", matches.size() - candidates.size(), " more"));
  return absl::FailedPreconditionError(absl::StrCat(
      "the text ", Quote(target.text()), " is on the screen ",
      matches.size() == 1 ? "once" : absl::StrCat(matches.size(), " times"),
      target.match() == 0 ? "" : absl::StrCat(", so there is no match ", target.match()), ": ",
      absl::StrJoin(candidates, "; "), ". Choose one with `match`, or give more of its words."));
}

}  // namespace

absl::Status CheckTextTarget(const v1::Target& target) {
  if (absl::StripAsciiWhitespace(target.text()).empty() ||
      target.text().size() > kMaxTargetTextBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("a target's text must have at least one word and at most ",
                     kMaxTargetTextBytes, " bytes."));
  }
  if (target.match() >= 0) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a target's match is ", target.match(), ". Matches are counted from 1."));
}

absl::StatusOr<v1::Point> FindText(const std::vector<Phrase>& phrases, const v1::Target& target) {
  RETURN_IF_ERROR(CheckTextTarget(target));
  std::vector<Passage> passages = Compare(phrases, Query(target.text()));
  if (std::ranges::count(passages, 0U, &Passage::distance) == 0)
    return NoMatch(target.text(), std::move(passages));
  std::erase_if(passages, [](const Passage& passage) { return passage.distance > 0; });
  if (target.match() == 0 ? passages.size() > 1 : target.match() > std::ssize(passages))
    return NoSingleMatch(target, passages);
  return MiddleOf(BoundsOf(passages[std::max(target.match(), 1) - 1].words));
}

}  // namespace steadyhand::observation
