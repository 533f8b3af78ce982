# shellcheck shell=bash
# Installs what a build needs on Debian and Ubuntu. Elsewhere it says what to install.

is_installed() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Prints the newest Boost from 1.81 on among the package names on stdin, as in "1.83".
newest_boost() {
  sed -nE 's/^libboost(1\.(8[1-9]|9[0-9]))-dev.*/\1/p' | sort --version-sort | tail -n 1
}

installed_boost() {
  dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' |
    sed -n 's/^installed //p' | newest_boost
}

# Installs those of the named packages that are missing, and Boost.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local missing=() package boost
  boost=$(installed_boost)
  for package in "$@" ${boost:+"libboost-program-options$boost-dev"}; do
    is_installed "$package" || missing+=("$package")
  done
  [[ ${#missing[@]} -eq 0 && -n $boost ]] && return 0

  as_root apt-get update -qq
  if [[ -z $boost ]]; then
    boost=$(apt-cache pkgnames libboost1. | newest_boost)
    if [[ -z $boost ]]; then
      echo "idemsim needs Boost 1.81 or later: use Debian 12, Ubuntu 24.04 or a newer release."
      return 1
    fi
    missing+=("libboost$boost-dev" "libboost-program-options$boost-dev")
  fi
  echo "Installing ${missing[*]}"
  if ! as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-remove --no-install-recommends "${missing[@]}" >/dev/null; then
    echo "Could not install these without removing another package, or without root:"
    echo "  sudo apt-get install ${missing[*]}"
    return 1
  fi
}

program_packages=(g++ cmake ninja-build libfmt-dev nlohmann-json3-dev libsqlite3-dev libxxhash-dev
  libyaml-cpp-dev liblua5.4-dev libpugixml-dev libkainjow-mustache-dev libmimalloc-dev)
codec_packages=(zlib1g-dev liblz4-dev libzstd-dev libsnappy-dev libbson-dev)
developer_packages=(ccache libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev
  libvalijson-dev "${codec_packages[@]}" patch)
lint_packages=(clang-format-19 shellcheck lua-check jq)
live_build_packages=(librdkafka-dev libpq-dev libmariadb-dev libmongoc-dev libssl-dev libcurl4-openssl-dev
  "${codec_packages[@]}")
live_packages=("${live_build_packages[@]}" libhiredis-dev redis-server postgresql jq)
libcxx_packages=(clang-19 libc++-19-dev libc++abi-19-dev)
deep_packages=(libclang-rt-19-dev llvm-19 dpkg-dev file git bzip2 xz-utils)

install_for_program() { install_packages "${program_packages[@]}"; }
install_for_bench() { install_packages "${program_packages[@]}" "${developer_packages[@]}"; }
install_for_tests() {
  install_packages "${program_packages[@]}" "${developer_packages[@]}" "${lint_packages[@]}"
  # Version 22 leaves system headers alone, and so takes a third of the time.
  if [[ -n $(apt-cache pkgnames clang-tidy-22 2>/dev/null) ]]; then
    install_packages clang-tidy-22
  else
    install_packages clang-tidy-19
  fi
}
# The line agent is compiled against a JDK's headers.
install_a_jdk() { command -v javac >/dev/null || install_packages default-jdk-headless; }
install_for_live() {
  local maven=()
  command -v mvn >/dev/null || maven+=(maven)
  install_a_jdk
  install_packages "${program_packages[@]}" "${live_packages[@]}" "${maven[@]}"
}
# The reference consumer runs on the librdkafka from Confluent's wheel. Debian's 2.0 has no KIP-848,
# and reads records twice after a cooperative rebalance, which was fixed in 2.4.
install_current_librdkafka() {
  local version=2.16.2 folder=build/librdkafka
  [[ -d $folder/confluent_kafka-$version.dist-info ]] && return
  install_packages python3-venv
  rm -rf "$folder"
  python3 -m venv build/python
  build/python/bin/pip install --quiet --disable-pip-version-check --only-binary :all: --no-deps \
    --target "$folder" "confluent-kafka==$version"
  (cd "$folder" && ln -s confluent_kafka.libs/librdkafka-*.so.1 librdkafka.so.1)
}
# The tests search small services in Go, Node and Python.
install_for_test_services() {
  local node=tests/live/service/node
  command -v go >/dev/null || install_packages golang-go
  (cd tests/live/service/go && go build -buildvcs=false -o ../../../../build/service-go .)
  [[ $node/node_modules -nt $node/package-lock.json ]] ||
    npm --prefix "$node" ci --silent --no-audit --no-fund

  local folder=build/service-python requirements=tests/live/service/requirements.txt
  cmp --silent "$requirements" "$folder/requirements.txt" && return
  install_packages python3-venv
  python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check --only-binary :all: \
    --requirement "$requirements"
  cp "$requirements" "$folder/"
}
install_for_pages() {
  local node=()
  command -v npm >/dev/null || node+=(npm)
  install_packages chromium fonts-dejavu-core "${node[@]}"
  [[ tests/browser/node_modules -nt tests/browser/package-lock.json ]] ||
    npm --prefix tests/browser ci --silent --no-audit --no-fund
  install_playground_modules
}
# Debian's own Rust is too old for the peers, and its "-web" one is not.
install_for_peers() {
  local rust=()
  command -v cargo >/dev/null || rust+=(cargo-web rust-web-clippy rustfmt-web)
  install_packages python3-venv time "${rust[@]}"
  python3 -m venv build/python
  build/python/bin/pip install --quiet --disable-pip-version-check --requirement bench/peers/requirements.txt
}
# Debian's own Emscripten is too old for C++20, so it comes from conda-forge.
install_for_playground() {
  local node=()
  command -v npm >/dev/null || node+=(npm)
  install_packages "${program_packages[@]}" ccache make tcl "${node[@]}"
  install_playground_modules
  [[ -x build/emscripten/bin/emcc ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "The playground is built with Emscripten, which micromamba installs. Install that first:"
    echo "  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
    return 1
  fi
  echo "Installing Emscripten in build/emscripten"
  micromamba create --quiet --yes --prefix "$PWD/build/emscripten" --channel conda-forge emscripten=4.0.9
}
install_playground_modules() {
  [[ playground/node_modules -nt playground/package-lock.json ]] ||
    npm --prefix playground ci --silent --no-audit --no-fund
}
install_for_packaging() {
  install_a_jdk
  install_packages "${program_packages[@]}" "${live_build_packages[@]}" dpkg-dev file patchelf
}
install_for_libcxx_check() {
  install_a_jdk
  install_packages "${program_packages[@]}" "${live_build_packages[@]}" "${libcxx_packages[@]}" ccache jq
}
install_for_deep_tests() { install_packages "${libcxx_packages[@]}" "${deep_packages[@]}"; }

say_what_to_install() {
  cat <<'TEXT'

The program needs: a C++20 compiler, CMake 3.22, Ninja, Boost 1.81 with
Program_options, fmt 9, nlohmann/json 3.11, SQLite 3, xxHash, yaml-cpp 0.7,
Lua 5.4, pugixml and Kainjow Mustache. It is faster with mimalloc.
The tests also need: GoogleTest, RapidCheck, Google Benchmark, ShellCheck,
Luacheck, jq, Valijson, clang-format-19, clang-tidy-22 and clang-19 with libc++;
librdkafka, libpq, MariaDB Connector/C, libmongoc, OpenSSL, libcurl, hiredis,
zlib, LZ4, Zstandard and Snappy; Node.js 20
and Chromium; a JDK 17, Maven, Rust and Python.
TEXT
}

# Configures a CMake preset, with any further CMake arguments.
configure() {
  if ! cmake --preset "$@" --log-level=WARNING >/dev/null; then
    say_what_to_install
    return 1
  fi
}
