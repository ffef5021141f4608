#include "clients/cli/batch/table/table.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>

namespace steadyhand::cli::table {
namespace {

using ::testing::HasSubstr;

// "LINE: values" or "LINE: fault" for each row, or the error.
std::string Rows(const std::string& bytes, const std::vector<std::string>& columns = {"no", "name"},
                 const std::string& encoding = "") {
  const auto rows = Read(bytes, columns, encoding);
  if (!rows.ok()) return absl::StrCat("error ", rows.status().message());
  return absl::StrJoin(*rows, " / ", [](std::string* text, const Row& row) {
    absl::StrAppend(text, row.line, ": ",
                    row.fault.empty() ? absl::StrJoin(row.values, "|") : row.fault);
  });
}

std::string Utf16(std::u16string_view text) {
  return {reinterpret_cast<const char*>(text.data()), 2 * text.size()};
}

std::string Times(size_t count, const std::string& text) {
  return absl::StrJoin(std::vector<std::string>(count, text), "");
}

TEST(TableTest, EveryWayToSaveOneSheetGivesItsValues) {
  for (const std::string& file : std::vector<std::string>{
           "no,name\n007,\"Søn, A\"\n", "\xEF\xBB\xBFno,name\r\n007,\"Søn, A\"",
           "no;name\r007;Søn, A\r", Utf16(u"\uFEFFno\tname\r\n007\tSøn, A\r\n"),
           "no|name\n007|Søn, A\n\x1A", "\" No. \", NAME ,,\n 007 , \"Søn, A\" ,,\n,,,\n\n",
           "no;name\n007;Søn, A;\n", ",name,note,no\n0,\"Søn, A\",#REF!,\"=\"\"007\"\"\"\n",
           "no,name,note\n=\"007\",\"Søn, A\u00A0\"\n",
           std::string(R"({"name": "Søn, A", "more": [{"no": 1}], "No": "007"})") + "\n\n"}) {
    EXPECT_THAT(Rows(file),
                ::testing::AnyOf("2: 007|Søn, A", file[0] == '{' ? "1: 007|Søn, A" : ""))
        << file;
  }
}

TEST(TableTest, TitlesAndQuotedLineBreaksKeepTheLineNumbersRight) {
  EXPECT_EQ(Rows("\"March\" list, draft;\n;\nno;name\n1;\"a\r\n\"\"b\"\"\"\n\n2;5\" nail\n"),
            "4: 1|a\n\"b\" / 7: 2|5\" nail");
  EXPECT_EQ(Rows("sep=:\r\nno:name\r\n1:a,b;c\r\n"), "3: 1|a,b;c");
  EXPECT_EQ(Rows("Name,\nName,Town\nAda,Bonn\n", {"name"}), "3: Ada");
  EXPECT_EQ(Rows("name;\nAda, Bo;\n", {"name"}), "2: Ada, Bo");
  EXPECT_EQ(Rows("WÄHRUNG,#\nEUR,1\n", {"währung", "#"}), "2: EUR|1");
}

TEST(TableTest, AnEncodingIsNeverGuessedAndNeverGarblesUnicode) {
  const std::string western = "no,name\n1,S\xF8n \x80\n";
  EXPECT_THAT(Rows(western), ::testing::MatchesRegex("error 2: .*--encoding windows-1252.*"));
  EXPECT_EQ(Rows(western, {"name"}, "windows-1252"), "2: Søn €");
  EXPECT_EQ(Rows("no,name\n1,Søn €\n", {"name"}, "windows-1252"), "2: Søn €");
  EXPECT_THAT(Rows(western, {"name"}, "western"), HasSubstr("\"western\" is not known"));
  EXPECT_EQ(Rows("name\n\x81\n", {"name"}, "cp1252"), "error 2: not valid cp1252 text");
}

TEST(TableTest, JsonNumbersKeepTheirDigits) {
  EXPECT_EQ(
      Rows("{\"no\": 17.00, \"name\": null}\n{\"no\": 123456789012345678901234, \"name\": true}\n"
           "{\"no\": \"1.23E+15\"}"),
      "1: 17.00| / 2: 123456789012345678901234|true / 3: 1.23E+15|");
}

TEST(TableTest, WhatIsDoubtfulNamesItsLineAndCause) {
  for (const auto& [file, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "error 1: the file is empty"},
           {"PK\x03\x04", "workbook"},
           {"Title\nno;nme\n",
            R"(error 2: no header has the column "name". This line has "no", "nme")"},
           {"no,name,Name\n", "error 1: two columns could be \"name\""},
           {"no,name\n1.23E+15,a\n", "2: the column \"no\" has \"1.23E+15\", a number that"},
           {"no;name\n1,23457E+11;a\n", "shortened"},
           {"no,name\n1,#N/A\n", "in place of a value"},
           {"no,name\n1,MÃ¼ller\n", "garbled"},
           {"no,name\n1,a\x1B\n", "control character"},
           {"no,name\n1,Acme, Inc\n", "2: more cells than the 2"},
           {"no,name,note\n1,Acme, Inc,\n2,b,\n", "2: more cells than the 3"},
           {"no,name,note\n1,17,50,\n", "2: more cells than the 3"},
           {"no,name\n1,\"a\n2,b\n", "2: a quote is opened and never closed"},
           {"no,name\n1,\"a\"b\n", "2: text follows a closing quote"},
           {"no,name\n1,a\nno,name\n", "3: this repeats the header"},
           {"no,name\n1,a\nPrinted today\n", "3: one cell"},
           {"no,name\n1,a\nTotal,1\n", "3: the last row looks like a total"},
           {"[\n{\"no\": 1}]", "one JSON list"},
           {"// Exported\n{\"no\": 1}", "1: not valid JSON"},
           {"{\"no\": 1}", "no line has the key \"name\""},
           {"{\"no\": 1, \"name\": [2]}", "1: \"name\" has a list"},
           {"{\"no\": 1, \"NO\": 2}", "1: two keys"},
           {"{\"no\": 1, \"name\": 2}\n{\"no\": 1,", "2: not valid JSON"},
           {"{\"no\": 1, \"name\": 2}\n7", "2: not a JSON object"}}) {
    EXPECT_THAT(Rows(file), HasSubstr(cause));
  }
}

TEST(TableTest, EachLimitAdmitsItsValueAndNoMore) {
  EXPECT_EQ(Read("no\n" + Times(kMostRows, "1\n"), {"no"}, "")->size(), kMostRows);
  EXPECT_THAT(Rows("no\n" + Times(kMostRows + 1, "1\n"), {"no"}), HasSubstr("100002: more rows"));
  EXPECT_EQ(
      Rows(Times(kMostColumns - 1, "x,") + "no\n" + Times(kMostColumns - 1, ",") + "1", {"no"}),
      "2: 1");
  EXPECT_THAT(Rows(Times(kMostColumns, "x,") + "no\n", {"no"}), HasSubstr("more columns"));
  EXPECT_EQ(Rows("no\n" + Times(kMostValueBytes, "1"), {"no"}).size(), kMostValueBytes + 3);
  EXPECT_THAT(Rows("no\n" + Times(kMostValueBytes + 1, "1"), {"no"}), HasSubstr("longer than"));
  EXPECT_EQ(Rows(Times(kMostTitleRows, "x\n") + "no\n1", {"no"}), "102: 1");
  EXPECT_THAT(Rows(Times(kMostTitleRows + 1, "x\n") + "no\n1", {"no"}), HasSubstr("no header"));
  EXPECT_THAT(Rows("{\"a\":" + Times(1000, "[")), HasSubstr("nested more than 100"));
  EXPECT_THAT(Rows(std::string(kMostBytes + 1, 'x')), HasSubstr("larger than"));
}

}  // namespace
}  // namespace steadyhand::cli::table
