#include "live/clock/go_clock.hpp"

#include <fstream>
#include <sstream>

#include <dlfcn.h>
#include <elf.h>
#include <fmt/format.h>
#include <sys/auxv.h>

#include "live/clock/shared_clock.hpp"

#ifdef __x86_64__
// clock_gettime(rdi, rsi): the system call, and then the offset for every clock but those of CPU
// time, which are 2, 3 and the negative ones. The offset's address follows the code.
asm(R"(
  .pushsection .rodata
idemsim_moved_clock_begin:
  mov $228, %eax
  syscall
  test %rax, %rax
  jnz 1f
  and $-2, %edi
  js 1f
  cmp $2, %edi
  je 1f
  imul $1000000000, (%rsi), %rax
  add 8(%rsi), %rax
  mov 2f(%rip), %rcx
  add (%rcx), %rax
  xor %edx, %edx
  mov $1000000000, %ecx
  div %rcx
  mov %rax, (%rsi)
  mov %rdx, 8(%rsi)
  xor %eax, %eax
1:
  ret
2:
idemsim_moved_clock_end:
  .popsection)");
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the labels above.
extern "C" [[gnu::visibility("hidden")]] const char idemsim_moved_clock_begin[],
    idemsim_moved_clock_end[];
#endif

namespace idemsim::live {
namespace {

// The code goes into the zeros that fill the vDSO's last page.
constexpr std::size_t room_for_the_code = 96;

std::string_view moved_clock_code() {
#ifdef __x86_64__
  return {+idemsim_moved_clock_begin, +idemsim_moved_clock_end};
#else
  return {};
#endif
}

template <class Value>
std::string memory_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Every Go program since 1.13 has this section, even if it has been stripped.
bool is_a_go_program(pid_t process) {
  std::ifstream program(fmt::format("/proc/{}/exe", process), std::ios::binary);
  const auto read_at = [&program](std::uint64_t place, auto& value) {
    program.seekg(static_cast<std::streamoff>(place));
    program.read(reinterpret_cast<char*>(&value), sizeof value);
  };
  Elf64_Ehdr header{};
  Elf64_Shdr names{};
  std::array<char, 4096> text{};
  read_at(0, header);
  read_at(header.e_shoff + header.e_shstrndx * sizeof names, names);
  read_at(names.sh_offset, text);
  const std::string_view all(text.data(), std::min<std::size_t>(names.sh_size, text.size()));
  return all.find(".go.buildinfo") != all.npos;
}

// Every process has the same vDSO.
std::optional<std::uintptr_t> place_of_clock_gettime() {
  void* vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const void* function = vdso == nullptr ? nullptr : dlsym(vdso, "__vdso_clock_gettime");
  if (function == nullptr) return std::nullopt;
  return reinterpret_cast<std::uintptr_t>(function) - getauxval(AT_SYSINFO_EHDR);
}

}  // namespace

GoClock::GoClock(pid_t process) : memory_(fmt::format("/proc/{}/mem", process), O_RDWR) {
  std::ifstream maps(fmt::format("/proc/{}/maps", process));
  for (std::string line; std::getline(maps, line);) {
    char dash = 0;
    if (line.ends_with("[vdso]"))
      std::istringstream(line) >> std::hex >> vdso_begin_ >> dash >> vdso_end_;
  }
}

std::uintptr_t GoClock::place_of_the_code() const { return vdso_end_ - room_for_the_code; }

void GoClock::install(pid_t process, std::chrono::nanoseconds offset) {
  if (moved_clock_code().empty() || !is_a_go_program(process)) return;
  GoClock clock(process);
  const std::uintptr_t code = clock.place_of_the_code();
  const std::optional<std::uintptr_t> function = place_of_clock_gettime();
  if (!function ||
      clock.memory_.read_at(code, room_for_the_code) != std::string(room_for_the_code, '\0'))
    return;
  constexpr std::size_t size_of_a_jump = 5;
  const std::uintptr_t entry = clock.vdso_begin_ + *function;
  const auto distance = static_cast<std::int32_t>(code - entry - size_of_a_jump);
  if (!clock.memory_.write_at(code, std::string(moved_clock_code()) +
                                        memory_of(clock.vdso_begin_ + offset_in_the_vdso)))
    return;
  clock.memory_.write_at(entry, '\xe9' + memory_of(distance));
  clock.set_offset(offset);
}

std::optional<GoClock> GoClock::of(pid_t process) {
  const std::string_view code = moved_clock_code();
  if (code.empty() || !is_a_go_program(process)) return std::nullopt;
  GoClock clock(process);
  if (clock.memory_.read_at(clock.place_of_the_code(), code.size()) != code) return std::nullopt;
  return clock;
}

void GoClock::set_offset(std::chrono::nanoseconds offset) const {
  memory_.write_at(vdso_begin_ + offset_in_the_vdso, memory_of(offset.count()));
}

}  // namespace idemsim::live
