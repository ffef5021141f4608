#pragma once

#include <string>
#include <string_view>
#include <vector>

// Splits CSV into cells, knowing nothing of headers.
namespace steadyhand::cli::table {

struct Record {
  int line = 0;
  // Without space at their ends, and up to the last that is not empty.
  std::vector<std::string> cells;
  // With the empty ones after it.
  size_t width = 0;
  // What is wrong with its quotes or its size, or nothing.
  std::string fault;
};

class RecordReader {
 public:
  // Lines end in LF, and `text` begins on `line`. It must outlive the reader.
  RecordReader(std::string_view text, int line, char separator)
      : rest_(text), line_(line), separator_(separator) {}

  // Moves on to the next record that holds anything. False at the end.
  bool Next(Record& record);

  char separator() const { return separator_; }

 private:
  std::string_view TakeUpToSeparator();
  std::string TakeCell(std::string& fault);

  std::string_view rest_;
  int line_;
  char separator_;
};

}  // namespace steadyhand::cli::table
