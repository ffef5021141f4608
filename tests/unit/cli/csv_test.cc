#include "clients/cli/records/csv.h"

#include <gtest/gtest.h>

namespace steadyhand::cli {
namespace {

std::string Written(const std::string& text) { return CsvCell::Text(text).written(); }

TEST(CsvTest, WhatASpreadsheetWouldRunStaysText) {
  for (const std::string formula :
       {"=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\u00A0=1", "\uFF1D1", "'marked"}) {
    EXPECT_EQ(Written(formula), "'" + formula);
  }
  EXPECT_EQ(Written("\t1"), "\"'\t1\"");
  EXPECT_EQ(Written("\r=1"), "'\\u000d=1");
  EXPECT_EQ(Written("\n=1"), "\"'\n=1\"");
  EXPECT_EQ(Written("=A(\"b\")"), R"csv("'=A(""b"")")csv");
  for (const std::string plain : {"", " ", "a=b", "1-2", "é"}) EXPECT_EQ(Written(plain), plain);
}

TEST(CsvTest, NoTextLeavesItsCellOrReachesTheTerminal) {
  EXPECT_EQ(Written("a,=b"), "\"a,=b\"");
  EXPECT_EQ(Written("a;=b"), "\"a;=b\"");
  EXPECT_EQ(Written(std::string(1, '\0') + "=1\x1b[2J\xff"), "\\u0000=1\\u001b[2J\uFFFD");
}

TEST(CsvTest, NumbersStayNumbers) {
  const CsvRecord record = {{"count", CsvCell::Number(-3)},
                            {"refund", CsvCell::Millionths(-42)},
                            {"cost", CsvCell::Millionths(12'000'500)},
                            {"held", CsvCell::Flag(true)}};
  EXPECT_EQ(CsvHeader(record), "count,refund,cost,held\r\n");
  EXPECT_EQ(CsvLine(record), "-3,-0.000042,12.000500,true\r\n");
}

}  // namespace
}  // namespace steadyhand::cli
