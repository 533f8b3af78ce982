// A JVMTI agent that logs each line of a service's own classes just before it first runs.
// live/coverage/line_log.hpp describes the log, whose path is the agent's option.
//
// Each method gets a breakpoint at its start when its class is prepared. That one sets a breakpoint
// on each of the method's lines, and every breakpoint is cleared when it is hit. So no bytecode is
// changed, and neither an exception nor a kill can hide a line that has begun to run.
//
// The JVM may have no C++ runtime or another one, so this file uses only the C library.
#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>
#include <tuple>

#include <fcntl.h>
#include <jvmti.h>
#include <unistd.h>

#include "live/stacks/own_package.hpp"

namespace idemsim::live {
namespace {

// Setting a breakpoint stops the JVM for a moment, so this bounds what a start is delayed by.
constexpr int most_methods = 5'000;

// NOLINTBEGIN(*-avoid-non-const-global-variables): a JVM calls its agent through plain functions.
jvmtiEnv* jvmti = nullptr;
const char* log_path = nullptr;
int log_file = -1;
/// Null until the launcher has loaded the main class.
std::atomic<const char*> main_class = nullptr;
std::atomic<int> watched_methods = 0;
// NOLINTEND(*-avoid-non-const-global-variables)

/// An array or a text that the JVM has allocated. It stays empty if the JVM's function fails.
template <class T>
struct FromTheJvm {
  FromTheJvm() = default;
  FromTheJvm(const FromTheJvm&) = delete;
  FromTheJvm& operator=(const FromTheJvm&) = delete;
  ~FromTheJvm() { jvmti->Deallocate(reinterpret_cast<unsigned char*>(data)); }

  std::span<T> items() const { return {data, static_cast<std::size_t>(size)}; }
  std::string_view text() const { return data == nullptr ? "" : data; }

  T* data = nullptr;
  jint size = 0;
};

class ClassName {
 public:
  explicit ClassName(jclass type) { jvmti->GetClassSignature(type, &signature_.data, nullptr); }

  /// Such as "com/acme/Listener", whose signature is "Lcom/acme/Listener;".
  std::string_view text() const {
    const std::string_view signature = signature_.text();
    return signature.size() < 2 ? "" : std::string_view(&signature[1], signature.size() - 2);
  }

 private:
  FromTheJvm<char> signature_;
};

jclass class_of(jmethodID method) {
  jclass type = nullptr;
  jvmti->GetMethodDeclaringClass(method, &type);
  return type;
}

// A line may now run without being logged, so the log must not be used.
void give_up() {
  unlink(log_path);
  jvmti->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_CLASS_PREPARE, nullptr);
}

/// An entry of the log. It is written in one piece, since other threads and JVMs write there too.
class Entry {
 public:
  Entry(std::string_view kind, jclass type) {
    FromTheJvm<char> file;
    jvmti->GetSourceFileName(type, &file.data);
    append("\n");
    append(kind);
    add(package_around(ClassName(type).text()));
    append(file.text());
  }

  void add(std::string_view word) {
    append(" ");
    append(word);
  }
  void add(jint number) {
    std::array<char, 16> digits{};
    std::ignore = std::snprintf(digits.data(), digits.size(), "%d", number);
    add(digits.data());
  }
  void write_to_the_log() {
    add(".");
    if (write(log_file, text_.data(), size_) != static_cast<ssize_t>(size_)) give_up();
  }

 private:
  // A method with more lines than fit gets no full stop, and so is left out of the report.
  void append(std::string_view more) {
    const std::size_t count = std::min(more.size(), text_.size() - size_);
    std::copy_n(more.begin(), count, text_.data() + size_);
    size_ += count;
  }

  std::array<char, PIPE_BUF> text_{};
  std::size_t size_ = 0;
};

// Another thread may be entering the same method, and have set the breakpoint already.
void set_a_breakpoint(jmethodID method, jlocation location) {
  const jvmtiError error = jvmti->SetBreakpoint(method, location);
  if (error != JVMTI_ERROR_NONE && error != JVMTI_ERROR_DUPLICATE) give_up();
}

// The breakpoint at the start is cleared last, so that no thread gets in before the others are set.
void JNICALL on_breakpoint(jvmtiEnv* /*env*/, JNIEnv* /*jni*/, jthread /*thread*/, jmethodID method,
                           jlocation location) {
  FromTheJvm<jvmtiLineNumberEntry> lines;
  if (jvmti->GetLineNumberTable(method, &lines.size, &lines.data) != JVMTI_ERROR_NONE) give_up();
  Entry entry("ran", class_of(method));
  for (const auto& [start, line] : lines.items()) {
    if (start == location) {
      entry.add(line);
    } else if (location == 0) {
      set_a_breakpoint(method, start);
    }
  }
  entry.write_to_the_log();
  jvmti->ClearBreakpoint(method, location);
}

// Kotlin copies an inline function into its callers, so its own lines would seem never to run.
bool is_written_in_java(jclass type) {
  FromTheJvm<char> file;
  jvmti->GetSourceFileName(type, &file.data);
  return file.text().ends_with(".java");
}

void watch(jclass type) {
  FromTheJvm<jmethodID> methods;
  if (jvmti->GetClassMethods(type, &methods.size, &methods.data) != JVMTI_ERROR_NONE) give_up();
  for (jmethodID method : methods.items()) {
    FromTheJvm<jvmtiLineNumberEntry> lines;
    jvmti->GetLineNumberTable(method, &lines.size, &lines.data);
    if (lines.size == 0) continue;
    if (++watched_methods > most_methods) return give_up();
    set_a_breakpoint(method, 0);
    FromTheJvm<char> name;
    jvmti->GetMethodName(method, &name.data, nullptr, nullptr);
    Entry entry("method", type);
    entry.add(name.text());
    for (const jvmtiLineNumberEntry& each : lines.items()) entry.add(each.line_number);
    entry.write_to_the_log();
  }
}

bool has_a_main_method(jclass type) {
  FromTheJvm<jmethodID> methods;
  jvmti->GetClassMethods(type, &methods.size, &methods.data);
  return std::ranges::any_of(methods.items(), [](jmethodID method) {
    FromTheJvm<char> name;
    jvmti->GetMethodName(method, &name.data, nullptr, nullptr);
    return name.text() == "main";
  });
}

// Libraries have classes with a main method too. The service's is prepared when the launcher of
// the JDK or of Spring Boot looks that method up, by reflection.
bool is_the_caller_a_launcher() {
  std::array<jvmtiFrameInfo, 12> frames{};
  jint count = 0;
  jvmti->GetStackTrace(nullptr, 0, frames.size(), frames.data(), &count);
  for (const jvmtiFrameInfo& frame : std::span(frames.data(), static_cast<std::size_t>(count))) {
    const ClassName caller(class_of(frame.method));
    const std::string_view name = caller.text();
    if (name.starts_with("java/") || name.starts_with("jdk/")) continue;
    return name.starts_with("sun/launcher/") || name.starts_with(spring_boot_loader);
  }
  return false;
}

// The main class of a framework or of a build tool does not tell the service's package.
bool is_a_tool(std::string_view name) {
  constexpr std::array<std::string_view, 6> packages{spring_boot_loader,     "com/sun/",
                                                     "io/quarkus/",          "io/vertx/",
                                                     "org/codehaus/plexus/", "org/gradle/"};
  return std::ranges::any_of(packages, [name](auto package) { return name.starts_with(package); });
}

bool is_own(std::string_view name) {
  if (main_class == nullptr) return false;
  const std::string_view package = own_package_of(main_class.load());
  return package.empty() ? package_around(name).empty() : name.starts_with(package);
}

void JNICALL on_class_prepare(jvmtiEnv* /*env*/, JNIEnv* /*jni*/, jthread /*thread*/, jclass type) {
  const ClassName prepared(type);
  const std::string_view name = prepared.text();
  // A Java agent can redefine a class, which clears its breakpoints.
  if (name == "sun/instrument/InstrumentationImpl") return give_up();
  if (main_class == nullptr && !is_a_tool(name) && is_the_caller_a_launcher() &&
      has_a_main_method(type))
    main_class = strndup(name.data(), name.size());
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): main_class keeps that copy until the JVM ends.
  if (is_own(name) && is_written_in_java(type)) watch(type);
}

jvmtiCapabilities needed_capabilities() {
  jvmtiCapabilities needed{};
  needed.can_generate_breakpoint_events = 1;
  needed.can_get_line_numbers = 1;
  needed.can_get_source_file_name = 1;
  return needed;
}

bool enable(jvmtiEvent event) {
  return jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr) == JVMTI_ERROR_NONE;
}

void JNICALL on_vm_init(jvmtiEnv* /*env*/, JNIEnv* /*jni*/, jthread /*thread*/) {
  const jvmtiCapabilities needed = needed_capabilities();
  if (jvmti->AddCapabilities(&needed) != JVMTI_ERROR_NONE || !enable(JVMTI_EVENT_BREAKPOINT))
    give_up();
}

// Breakpoints must be asked for now, and only one agent can have them. A debugger's agent, which is
// loaded next, would end the JVM without them. So they are given back until every agent is loaded.
bool start(JavaVM* vm) {
  void* environment = nullptr;
  if (log_file < 0 || vm->GetEnv(&environment, JVMTI_VERSION_1_2) != JNI_OK) return false;
  jvmti = static_cast<jvmtiEnv*>(environment);
  const jvmtiCapabilities needed = needed_capabilities();
  jvmtiEventCallbacks callbacks{};
  callbacks.VMInit = on_vm_init;
  callbacks.ClassPrepare = on_class_prepare;
  callbacks.Breakpoint = on_breakpoint;
  return jvmti->AddCapabilities(&needed) == JVMTI_ERROR_NONE &&
         jvmti->RelinquishCapabilities(&needed) == JVMTI_ERROR_NONE &&
         jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
         enable(JVMTI_EVENT_VM_INIT) && enable(JVMTI_EVENT_CLASS_PREPARE);
}

}  // namespace
}  // namespace idemsim::live

// Any result but JNI_OK would end the JVM. A launcher that passes its own options on to a second
// JVM has the agent loaded twice there.
// NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares this function.
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  using namespace idemsim::live;
  if (options == nullptr || log_path != nullptr) return JNI_OK;
  log_path = strdup(options);
  log_file = open(options, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (!start(vm)) unlink(options);
  return JNI_OK;
}
