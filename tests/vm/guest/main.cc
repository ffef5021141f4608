// The test guest's only application. It reports its input on a serial port, in the lines of
// input-logger, except that what the kernel's console makes of the keys has lines of its own:
//
//   text "a"
//
// It takes commands from the same port, and answers each with "done":
//
//   size WIDTH HEIGHT
//   paint X Y WIDTH HEIGHT COLOUR
//   busy                              starts a process that never rests

#include <fcntl.h>
#include <linux/input.h>
#include <linux/kd.h>
#include <poll.h>
#include <sys/io.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace {

constexpr uint32_t kBackground = 0x3060A0;
constexpr size_t kVideoBytes = 16 << 20;
constexpr int kTabletRange = 0x7FFF;

int Checked(int result, const char* what) {
  if (result >= 0) return result;
  std::perror(what);
  std::exit(1);
}

int OpenRaw(const char* terminal) {
  const int fd = Checked(open(terminal, O_RDWR | O_NOCTTY), terminal);
  termios settings;
  tcgetattr(fd, &settings);
  cfmakeraw(&settings);
  cfsetspeed(&settings, B115200);
  tcsetattr(fd, TCSANOW, &settings);
  return fd;
}

// QEMU's standard VGA card, which needs no driver.
class Card {
 public:
  explicit Card(const char* memory_file) {
    Checked(ioperm(kIndexPort, 3, 1), "ioperm");
    const int memory = Checked(open(memory_file, O_RDWR), memory_file);
    void* mapped = mmap(nullptr, kVideoBytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    Checked(mapped == MAP_FAILED ? -1 : 0, "mmap");
    pixels_ = static_cast<uint32_t*>(mapped);
  }

  void Resize(int new_width, int new_height) {
    width = new_width;
    height = new_height;
    // Off, width, height, depth, and on with a linear frame buffer.
    for (const auto& [index, value] :
         {std::pair{4, 0}, {1, width}, {2, height}, {3, 32}, {4, 0x41}}) {
      outw(index, kIndexPort);
      outw(value, kIndexPort + 1);
    }
    Paint(0, 0, width, height, kBackground);
  }

  void Paint(int x, int y, int columns, int rows, uint32_t colour) const {
    for (int row = y; row < y + rows; ++row)
      std::fill_n(pixels_ + row * width + x, columns, colour);
  }

  int width = 0;
  int height = 0;

 private:
  static constexpr int kIndexPort = 0x1CE;
  uint32_t* pixels_;
};

class Reporter {
 public:
  Reporter(int port, const Card& card) : port_(port), card_(card) {}

  void OnEvent(const input_event& event) {
    if (event.type == EV_ABS) (event.code == ABS_X ? x_ : y_) = event.value;
    if (event.type == EV_ABS) moved_ = true;
    if (event.type == EV_SYN && std::exchange(moved_, false)) Say("motion" + Place());
    if (event.type == EV_SYN && event.code == SYN_DROPPED) Say("dropped");
    if (event.type == EV_REL && event.code == REL_WHEEL) {
      for (const bool down : {true, false}) OnButton(event.value > 0 ? 4 : 5, down);
    }
    // A value of 2 is a repeat, which shows in the text.
    if (event.type != EV_KEY || event.value == 2) return;
    const std::map<int, int> buttons = {{BTN_LEFT, 1}, {BTN_MIDDLE, 2}, {BTN_RIGHT, 3}};
    if (buttons.contains(event.code)) return OnButton(buttons.at(event.code), event.value == 1);
    if (event.code < BTN_MISC) OnKey(event.code, event.value == 1);
  }

  void OnText(char byte) const {
    const std::map<char, std::string> escapes = {
        {'\r', "\\n"}, {'\t', "\\u0009"}, {'"', "\\\""}, {'\\', "\\\\"}};
    if (byte < ' ' && !escapes.contains(byte)) return;
    Say("text \"" + (escapes.contains(byte) ? escapes.at(byte) : std::string(1, byte)) + '"');
  }

  void Say(const std::string& line) const { dprintf(port_, "%s\n", line.c_str()); }

 private:
  void OnButton(int button, bool down) const {
    const std::string what = std::to_string(button) + Place();
    Say(down ? "button-down " + what + " " + Modifiers() : "button-up " + what);
  }

  void OnKey(int code, bool down) {
    // The keys that the tests press by name.
    const std::map<int, std::string> names = {
        {KEY_LEFTCTRL, "Control_L"},
        {KEY_RIGHTCTRL, "Control_R"},
        {KEY_LEFTSHIFT, "Shift_L"},
        {KEY_PAGEDOWN, "Next"},
        {KEY_DOWN, "Down"},
        {KEY_ENTER, "Return"},
        {KEY_DELETE, "Delete"},
        {KEY_F5, "F5"},
        {KEY_KPENTER, "KP_Enter"},
        {KEY_T, held_.contains(KEY_LEFTSHIFT) ? "T" : "t"},
        {KEY_EQUAL, held_.contains(KEY_LEFTSHIFT) ? "plus" : "equal"}};
    const std::string name = names.contains(code) ? names.at(code) : std::to_string(code);
    Say(down ? "key-down " + name + " " + Modifiers() : "key-up " + name);
    if (held_.erase(code) == 0) held_.insert(code);
  }

  std::string Modifiers() const {
    const bool shift = held_.contains(KEY_LEFTSHIFT);
    if (held_.contains(KEY_LEFTCTRL)) return shift ? "ctrl+shift" : "ctrl";
    return shift ? "shift" : "-";
  }

  std::string Place() const {
    const auto pixel = [](int value, int side) {
      return " " + std::to_string((value * side + kTabletRange / 2) / kTabletRange);
    };
    return pixel(x_, card_.width) + pixel(y_, card_.height);
  }

  const int port_;
  const Card& card_;
  std::set<int> held_;
  int x_ = 0;
  int y_ = 0;
  bool moved_ = false;
};

void Obey(const std::string& command, Card& card) {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  uint32_t colour = 0;
  if (std::sscanf(command.c_str(), "size %d %d", &width, &height) == 2) card.Resize(width, height);
  if (std::sscanf(command.c_str(), "paint %d %d %d %d %u", &x, &y, &width, &height, &colour) == 5)
    card.Paint(x, y, width, height, colour);
  if (command == "busy" && fork() == 0) {
    while (true) getppid();
  }
}

}  // namespace

// guest VIDEO_MEMORY TABLET KEYBOARD
int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const int port = OpenRaw("/dev/ttyS1");
  const int console = OpenRaw("/dev/tty1");
  Checked(ioctl(console, KDSETMODE, KD_GRAPHICS), "KDSETMODE");
  Card card(argv[1]);
  card.Resize(1024, 768);
  Reporter reporter(port, card);
  const std::array<int, 2> devices = {Checked(open(argv[2], O_RDONLY | O_NONBLOCK), argv[2]),
                                      Checked(open(argv[3], O_RDONLY | O_NONBLOCK), argv[3])};
  std::array<pollfd, 4> sources = {
      {{devices[0], POLLIN, 0}, {devices[1], POLLIN, 0}, {console, POLLIN, 0}, {port, POLLIN, 0}}};
  reporter.Say("ready");
  std::string command;
  while (poll(sources.data(), sources.size(), -1) > 0) {
    std::multimap<int64_t, input_event> by_time;
    for (const int device : devices) {
      for (input_event event; read(device, &event, sizeof event) > 0;)
        by_time.emplace(int64_t{event.input_event_sec} * 1000000 + event.input_event_usec, event);
    }
    for (const auto& [time, event] : by_time) reporter.OnEvent(event);
    char byte = 0;
    if (sources[2].revents != 0 && read(console, &byte, 1) == 1) reporter.OnText(byte);
    if (sources[3].revents == 0 || read(port, &byte, 1) != 1) continue;
    command += byte;
    if (byte != '\n') continue;
    command.pop_back();
    Obey(std::exchange(command, ""), card);
    reporter.Say("done");
  }
  return 1;
}
