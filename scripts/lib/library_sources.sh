# shellcheck shell=bash
# Debian builds its C++ libraries for libstdc++, so a program that uses libc++ cannot link them.
# This file fetches their sources, which cmake/libraries_from_source.cmake then compiles.

# Runs apt-get with the sources list and the package lists in the given folder, so that the
# system's own apt setup stays as it is.
private_apt() {
  local folder=$1
  shift
  apt-get -qq -o Dir::Etc::SourceList="$folder/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$folder/lists" -o Dir::Cache="$folder/cache" \
    -o APT::Sandbox::User="$(id --user --name)" "$@"
}

# Lists the source packages of the distribution's own archives, from the mirrors that apt uses.
update_source_lists() {
  local folder=$1 keyring
  keyring=$(. /etc/os-release && echo "/usr/share/keyrings/$ID-archive-keyring.gpg")
  mkdir -p "$folder"/{lists/partial,cache}
  # shellcheck disable=SC2016 # apt expands these variables.
  apt-get indextargets --format '$(ORIGIN) $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
    sed -nE "s#^(Debian|Ubuntu) (.* (main|universe))\$#deb-src [signed-by=$keyring] \\2#p" |
    sort --unique >"$folder/sources.list"
  private_apt "$folder" update
}

# Unpacks into FOLDER the files of a package's upstream source that match the patterns.
# usage: unpack_source APT_FOLDER PACKAGE FOLDER PATTERN...
unpack_source() {
  local apt=$1 package=$2 folder=$3 download
  shift 3
  download=$(mktemp -d "$apt/download.XXXXXX")
  (cd "$download" && private_apt "$apt" source --download-only "$package" >/dev/null)
  mkdir "$download/files"
  tar --extract --file "$download"/*.orig.tar.?z --directory "$download/files" \
    --strip-components 1 --wildcards --no-wildcards-match-slash "$@"
  # The folder appears only when it is complete, so an interrupted download is made again.
  mv "$download/files" "$folder"
  rm -r "$download"
}

# Fills build/library-sources, unless an earlier call has done so.
fetch_library_sources() {
  local sources=$PWD/build/library-sources
  local apt=$sources/apt
  [[ -d $sources/yaml-cpp && -d $sources/pugixml && -d $sources/boost ]] && return 0
  echo "Fetching the sources of yaml-cpp, pugixml and Boost.Program_options"
  # Container images are shipped without package lists, and the mirrors are read from those.
  [[ -n $(apt-get indextargets) ]] || as_root apt-get update -qq
  rm -rf "$sources"
  update_source_lists "$apt"
  unpack_source "$apt" yaml-cpp "$sources/yaml-cpp" '*/src' '*/include'
  unpack_source "$apt" pugixml "$sources/pugixml" '*/src'
  unpack_source "$apt" "boost$(installed_boost)" "$sources/boost" '*/libs/program_options/src'
  rm -r "$apt"
}

# Adds the sources of Lua and SQLite, which only the build for the browser compiles itself.
fetch_sources_for_the_browser() {
  local sources=$PWD/build/library-sources
  local apt=$sources/apt
  fetch_library_sources
  [[ -d $sources/lua && -d $sources/sqlite ]] && return 0
  echo "Fetching the sources of Lua and SQLite"
  rm -rf "$apt" "$sources"/{lua,sqlite}
  update_source_lists "$apt"
  unpack_source "$apt" lua5.4 "$sources/lua" '*/src'
  unpack_source "$apt" sqlite3 "$apt/sqlite" '*'
  # SQLite's own makefile joins its sources into one file.
  (cd "$apt/sqlite" && ./configure --disable-tcl && make sqlite3.c) >/dev/null
  mkdir "$apt/joined"
  mv "$apt"/sqlite/sqlite3.[ch] "$apt/joined"
  mv "$apt/joined" "$sources/sqlite"
  rm -r "$apt"
}
